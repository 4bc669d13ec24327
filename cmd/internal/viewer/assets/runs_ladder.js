/** @typedef {import("./types.js").Run} Run */
/** @typedef {import("./runs_groups.js").Entry} Entry */

/** @param {number} seconds */
const inMinutes = (seconds) => Math.max(seconds, 0.01) / 60;

/** @param {Entry[]} entries */
const runsOf = (entries) => entries.flatMap(({ members, colour }) => members.map((run) => ({ run, colour })));

/** Each run is a curve, and each of the first run's marks a level line. @param {Entry[]} entries */
export function ladderCharts(entries) {
  const runs = runsOf(entries), first = runs.find(({ run }) => run.ladder.zero)?.run.ladder;
  /** @type {import("./chart.js").Curve[]} */
  const curves = runs.flatMap(({ run, colour }) => {
    const rungs = (run.ladder.rungs ?? []).filter(({ games }) => games > 0 && run.ladder.zero === first?.zero);
    const label = runs.length > 1 ? run.name : "this run";
    return rungs.length ? [{ label, colour, x: rungs.map((r) => inMinutes(r.seconds)), y: rungs.map((r) => r.elo), band: [rungs.map((r) => r.low), rungs.map((r) => r.high)] }] : [];
  });
  const times = curves.flatMap(({ x }) => x), span = [...new Set([Math.min(...times), Math.max(...times)])];
  const marks = (first?.marks ?? []).filter(({ games }) => games > 0 && curves.length > 0).toSorted((a, b) => b.elo - a.elo);
  curves.push(...marks.map(({ name, elo }, i) => ({ label: name, colour: entries.length + i, x: span, y: span.map(() => elo), dashed: true })));
  const about = `The Elo ratings of the run's snapshots, by minutes on a log scale. ${first?.zero} is 0, and the band is the 95% interval of the lead over it. A lead of 400 means odds of 10 to 1. Dashed lines are fixed agents.`;
  return [{ title: "Strength against time", about, curves }];
}

/** @param {Entry[]} entries */
export function attackCharts(entries) {
  const runs = runsOf(entries);
  /** @type {import("./chart.js").Curve[]} */
  const curves = runs.flatMap(({ run, colour }) => {
    const attacks = run.ladder.attacks ?? [], label = runs.length > 1 ? run.name : "its own exploiters";
    const column = (/** @type {"score" | "low" | "high"} */ key) => attacks.map(({ exploit }) => exploit[key]);
    return attacks.length ? [{ label, colour, x: attacks.map(({ seconds }) => inMinutes(seconds)), y: column("score"), band: [column("low"), column("high")] }] : [];
  });
  const about = "The scores of the exploiters that the run trained against itself, by minutes on a log scale. 0.5 means that one found no weakness. Each has more steps than the one before, and a longer search may find more.";
  return [{ title: "Exploitability against time", about, curves }];
}
