// All the commits, with the search, the filter and the order in the address.
const PAGE = 50;
const FILTERS = {
  all: ["All commits", () => true],
  findings: ["With findings", (commit) => commit.findings.length],
  diff: ["With a diff in this page", (commit) => commit.hasDiff],
  fixes: ["Fixes", (commit) => commit.isFix],
  buggy: ["Later needed a fix", (commit) => commit.isBuggy],
};
const COLUMNS = {
  subject: { name: "Subject", key: (commit) => commit.subject.toLowerCase(), cell: (commit) => commitLink(commit) },
  date: { name: "Date", key: (commit) => commit.time, cell: (commit) => make("span", { class: "date" }, day(commit.time)) },
  risk: { name: "Risk", isNumber: true, key: (commit) => commit.risk, cell: (commit) => percent(commit.risk) },
  added: { name: "Product lines added", isNumber: true, key: (commit) => commit.added, cell: (commit) => number(commit.added) },
  findings: { name: "Findings", isNumber: true, key: (commit) => commit.findings.length, cell: (commit) => commit.findings.length },
  outcome: {
    name: "Fix, or later fixed by",
    key: (commit) => 2 * commit.isBuggy + commit.isFix,
    cell: (commit) => [commit.isFix && tag("a fix"), commit.fixedBy.slice(0, 1).map(([fix]) => commitLink(fix, `fixed by ${fix.hash.slice(0, 7)}`))],
  },
  diff: { name: "Diff", key: (commit) => commit.hasDiff, cell: (commit) => (commit.hasDiff ? "In this page" : hostLink(commit.hash, "On the web") || "Not included") },
};
const lowerNames = data.names.map((name) => name.toLowerCase());

function matcherOf(word) {
  const isInName = lowerNames.map((name) => name.includes(word));
  // A hot spot knows its commits from before it was renamed.
  const spots = [...data.hotFunctions, ...data.hotFiles].filter((spot) => (spot.name ?? spot.path).toLowerCase().includes(word));
  const visits = new Set(spots.flatMap((spot) => spot.commits.map(([index]) => index)));
  return (commit) => visits.has(commit.index) || commit.hash.startsWith(word) || commit.subject.toLowerCase().includes(word)
    || commit.names.some((name) => isInName[name]) || commit.findings.some((finding) => finding.rule === word);
}

function commitTable(query) {
  const known = (options, key, otherwise) => (Object.hasOwn(options, key) ? key : otherwise);
  const state = {
    q: query.q ?? "",
    show: known(FILTERS, query.show, "all"),
    period: known(PERIODS, query.period, "all"),
    sort: known(COLUMNS, query.sort, "date"),
    order: query.order === "up" ? "up" : "down",
    rows: Number(query.rows) || PAGE,
  };
  const [results, count] = [make("div", { id: "results" }), make("span", { role: "status", class: "note" })];
  const more = make("button", { class: "plain", click: () => change({ rows: state.rows + 2 * PAGE }) }, "Show more");

  function change(changes) {
    // Back undoes a choice or a search, but not each letter of it.
    const isStep = !("rows" in changes || ("q" in changes && state.q));
    Object.assign(state, { rows: PAGE }, changes);
    history[isStep ? "pushState" : "replaceState"](history.state, "", address("commits", { ...state, rows: state.rows > PAGE ? state.rows : "" }));
    draw();
  }
  function sortBy(key) {
    const isUp = key === state.sort ? state.order === "down" : key === "subject";
    change({ sort: key, order: isUp ? "up" : "down" });
    results.querySelector("[aria-sort] button").focus();
  }
  function draw() {
    const tests = [FILTERS[state.show][1], ...state.q.toLowerCase().split(/\s+/).filter(Boolean).map(matcherOf)];
    const start = startOf(state.period);
    const found = commits.filter((commit) => commit.time >= start && tests.every((test) => test(commit)));
    const [keys, direction] = [commits.map(COLUMNS[state.sort].key), state.order === "up" ? 1 : -1];
    found.sort(({ index: a }, { index: b }) => direction * ((keys[a] > keys[b]) - (keys[a] < keys[b])) || b - a);
    const columns = Object.entries(COLUMNS).map(([key, column]) => ({
      ...column,
      heading: make("button", { click: () => sortBy(key) }, column.name),
      attributes: key === state.sort ? { "aria-sort": state.order === "up" ? "ascending" : "descending" } : {},
    }));
    results.replaceChildren(table(columns, found.slice(0, state.rows).map((commit) => columns.map(({ cell }) => cell(commit)))));
    count.textContent = `${number(Math.min(state.rows, found.length))} of ${number(found.length)}`;
    more.hidden = state.rows >= found.length;
  }

  const search = make("input", { type: "search", value: state.q, placeholder: "Subject, hash, path or function", input: () => change({ q: search.value }) });
  draw();
  return [
    make("h2", {}, "All commits"),
    make("div", { class: "controls" },
      make("label", {}, "Search ", search),
      choice("Show", Object.fromEntries(Object.entries(FILTERS).map(([key, [text]]) => [key, text])), state.show, (show) => change({ show })),
      choice("Period", PERIODS, state.period, (period) => change({ period })),
      count),
    results,
    more,
  ];
}
