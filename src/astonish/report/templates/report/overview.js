// What should we look at now?
const FEWEST_CHANGES = 25; // that the period holds, unless the reader chooses it
const [FIRST_FINDINGS, FIRST_CHANGES, FIRST_SPOTS] = [4, 6, 5];

function changesIn(period) {
  const start = startOf(period);
  return commits.filter((commit) => commit.time >= start && commit.risk > 0);
}

async function whatToCheck(commit) {
  const detail = await detailOf(commit);
  const { functions: [riskiest], lines: [line], reasons } = detail;
  const place = riskiest ?? line;
  return make("article", { class: "change" },
    make("h3", {}, make("b", {}, percent(commit.risk)), " ", commitLink(commit)),
    place && make("p", {}, riskiest ? ["Check ", code(riskiest[3]), " at "] : "Check ", placeLink(commit, place[0], firstChangedLine(detail, place))),
    note(`${day(commit.time)}. ${reasons.slice(0, 2).join(". ")}. `,
      commit.findings.length && tag(counted(commit.findings.length, "finding")),
      commit.fixedBy.length && ["Since fixed by ", commitLink(commit.fixedBy[0][0])]));
}

async function overview(query) {
  // In a quiet project, a few changes of the last year matter more than many old ones.
  const usual = Object.keys(PERIODS).find((key) => changesIn(key).length >= (key === "365" ? 1 : FEWEST_CHANGES)) ?? "all";
  const period = Object.hasOwn(PERIODS, query.period) ? query.period : usual;
  document.querySelector('nav a[href^="#now"]').setAttribute("href", address("now", { period: period === usual ? "" : period }));
  const changes = changesIn(period).reverse();
  const findings = changes.flatMap((commit) => commit.findings);
  const open = findings.filter((finding) => finding.doneBy === null);
  const shown = query.findings === "all" ? open : open.slice(0, FIRST_FINDINGS);
  const riskiest = changes.sort((a, b) => b.risk - a.risk).slice(0, FIRST_CHANGES);
  return [
    make("div", { class: "controls" },
      choice("Period", PERIODS, period, (value) => go("now", { period: value })),
      note(`${counted(changes.length, "change")} to code, up to ${day(commits.at(-1).time)}.`)),
    make("div", { class: "columns overview" },
      make("section", { id: "findings" },
        make("h2", {}, "Recent findings"),
        note(open.length ? `The rules have ${counted(open.length, "finding")} that no later commit acted on. ` : "The rules have no open findings in this period. ",
          findings.length > open.length && `Later commits have dealt with ${number(findings.length - open.length)} more.`),
        shown.map((finding) => drawFinding(finding, true)),
        shown.length < open.length && link("now", { period, findings: "all" }, `Show all ${number(open.length)}`)),
      make("section", { id: "riskiest" },
        make("h2", {}, "Changes most worth review"),
        note("A risk is the chance that a later fix will be traced to the change",
          data.usualRisk && `; the latest changes here average a risk of ${percent(data.usualRisk)}`, "."),
        await Promise.all(riskiest.map(whatToCheck)),
        link("commits", { period, sort: "risk" }, "All commits of this period")),
      make("section", {},
        make("h2", {}, "Where this code keeps breaking"),
        hotList((data.hotFunctions.length ? data.hotFunctions : data.hotFiles).slice(0, FIRST_SPOTS)),
        link("hot", {}, "All hot spots")),
      make("section", {},
        make("h2", {}, "Can you believe it here?"),
        make("p", {}, rankingVerdict()),
        link("record", {}, "The record of the ranking and of each rule"))),
    data.warnings.length && [make("h2", {}, "What this report could not read"), list(data.warnings)],
  ];
}
