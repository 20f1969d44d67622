"use strict";
// Whatever comes from the repository goes into the page as text nodes and attribute values, never as markup.
const data = JSON.parse(document.getElementById("data").textContent);
const commits = data.commits.map(([hash, time, subject, risk, added, isFix, isBuggy], index) => (
  { index, hash, time, subject, risk, added, isFix, isBuggy, text: `${subject} ${hash}`.toLowerCase() }
));
const byId = (id) => document.getElementById(id);
const percent = (share) => `${(100 * share).toFixed(share > 0 && share < 0.095 ? 1 : 0)}%`;
const day = (time) => new Date(1000 * time).toISOString().slice(0, 10);
const sum = (values) => values.reduce((total, value) => total + value, 0);

function make(tag, attributes = {}, ...children) {
  const isDrawn = ["svg", "line", "polyline", "text"].includes(tag);
  const node = isDrawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}

// Each series is a name and points, with x from 0 to 1. Each tick is an x and its label.
function drawChart(id, description, series, ticks, top) {
  const [left, right, high, low] = [40, 520, 28, 200];
  const x = (value) => left + value * (right - left);
  const y = (value) => low - (value / top) * (low - high);
  const chart = make("svg", { viewBox: "0 0 560 225", role: "img", "aria-label": description });
  for (const level of [0, 0.25, 0.5, 0.75, 1].map((part) => part * top)) {
    chart.append(
      make("line", { class: "grid", x1: left, x2: right, y1: y(level), y2: y(level) }),
      make("text", { x: left - 6, y: y(level) + 4, "text-anchor": "end" }, `${Math.round(100 * level)}%`),
    );
  }
  for (const [at, label] of ticks) chart.append(make("text", { x: x(at), y: low + 18, "text-anchor": "middle" }, label));
  series.forEach(([name, points], number) => {
    const style = number ? "second-series" : "first-series";
    const key = left + 150 * number;
    chart.append(
      make("polyline", { class: style, points: points.map(([a, b]) => `${x(a)},${y(b)}`).join(" ") }),
      make("polyline", { class: style, points: `${key},10 ${key + 22},10` }),
      make("text", { x: key + 28, y: 14 }, name),
    );
  });
  byId(id).append(chart);
}

function drawRiskOverTime() {
  const changes = commits.filter((commit) => commit.risk > 0);
  if (changes.length < 2) return byId("time-chart").append(make("p", {}, "There are too few changes to draw."));
  const count = Math.max(2, Math.min(40, Math.floor(changes.length / 10)));
  const edge = (part) => Math.floor((part * changes.length) / count);
  const groups = Array.from({ length: count }, (_, part) => changes.slice(edge(part), edge(part + 1)));
  const mean = (key) => groups.map((group, part) => [part / (count - 1), sum(group.map((c) => +c[key])) / group.length]);
  const series = [["Mean risk", mean("risk")], ["Later needed a fix", mean("isBuggy")]];
  const top = Math.ceil(5 * Math.max(...series.flatMap(([, points]) => points.map(([, value]) => value)))) / 5;
  const ticks = [0, 0.25, 0.5, 0.75, 1].map((at) => [at, day(changes[Math.round(at * (changes.length - 1))].time).slice(0, 7)]);
  drawChart("time-chart", "Mean risk, and the share that later needed a fix, in commit order", series, ticks, top);
}

function drawTrackRecord() {
  if (!data.track_record) return;
  const series = Object.entries(data.track_record.curves).map(([name, shares]) => (
    [name, shares.map((share, step) => [step / (shares.length - 1), share])]
  ));
  const ticks = [0, 0.25, 0.5, 0.75, 1].map((at) => [at, `${100 * at}% read`]);
  drawChart("record-chart", "The share of buggy changes met, by the share of changes read", series, ticks, 1);
}

// Halves the items by weight, across the longer side, until each has a box. Boxes are in per cent.
function tile(items, aspect, box = [0, 0, 100, 100]) {
  if (items.length < 2) return items.map((item) => [item, box]);
  const total = sum(items.map((item) => item.weight));
  let [cut, taken] = [1, items[0].weight];
  while (cut < items.length - 1 && taken + items[cut].weight / 2 < total / 2) taken += items[cut++].weight;
  const [x, y, width, height] = box;
  const part = taken / total;
  const [first, second] = width * aspect > height
    ? [[x, y, width * part, height], [x + width * part, y, width * (1 - part), height]]
    : [[x, y, width, height * part], [x, y + height * part, width, height * (1 - part)]];
  return [...tile(items.slice(0, cut), aspect, first), ...tile(items.slice(cut), aspect, second)];
}

function drawMap(id, items, tag) {
  const { clientWidth, clientHeight } = byId(id);
  const boxes = tile(items.filter((item) => item.weight > 0), clientWidth / clientHeight / 3); // wide boxes suit their labels
  byId(id).replaceChildren(...boxes.map(([item, [x, y, width, height]]) => {
    const style = `left:${x}%;top:${y}%;width:${width}%;height:${height}%;--shade:${item.shade}%`;
    const hasRoom = width * clientWidth > 4000 && height * clientHeight > 1900;
    return make(tag, { style, title: item.title, "aria-label": item.title, ...item.more }, hasRoom ? make("span", {}, item.label) : "");
  }));
}

function drawHotSpots() {
  if (!data.hot_files.length) return byId("file-map").append(make("p", {}, "No recent change wrote product code."));
  const fixShare = (file) => file.fixes / (file.changes + 5);
  const highest = Math.max(0.1, ...data.hot_files.map(fixShare));
  function choose(file, button) {
    for (const other of byId("file-map").children) other.setAttribute("aria-pressed", other === button);
    byId("function-title").textContent = `Functions of ${file.path.split("/").pop()}`;
    drawMap("function-map", file.functions.map(([name, heat]) => ({
      weight: heat,
      shade: 25,
      label: name.replace(/\(.*?\)/g, "").split(".").slice(name.includes("<") ? -2 : -1).join(".") || name,
      title: `${name}: ${percent(heat / file.heat)} of the file's recent risk`,
      more: { role: "listitem" },
    })), "div");
  }
  drawMap("file-map", data.hot_files.map((file) => ({
    weight: file.heat,
    shade: 8 + (55 * fixShare(file)) / highest,
    label: file.path.split("/").pop().replace(/(.)\.\w+$/, "$1"),
    title: `${file.path}: ${file.fixes} fixes in ${file.changes} changes`,
    more: { click: (event) => choose(file, event.currentTarget) },
  })), "button");
  choose(data.hot_files[0], byId("file-map").firstChild);
}

function showTip(token, bits, expected) {
  const others = expected.map(([text, chance]) => `\n${percent(chance).padStart(4)}  ${text}`).join("");
  const [tip, box] = [byId("tip"), token.getBoundingClientRect()];
  tip.textContent = `${bits} bits${others && `. The model expected:${others}`}`;
  tip.hidden = false;
  const fitsBelow = box.bottom + tip.offsetHeight + 8 < innerHeight;
  tip.style.top = `${fitsBelow ? box.bottom + 4 : box.top - tip.offsetHeight - 4}px`;
  tip.style.left = `${Math.max(0, Math.min(box.left, innerWidth - tip.offsetWidth - 16))}px`;
}

function drawPiece([text, bits, expected]) {
  if (bits === undefined) return text;
  const show = (event) => showTip(event.target, bits, expected);
  const hide = () => { byId("tip").hidden = true; };
  const style = `--shade:${Math.round(60 * Math.min(Math.max(bits - 3, 0) / 13, 1) ** 1.5)}%`;
  const reachable = bits >= 11 ? { tabindex: 0, "aria-describedby": "tip" } : {};
  return make("span", { class: "token", style, mouseenter: show, focus: show, mouseleave: hide, blur: hide, ...reachable }, text);
}

function drawDiff(file) {
  const rows = file.rows.map(([mark, line, risk, pieces]) => make(
    "tr",
    { class: { "+": "added", "-": "removed" }[mark] ?? "" },
    ...[risk >= 0.001 ? percent(risk) : "", line || "", mark].map((cell) => make("td", {}, cell)),
    make("td", {}, ...pieces.map(drawPiece)),
  ));
  return [make("h3", {}, file.path), make("div", { class: "scroll" }, make("table", { class: "diff" }, ...rows))];
}

const commitLink = (commit) => make("button", { class: "link", click: () => openCommit(commit) }, commit.subject || "(no subject)");

function openCommit(commit) {
  const detail = data.details[commit.index];
  const list = (title, items) => (items.length ? [make("h3", {}, title), make("ul", {}, ...items.map((item) => make("li", {}, ...item)))] : []);
  const linked = (own, other) => data.links.filter((link) => link[own] === commit.index).map((link) => (
    [commitLink(commits[link[other]]), ` (${day(commits[link[other]].time)}, ${percent(link[2])} likely)`]
  ));
  byId("detail-body").replaceChildren(
    make("h2", { id: "detail-title", tabindex: -1 }, commit.subject),
    make("p", {}, `${percent(commit.risk)} risk · ${day(commit.time)} · `, make("code", {}, commit.hash)),
    ...(detail?.standing ? [make("p", {}, `${detail.standing}.`)] : []),
    ...list("Why", (detail?.reasons ?? []).map((reason) => [reason])),
    ...list("Functions", (detail?.functions ?? []).map((found) => [`${percent(found.risk)} `, make("code", {}, found.name)])),
    ...list("Fixes a defect from", linked(0, 1)),
    ...list("Later fixed by", linked(1, 0)),
    ...(detail
      ? [make("p", {}, "Its riskiest parts follow. The stronger its colour, the more surprising a token; point at one, or tab to it, for what was expected."), ...detail.diff.flatMap(drawDiff)]
      : [make("p", {}, "For its reasons and lines, run ", make("code", {}, `astonish risk ${commit.hash.slice(0, 10)}`))]),
  );
  byId("tip").hidden = true;
  if (!byId("detail").open) byId("detail").showModal();
  byId("detail-title").focus();
}

function drawTable() {
  const PAGE = 50;
  const outcome = (commit) => 2 * commit.isBuggy + commit.isFix;
  const columns = [
    ["Risk", (c) => c.risk], ["Date", (c) => c.index], ["Subject", (c) => c.text], ["Lines added", (c) => c.added], ["Outcome", outcome],
  ];
  const filters = {
    recent: (c) => c.index >= commits.length - 300,
    all: () => true,
    detailed: (c) => c.index in data.details,
    fixes: (c) => c.isFix,
    buggy: (c) => c.isBuggy,
  };
  const alignment = (number) => (number === 3 ? "" : "text");
  let [column, direction, shown] = [0, -1, PAGE];
  const headers = columns.map(([name], number) => make("th", { scope: "col", class: alignment(number) }, make("button", {
    class: "link",
    click() {
      [column, direction] = [number, number === column ? -direction : name === "Subject" ? 1 : -1];
      update();
    },
  }, name)));
  const row = (commit) => make(
    "tr", {},
    make("td", { class: "text bar", style: `--shade:${100 * commit.risk}%` }, percent(commit.risk)),
    make("td", { class: "text" }, day(commit.time)),
    make("td", { class: "text" }, commitLink(commit)),
    make("td", {}, commit.added.toLocaleString("en")),
    make("td", { class: "text" }, ...[commit.isFix && "a fix", commit.isBuggy && "needed a fix"].filter(Boolean).map((tag) => make("span", { class: "tag" }, tag))),
  );
  function update(rows = PAGE) {
    const words = byId("search").value.toLowerCase().split(/\s+/);
    const key = columns[column][1];
    const found = commits.filter((c) => filters[byId("filter").value](c) && words.every((word) => c.text.includes(word)));
    found.sort((a, b) => direction * ((key(a) > key(b)) - (key(a) < key(b))) || b.index - a.index);
    shown = rows;
    headers.forEach((header, number) => header.setAttribute("aria-sort", number !== column ? "none" : direction > 0 ? "ascending" : "descending"));
    byId("table").tBodies[0].replaceChildren(...found.slice(0, shown).map(row));
    byId("count").textContent = `${Math.min(shown, found.length).toLocaleString("en")} of ${found.length.toLocaleString("en")}`;
    byId("more").hidden = shown >= found.length;
  }
  byId("table").tHead.rows[0].append(...headers);
  byId("filter").addEventListener("input", () => update());
  byId("search").addEventListener("input", () => {
    if (byId("filter").value === "recent") byId("filter").value = "all";
    update();
  });
  byId("more").addEventListener("click", () => update(shown + 2 * PAGE));
  update();
}

drawRiskOverTime();
drawTrackRecord();
drawHotSpots();
drawTable();
