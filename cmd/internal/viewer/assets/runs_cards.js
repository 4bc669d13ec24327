import { brief, card, counted, el, grouped, nameTag, note, table } from "./dom.js";
import { bounds, crossTable, intervalBar } from "./scores.js";

/** @typedef {import("./types.js").Run} Run */
/** @typedef {import("./runs_groups.js").Entry} Entry */

export const VERDICTS = {
  improving: ["Yes ↗", "good"],
  level: ["No, it has levelled off →", ""],
  declining: ["No, it is getting worse ↘", "bad"],
  unknown: ["Too early to tell", "muted"],
  imitating: ["It only imitates", "muted"],
};

/** @param {Run} run @param {boolean} followed */
export function statusOf({ game, steps, episodes, seconds, training }, followed) {
  const time = seconds < 90 ? `${Math.round(seconds)} s` : seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
  const facts = [game, `${brief(steps)} steps`, `${brief(episodes)} games`, time].filter(Boolean).join(" · ");
  return [`${facts} `, followed && el("span", training ? "badge good" : "badge", training ? "● training" : "stopped")];
}

/** Answers the morning's three questions. @param {Run} run @param {number | null} colour The run's, if it is one of several. */
export function answerOf(run, colour) {
  const [verdict, tone] = VERDICTS[run.trend.verdict];
  const warnings = card(
    "Any warning?",
    el("p", run.warnings.length ? "answer bad" : "answer", run.warnings.length ? counted(run.warnings.length, "warning") : "None"),
    run.warnings.length ? el("ul", "", ...run.warnings.map((text) => el("li", "", text))) : el("p", "muted", "The trainer has reported no trouble, and the numbers so far show none."),
  );
  warnings.classList.toggle("alert", run.warnings.length > 0);
  const answers = el("div", "answers", strengthCard(run), card("Still improving?", el("p", `answer ${tone}`, verdict), el("p", "muted", run.trend.evidence)), warnings);
  if (colour === null) return answers;
  return el("div", "stack", el("div", "row", el("h2", "", nameTag(colour, run.name)), el("span", "muted", ...statusOf(run, false))), answers);
}

/** @param {Run} run */
function strengthCard({ latest }) {
  const [hardest] = latest;
  if (!hardest) return card("How strong?", el("p", "answer muted", "Not rated yet"), el("p", "muted", "It has played no scripted bot so far."));
  const rows = latest.map((rating) => [
    el("span", "name", rating.against + (rating.met ? " *" : "")),
    el("b", "", rating.score.toFixed(2)),
    intervalBar(rating),
    el("span", "muted", grouped(rating.games)),
  ]);
  return card(
    "How strong?",
    el("p", "answer", hardest.score.toFixed(2), el("small", "", ` against ${hardest.against} `), el("small", "muted", `(${bounds(hardest)})`)),
    table("latest", ["bot", "score", "", "games"], rows),
    latest.some(({ met }) => met) && note("* An opponent in training, so the score flatters."),
  );
}

/** @param {Run} run @param {number | null} colour */
export function leagueCard({ name, league }, colour) {
  const rows = (league.rows ?? []).filter(({ results }) => results?.length).reverse();
  /** @param {string} member */
  const stepsOf = (member) => Number(/^self@(\d+)$/.exec(member)?.[1] ?? -1);
  /** @param {string} member */
  const short = (member) => (stepsOf(member) < 0 ? member : brief(stepsOf(member)));
  const columns = [...new Set(rows.flatMap(({ results }) => (results ?? []).map(({ against }) => against)))].sort((a, b) => stepsOf(a) - stepsOf(b));
  /** @param {number} row @param {number} column */
  function meeting(row, column) {
    const met = rows[row].results?.find(({ against }) => against === columns[column]);
    return met && { score: met.score, sure: Math.abs(met.score - 0.5) > 0.98 / Math.sqrt(met.games), about: counted(Math.round(met.games), "game") };
  }
  return rows.length > 0 && card(
    colour === null ? "League" : `League of ${name}`,
    note("The row's score against the column in training games. Past selves go by their steps. Bold is a lead, either way, that luck does not explain."),
    crossTable(rows.map((row) => short(row.name)), columns.map(short), meeting),
  );
}

/** @param {Entry[]} entries */
export function exploitCard(entries) {
  const runs = entries.flatMap(({ members, colour }) => members.map((run) => ({ ...run, colour })));
  const rows = runs.flatMap(({ name, exploits, colour }) =>
    exploits.map(({ steps, exploit }) => [
      runs.length > 1 ? nameTag(colour, `${name} at ${brief(steps)} steps`) : el("span", "name", `at ${brief(steps)} steps`),
      `${brief(exploit.steps)} steps`,
      el("b", "", exploit.score.toFixed(2)),
      el("span", "muted", bounds(exploit)),
      el("td", "roomy", intervalBar(exploit)),
    ]),
  );
  const command = el("code", "", `salvo exploit ${runs[0].game || "GAME"} RUN`);
  return card(
    "Exploitability",
    note("The score of a policy that was trained only to beat this one. 0.5 means that it found no weakness, and 1 that this one is easy to read."),
    rows.length ? table("exploits", ["policy", "exploiter", "score", "", el("th", "roomy")], rows) : el("p", "muted", "Not measured yet. The result of ", command, " will appear here."),
  );
}

/** Several runs show only where they differ. @param {Entry[]} entries */
export function settingsTable(entries) {
  /** @type {{name: string, settings: Record<string, string>}[]} */
  const runs = entries.map(({ name, run, members, group }) => ({ name, settings: { ...run.settings, ...(group && { seed: members.map(({ settings }) => settings.seed).join(", ") }) } }));
  const several = runs.length > 1;
  const keys = [...new Set(runs.flatMap(({ settings }) => Object.keys(settings)))].sort();
  const rows = keys.map((key) => [key, ...runs.map(({ settings }) => settings[key] ?? "")]).filter(([, ...values]) => !several || new Set(values).size > 1);
  const listing = table("settings", ["setting", ...runs.map(({ name }, i) => (several ? nameTag(i, name) : "value"))], rows);
  return rows.length > 0 && Object.assign(el("details", "card", el("summary", "", several ? "Settings that differ" : "Settings"), listing), { open: several });
}
