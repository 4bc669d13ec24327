import { brief, card, counted, el, nameTag, note, table } from "./dom.js";
import { VERDICTS, basisOf, footnotes, statusBadge } from "./runs_cards.js";
import { bounds, scoreText } from "./scores.js";

/** @typedef {import("./types.js").Run} Run */
/** @typedef {import("./types.js").Group} Group */

/**
 * What gets one colour: a run alone, or a group, for which its first run stands.
 * @typedef {{name: string, colour: number, run: Run, members: Run[], group?: Group}} Entry
 */

/** @param {Run} a @param {Run} b */
const bySeed = (a, b) => Number(a.settings?.seed) - Number(b.settings?.seed);

/** @param {Run[]} runs @param {Group[]} groups @returns {Entry[]} */
export function entriesOf(runs, groups) {
  const entries = runs.flatMap((run, i) => {
    const group = groups.find((own) => own.runs.includes(i));
    return group && group.runs[0] !== i ? [] : [{ name: (group ?? run).name, run, group, members: (group?.runs ?? [i]).map((place) => runs[place]).sort(bySeed) }];
  });
  return entries.map((entry, colour) => ({ ...entry, colour }));
}

/** @param {Entry} entry @param {import("./types.js").Band | undefined} band @returns {import("./chart.js").Curve[]} */
export function bandCurve({ name, colour }, band) {
  return band ? [{ label: name, colour, x: band.steps, y: band.mean, band: [band.low, band.high] }] : [];
}

/** On a narrow screen the table has no headings, so the cell names its bot. @param {string} bot @param {import("./types.js").Score | undefined} score */
function scoreCell(bot, score) {
  const name = el("p", "note narrow", `against ${bot}`);
  if (!score) return el("td", "score muted", name, "not rated");
  const figure = el(score.final ? "b" : "span", "", scoreText(score.score) + (score.met ? " *" : ""));
  return el("td", "score", name, figure, el("p", "note bounds", bounds(score)), note(`${counted(score.games, "game")}, ${basisOf(score)}`));
}

/** @param {Entry} entry */
export function groupCard({ name, colour, members }) {
  const all = members.flatMap(({ scores }) => scores);
  const bots = [...new Set(all.map(({ against }) => against))];
  const rows = members.map((run) => [
    el("span", "name", el("span", "narrow", "seed "), run.settings?.seed),
    statusBadge(run),
    el("td", "", brief(run.steps), el("span", "narrow", " steps")),
    ...bots.map((bot) => scoreCell(bot, run.scores.find(({ against }) => against === bot))),
    run.steps > 0 && el("span", VERDICTS[run.trend.verdict][1], el("span", "narrow muted", "Still improving? "), VERDICTS[run.trend.verdict][0]),
  ]);
  const warnings = members.flatMap(({ settings, warnings = [] }) => warnings.map((text) => el("li", "bad", `Seed ${settings?.seed}: ${text}`)));
  const body = card(
    `A group of ${counted(members.length, "run")}`,
    note("Each run's score against each bot, with its 95% interval. In the charts, the line is their mean, and the band goes from the lowest to the highest. ", el("code", "", "salvo compare"), " says whether two groups differ by more than luck."),
    table("group", ["seed", "status", "steps", ...bots, "still improving?"], rows),
    ...footnotes(all, members[0].target),
    warnings.length > 0 && el("ul", "", ...warnings),
  );
  return el("div", "stack", el("div", "row", el("h2", "", nameTag(colour, name))), body);
}
