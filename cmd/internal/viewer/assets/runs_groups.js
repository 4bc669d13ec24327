import { brief, card, counted, el, nameTag, note, table } from "./dom.js";
import { VERDICTS } from "./runs_cards.js";

/** @typedef {import("./types.js").Run} Run */
/** @typedef {import("./types.js").Group} Group */

/**
 * What gets one colour: a run alone, or a group, for which its first run stands.
 * @typedef {{name: string, colour: number, run: Run, members: Run[], group?: Group}} Entry
 */

/** @param {Run[]} runs @param {Group[]} groups @returns {Entry[]} */
export function entriesOf(runs, groups) {
  const entries = runs.flatMap((run, i) => {
    const group = groups.find((own) => own.runs.includes(i));
    return group && group.runs[0] !== i ? [] : [{ name: (group ?? run).name, run, group, members: (group?.runs ?? [i]).map((place) => runs[place]) }];
  });
  return entries.map((entry, colour) => ({ ...entry, colour }));
}

/** @param {Entry} entry @param {import("./types.js").Band | undefined} band @returns {import("./chart.js").Curve[]} */
export function bandCurve({ name, colour }, band) {
  return band ? [{ label: name, colour, x: band.steps, y: band.mean, band: [band.low, band.high] }] : [];
}

/** @param {Entry} entry */
export function groupCard({ name, colour, members }) {
  const bots = [...new Set(members.flatMap(({ latest }) => latest.map(({ against }) => against)))];
  const rows = members.map(({ settings, steps, latest, trend }) => [
    el("span", "name", settings.seed),
    brief(steps),
    ...bots.map((bot) => el("b", "", latest.find(({ against }) => against === bot)?.score.toFixed(2) ?? "")),
    el("span", VERDICTS[trend.verdict][1], VERDICTS[trend.verdict][0]),
  ]);
  const warnings = members.flatMap(({ settings, warnings }) => warnings.map((text) => el("li", "bad", `Seed ${settings.seed}: ${text}`)));
  const body = card(
    `A group of ${counted(members.length, "run")}`,
    note("Each run's last score against each bot. In the charts, the line is their mean, and the band goes from the lowest to the highest. ", el("code", "", "salvo compare"), " says whether two groups differ by more than luck."),
    table("group", ["seed", "steps", ...bots, "still improving?"], rows),
    warnings.length > 0 && el("ul", "", ...warnings),
  );
  return el("div", "stack", el("div", "row", el("h2", "", nameTag(colour, name))), body);
}
