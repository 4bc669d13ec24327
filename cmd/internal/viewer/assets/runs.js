import { Chart } from "./chart.js";
import { loadDocument } from "./documents.js";
import { brief, card, el, heading, note, refill } from "./dom.js";
import { exploitCard, factsOf, leagueCard, settingsTable, summaryOf } from "./runs_cards.js";
import { bandCurve, entriesOf, groupCard } from "./runs_groups.js";
import { attackCharts, ladderCharts } from "./runs_ladder.js";

/** @typedef {import("./types.js").Run} Run */
/** @typedef {import("./chart.js").Curve} Curve */
/** @typedef {import("./runs_groups.js").Entry} Entry */

const POLL_MS = 2000;
const LEARNING = [
  ["held_out_accuracy", "Held-out accuracy", "The share of actions foreseen in games that are not learned from."],
  ["accuracy", "Accuracy", "The share of the actions to imitate that are the policy's likeliest."],
  ["held_out_loss", "Held-out loss", "In nats for each action. It rises once games are learned by heart."],
  ["imitation_loss", "Imitation loss", "In nats for each action."],
  ["entropy", "Entropy", "How undecided the policy is, in nats."],
  ["kl", "KL", "How far an update moves the policy."],
  ["value_loss", "Value loss", "The error of the value estimate."],
  ["policy_loss", "Policy loss", "PPO's clipped surrogate. It stays near 0."],
  ["explained_variance", "Explained variance", "1 is a value estimate that foresees all."],
  ["clip_fraction", "Clip fraction", "The share of actions that PPO held back."],
  ["episode_length", "Game length", "Turns in a training game."],
  ["steps_per_second", "Throughput", "Steps a second."],
];

/** Shows one run, or several on the same charts, and follows them if there is a server. @param {import("./types.js").Index} index @param {AbortSignal} signal */
export function runsPage(index, signal) {
  const problems = el("div", "stack problems");
  const parts = [
    rebuilt((entries) => [headingOf(entries, index.served)]),
    { element: problems, show: () => showProblems(index.problems ?? []) },
    rebuilt((entries) => entries.map((entry) => (entry.group ? groupCard(entry) : summaryOf(entry.run, entries.length > 1 ? entry.colour : null)))),
    charts("cards wide", { xName: "at minute", tall: true, logarithmic: true }, ladderCharts),
    charts("cards wide", { xName: "at minute", shares: true, logarithmic: true }, attackCharts),
    charts("cards wide", { shares: true, tall: true, logarithmic: true }, scoreCharts),
    rebuilt((entries) => entries.map(({ run, group, colour }) => !group && leagueCard(run, entries.length > 1 ? colour : null)), ({ league }) => league),
    rebuilt((entries) => [exploitCard(entries)], ({ exploits }) => exploits),
    charts("cards small", {}, learningCharts),
    rebuilt((entries) => [settingsTable(entries)], ({ settings }) => settings),
  ];
  /** @param {string[]} texts */
  function showProblems(texts) {
    refill(problems, ...texts.map((text) => el("p", "bad", text))).hidden = texts.length === 0;
  }
  function show() {
    const entries = entriesOf(index.runs ?? [], index.groups ?? []);
    parts.forEach((part) => part.show(entries));
  }
  async function poll() {
    try {
      if (!document.hidden) ({ runs: index.runs, groups: index.groups, problems: index.problems } = await loadDocument("main"));
    } catch (error) {
      index.problems = [`This page is out of date: ${/** @type {Error} */ (error).message}`];
      index.runs?.forEach((run) => (run.status = ""));
    }
    if (signal.aborted) return;
    show();
    setTimeout(poll, POLL_MS);
  }
  show();
  if (index.served) setTimeout(poll, POLL_MS);
  return parts.map(({ element }) => element);
}

/** @param {Entry[]} entries @param {boolean} served */
function headingOf(entries, served) {
  const runs = entries.flatMap(({ members }) => members);
  const frozen = !served && runs.some(({ status }) => status === "training") && el("span", "muted", "as of when this file was written");
  return runs.length === 1 ? heading(runs[0].name, factsOf(runs[0]), frozen) : heading(`${runs.length} runs`, frozen);
}

/**
 * Makes a part anew only when what it shows has changed, so that it keeps its scrolling and selection.
 * @param {(entries: Entry[]) => import("./dom.js").Child[]} build
 * @param {(run: Run) => unknown} shown
 */
function rebuilt(build, shown = (run) => [run.status, run.steps, run.scores, run.trend, run.warnings]) {
  const element = el("div", "stack");
  let last = "";
  /** @param {Entry[]} entries */
  function show(entries) {
    const now = JSON.stringify(entries.map(({ name, members }) => [name, members.map(shown)]));
    if (now !== last) refill(element, ...build(entries));
    [last, element.hidden] = [now, !element.hasChildNodes()];
  }
  return { element, show };
}

/**
 * Keeps a card while it has the same kinds of curves, so that its chart keeps its zoom.
 * @param {string} classes
 * @param {Partial<import("./chart.js").ChartOptions>} options
 * @param {(entries: Entry[]) => {title: string, about: string, curves: Curve[]}[]} list
 */
function charts(classes, options, list) {
  const element = el("div", classes);
  /** @type {Map<string, {chart: Chart, box: HTMLElement}>} */
  let made = new Map();
  /** @param {Entry[]} entries */
  function show(entries) {
    const before = made;
    made = new Map();
    for (const { title, about, curves } of list(entries).filter(({ curves }) => curves.length)) {
      const key = JSON.stringify([title, about, curves.map(({ colour, band }) => [colour, Boolean(band)])]);
      const chart = before.get(key)?.chart ?? new Chart({ xName: "at step", ...options });
      made.set(key, { chart, box: before.get(key)?.box ?? card(title, note(about), chart.element) });
      chart.draw(curves);
    }
    if ([...made.keys()].join() !== [...before.keys()].join()) refill(element, ...[...made.values()].map(({ box }) => box));
    element.hidden = made.size === 0;
  }
  return { element, show };
}

/** One run has its bots on one chart; several have a chart for each bot. @param {Entry[]} entries */
function scoreCharts(entries) {
  const runs = entries.flatMap(({ members }) => members);
  const bots = [...new Set(runs.flatMap(({ history = [] }) => history.map(({ against }) => against)))].reverse();
  /** @param {Run} run @param {string} bot @param {string} label @param {number} colour @returns {Curve[]} */
  function curve(run, bot, label, colour) {
    const own = (run.history ?? []).filter(({ against, steps }) => against === bot && steps > 0);
    return own.length ? [{ label, colour, x: own.map((r) => r.steps), y: own.map((r) => r.score), band: [own.map((r) => r.low), own.map((r) => r.high)] }] : [];
  }
  const bands = entries.some(({ group }) => group) ? "A group's band spans its runs, and a single run's is its 95% interval" : "The bands are 95% intervals";
  const about = `Running estimates, and then any final score, by steps on a log scale. ${bands}. A win counts 1, and a draw a half. Drag to zoom, and double-click to undo it.`;
  if (runs.length === 1) return [{ title: "Score against each bot", about, curves: bots.flatMap((bot, i) => curve(runs[0], bot, bot, i)) }];
  return bots.map((bot) => ({
    title: `Score against ${bot}`,
    about,
    curves: entries.flatMap((entry) => (entry.group ? bandCurve(entry, entry.group.scores[bot]) : curve(entry.run, bot, entry.name, entry.colour))),
  }));
}

/** @param {Entry[]} entries */
function learningCharts(entries) {
  return LEARNING.map(([key, title, about]) => ({
    title,
    about,
    curves: entries.flatMap((entry, colour) => {
      if (entry.group) return bandCurve(entry, entry.group.curves[key]);
      const { name, curves = {}, averaged } = entry.run;
      const label = entries.length > 1 ? name : averaged > 1 ? `mean of ${brief(averaged)} updates` : "each update";
      const y = curves[key];
      return y?.some((value) => value !== null) ? [{ label, colour, x: (curves.steps ?? []).map(Number), y }] : [];
    }),
  }));
}
