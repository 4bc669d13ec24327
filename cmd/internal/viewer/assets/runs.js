import { Chart } from "./chart.js";
import { loadDocument } from "./documents.js";
import { brief, card, el, heading, note, refill } from "./dom.js";
import { answerOf, exploitCard, leagueCard, settingsTable, statusOf } from "./runs_cards.js";
import { bandCurve, entriesOf, groupCard } from "./runs_groups.js";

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
  const [status, lost] = [el("span", "muted"), el("p", "bad")];
  const parts = [
    rebuilt((entries) => entries.map((entry) => (entry.group ? groupCard(entry) : answerOf(entry.run, entries.length > 1 ? entry.colour : null)))),
    charts("cards wide", { shares: true, tall: true, logarithmic: true }, scoreCharts),
    rebuilt((entries) => entries.map(({ run, group, colour }) => !group && leagueCard(run, entries.length > 1 ? colour : null)), ({ league }) => league),
    rebuilt((entries) => [exploitCard(entries)], ({ exploits }) => exploits),
    charts("cards small", {}, learningCharts),
    rebuilt((entries) => [settingsTable(entries)], ({ settings }) => settings),
  ];
  function show() {
    const { runs = [], groups = [] } = index;
    refill(status, ...(runs.length === 1 ? statusOf(runs[0], index.served) : []));
    parts.forEach((part) => part.show(entriesOf(runs, groups)));
  }
  async function poll() {
    try {
      if (!document.hidden) {
        ({ runs: index.runs, groups: index.groups } = await loadDocument("main"));
        show();
      }
      lost.hidden = true;
    } catch (error) {
      refill(lost, `This page has stopped following: ${/** @type {Error} */ (error).message}`).hidden = false;
    }
    if (!signal.aborted) setTimeout(poll, POLL_MS);
  }
  const runs = index.runs ?? [];
  show();
  lost.hidden = true;
  if (index.served) setTimeout(poll, POLL_MS);
  return [heading(runs.length === 1 ? runs[0].name : `${runs.length} runs`, status), lost, ...parts.map(({ element }) => element)];
}

/**
 * Makes a part anew only when what it shows has changed, so that it keeps its scrolling and selection.
 * @param {(entries: Entry[]) => import("./dom.js").Child[]} build
 * @param {(run: Run) => unknown} shown
 */
function rebuilt(build, shown = (run) => [run.steps, run.warnings]) {
  const element = el("div", "stack");
  let last = "";
  /** @param {Entry[]} entries */
  function show(entries) {
    const now = JSON.stringify(entries.map(({ members }) => members.map(shown)));
    if (now !== last) refill(element, ...build(entries));
    [last, element.hidden] = [now, !element.hasChildNodes()];
  }
  return { element, show };
}

/**
 * Keeps a card for each title, so that its chart keeps its zoom.
 * @param {string} classes
 * @param {Partial<import("./chart.js").ChartOptions>} options
 * @param {(entries: Entry[]) => {title: string, about: string, curves: Curve[]}[]} list
 */
function charts(classes, options, list) {
  const element = el("div", classes);
  /** @type {Map<string, Chart>} */
  const made = new Map();
  /** @param {Entry[]} entries */
  function show(entries) {
    for (const { title, about, curves } of list(entries).filter(({ curves }) => curves.length)) {
      const chart = made.get(title) ?? new Chart({ xName: "at step", ...options });
      if (!made.has(title)) element.append(card(title, note(about), chart.element));
      made.set(title, chart);
      chart.draw(curves);
    }
    element.hidden = made.size === 0;
  }
  return { element, show };
}

/** One run has its bots on one chart; several have a chart for each bot. @param {Entry[]} entries */
function scoreCharts(entries) {
  const runs = entries.flatMap(({ members }) => members);
  const bots = [...new Set(runs.flatMap(({ ratings }) => ratings.map(({ against }) => against)))].reverse();
  /** @param {Run} run @param {string} bot @param {string} label @param {number} colour @returns {Curve[]} */
  function curve(run, bot, label, colour) {
    const own = run.ratings.filter(({ against, steps }) => against === bot && steps > 0);
    return own.length ? [{ label, colour, x: own.map((r) => r.steps), y: own.map((r) => r.score), band: [own.map((r) => r.low), own.map((r) => r.high)] }] : [];
  }
  const bands = entries.some(({ group }) => group) ? "A group's band spans its runs, and a single run's is its 95% interval" : "The bands are 95% intervals";
  const about = `By steps of training, on a log scale. ${bands}. A win counts 1, and a draw a half. Drag to zoom, and double-click to undo it.`;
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
      const { name, curves, averaged } = entry.run;
      const label = entries.length > 1 ? name : averaged > 1 ? `mean of ${brief(averaged)} updates` : "each update";
      const y = curves[key];
      return y?.some((value) => value !== null) ? [{ label, colour, x: (curves.steps ?? []).map(Number), y }] : [];
    }),
  }));
}
