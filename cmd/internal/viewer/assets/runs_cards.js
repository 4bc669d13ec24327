import { brief, card, counted, el, grouped, nameTag, note, table } from "./dom.js";
import { bounds, crossTable, estimateCell, estimateHeading, scoreText } from "./scores.js";

/** @typedef {import("./types.js").Run} Run */
/** @typedef {import("./types.js").Score} Score */
/** @typedef {import("./runs_groups.js").Entry} Entry */

export const VERDICTS = {
  improving: ["Yes ↗", "good"],
  level: ["No, it has levelled off →", ""],
  declining: ["No, it is getting worse ↘", "bad"],
  unknown: ["Too early to tell", "muted"],
  imitating: ["It only imitates", "muted"],
};

const STATUSES = {
  training: ["good", "A trainer is at work in its folder."],
  finished: ["", "It has reached its goal."],
  stopped: ["", "It is saved, and nobody is training it."],
  killed: ["bad", "Its trainer was killed or failed. A resume goes on from the last checkpoint."],
  waiting: ["muted", "Its group is being trained, and its turn will come."],
  "not started": ["muted", "Resume its group to train it."],
};

/** @param {Run} run */
export function statusBadge({ status }) {
  return status && Object.assign(el("span", `badge status ${STATUSES[status][0]}`, status), { title: STATUSES[status][1] });
}

/** @param {Run} run */
export function factsOf(run) {
  const { game, target, steps, episodes, seconds } = run;
  const time = seconds < 90 ? `${Math.round(seconds)} s` : seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
  return el("span", "muted", [game, target && `an exploiter of ${target}`, `${brief(steps)} steps`, `${brief(episodes)} games`, time].filter(Boolean).join(" · "), " ", statusBadge(run));
}

/** Says how strong a run is, whether it is improving, and what is wrong. @param {Run} run @param {number | null} colour The run's, if it is one of several. */
export function summaryOf(run, colour) {
  const { trend, warnings = [] } = run;
  const [verdict, tone] = VERDICTS[trend.verdict];
  const trouble = card(
    "Any warning?",
    el("p", warnings.length ? "answer bad" : "answer", warnings.length ? counted(warnings.length, "warning") : "None"),
    warnings.length ? el("ul", "", ...warnings.map((text) => el("li", "", text))) : el("p", "muted", "The trainer has reported no trouble, and the numbers so far show none."),
  );
  trouble.classList.toggle("alert", warnings.length > 0);
  const answers = el("div", "answers", strengthCard(run), card("Still improving?", el("p", `answer ${tone}`, verdict), el("p", "muted", trend.evidence)), trouble);
  if (colour === null) return answers;
  return el("div", "stack", el("div", "row", el("h2", "", nameTag(colour, run.name)), factsOf(run)), answers);
}

/** @param {Score} score */
export const opponentOf = ({ against, met }) => against + (met ? " *" : "");

/** @param {Score} score */
export const basisOf = ({ final, steps }) => (final ? "final" : `estimate at ${brief(steps)} steps`);

/** @param {Score[]} scores @param {string | undefined} target An exploiter's. */
export function footnotes(scores, target) {
  const met = target ? `* It was trained only to beat ${target}. 0.5 means that it found no weakness, and 1 that ${target} is easy to read.` : "* Met in training, so the score flatters.";
  return [
    scores.some(({ final }) => !final) && note("An estimate comes from a few games during training, and the policy may have changed since. ", el("code", "", "salvo eval"), " measures it as it is now."),
    scores.length > 0 && note(scores.some((score) => score.met) ? met : "None of these opponents was met in training."),
  ];
}

/** @param {Run} run */
function strengthCard({ scores, target }) {
  const hardest = scores.find(({ against }) => against === target) ?? scores.at(0);
  const title = target ? `How well does it exploit ${target}?` : "How strong?";
  if (!hardest) return card(title, el("p", "answer muted", "Not rated"), el("p", "muted", "No score has been measured. ", el("code", "", "salvo eval"), " measures one."));
  const rows = scores.map((score) => [
    el("span", "name", opponentOf(score)),
    estimateCell(score, score.final),
    el("td", "muted basis", grouped(score.games), note(basisOf(score))),
  ]);
  return card(
    title,
    el("p", "answer", scoreText(hardest.score), el("small", "", ` against ${opponentOf(hardest)}`)),
    el("p", "muted", `${hardest.final ? "The final score" : `Only a running estimate, at ${brief(hardest.steps)} steps`}: ${bounds(hardest)} in ${counted(hardest.games, "game")}.`),
    table("scores", ["against", estimateHeading(), "games"], rows),
    ...footnotes(scores, target),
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
  const rows = runs.flatMap(({ name, exploits = [], colour }) =>
    exploits.map(({ steps, exploit }) => [
      runs.length > 1 ? nameTag(colour, `${name} at ${brief(steps)} steps`) : el("span", "name", `at ${brief(steps)} steps`),
      el("td", "basis", `${brief(exploit.steps)} steps`),
      estimateCell(exploit),
      el("span", "muted", grouped(exploit.games)),
    ]),
  );
  if (rows.length === 0 && runs.every(({ target }) => target)) return;
  const command = el("code", "", `salvo exploit ${runs[0].game || "GAME"} RUN`);
  return card(
    "Exploitability",
    note("The score of a policy that was trained only to beat this one. 0.5 means that it found no weakness, and 1 that this one is easy to read."),
    rows.length ? table("exploits", ["policy", "exploiter", estimateHeading(), "games"], rows) : el("p", "muted", "No separate search yet. The result of ", command, " will appear here."),
  );
}

/** Several runs show only where they differ. @param {Entry[]} entries */
export function settingsTable(entries) {
  /** @type {{name: string, settings: Record<string, string>}[]} */
  const runs = entries.map(({ name, run, members, group }) => ({ name, settings: { ...run.settings, ...(group && { seed: members.map(({ settings }) => settings?.seed).join(", ") }) } }));
  const several = runs.length > 1;
  const keys = [...new Set(runs.flatMap(({ settings }) => Object.keys(settings)))].sort();
  const rows = keys.map((key) => [key, ...runs.map(({ settings }) => settings[key] ?? "")]).filter(([, ...values]) => !several || new Set(values).size > 1);
  const listing = table("settings", ["setting", ...runs.map(({ name }, i) => (several ? nameTag(i, name) : "value"))], rows);
  return rows.length > 0 && Object.assign(el("details", "card", el("summary", "", several ? "Settings that differ" : "Settings"), listing), { open: several });
}
