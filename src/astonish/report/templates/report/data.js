// The data is gzipped JSON in base64: an index for the lists, and blocks of commits that are unpacked on demand.
async function unpack(id) {
  const text = atob(document.getElementById(id).textContent);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at += 1) bytes[at] = text.charCodeAt(at);
  const stream = new DecompressionStream("gzip");
  const writer = stream.writable.getWriter();
  writer.write(bytes);
  writer.close();
  return new Response(stream.readable).json();
}

const data = await unpack("index");
const commits = data.commits.map(([hash, time, subject, risk, added, isFix, isBuggy, hasDiff, names], index) => (
  { index, hash, time, subject, risk, added, isFix, isBuggy, hasDiff, names, findings: [], causes: [], fixedBy: [] }
));
for (const finding of data.findings) commits[finding.commit].findings.push(finding);
for (const [fix, cause, chance] of data.links) {
  commits[fix].causes.push([commits[cause], chance]);
  commits[cause].fixedBy.push([commits[fix], chance]);
}
const commitsStartingWith = (prefix) => commits.filter((commit) => commit.hash.startsWith(prefix.toLowerCase()));

// A period is a number of days, and ends at the latest commit.
const PERIODS = { 7: "7 days", 30: "30 days", 90: "90 days", 365: "a year", all: "all time" };
const startOf = (period) => (period === "all" ? -Infinity : commits.at(-1).time - 86400 * period);

const blocks = new Map();
async function detailOf(commit) {
  const number = Math.floor(commit.index / data.blockSize);
  if (!blocks.has(number)) blocks.set(number, unpack(`block-${number}`));
  return (await blocks.get(number))[commit.index % data.blockSize];
}
