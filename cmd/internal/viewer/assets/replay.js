import { drawnBoard, painterOf, plainBoard } from "./board.js";
import { Chart } from "./chart.js";
import { card, choices, el, grouped, heading, link, nameTag, note, refill, table } from "./dom.js";
import { insightPanels } from "./insight.js";
import { Transport } from "./transport.js";

/** @typedef {import("./types.js").Film} Film */
/** @typedef {import("./types.js").Painter} Painter */
/** @typedef {import("./types.js").Scene} Scene */
/** @typedef {{element: Node, show: () => unknown}} Panel */

/**
 * Shows a film, whose frames may go on growing if it is live.
 * @param {Film} film
 * @param {AbortSignal} signal
 * @param {HTMLElement} [liveStatus]
 */
export function replayPage(film, signal, liveStatus) {
  const [painter, asked] = [painterOf(film), new URLSearchParams(location.hash.slice(1))];
  const modes = painter?.modes ?? [];
  /** @type {Scene} */
  const scene = { frame: 0, phase: 1, mode: (modes.find(({ id }) => id === asked.get("view")) ?? modes[0])?.id, options: [], seat: 0 };
  const permalink = link("#", `Link to this ${film.turn}`);
  const transport = new Transport(film, painter?.pace ?? 2, show, signal);
  const switcher = choices(modes, setMode);
  const board = painter ? drawnBoard(film, painter, scene) : plainBoard(film, scene);
  const insight = insightPanels(film, scene, transport);
  const [players, curves, events] = [playersPanel(film, scene, painter), curvesPanel(film, scene, transport), eventsPanel(film, scene, painter)];

  /** @param {number} frame @param {number} phase */
  function show(frame, phase) {
    const onlyMoved = frame === scene.frame && phase > scene.phase && transport.request;
    const atRest = frame === scene.frame && phase === scene.phase && transport.request;
    Object.assign(scene, { frame, phase });
    if (!onlyMoved && !atRest) [insight, players, curves, events].forEach((panel) => panel?.show());
    if (!atRest) board.show();
    switcher.press(scene.mode);
    asked.set("turn", String(frame));
    if (modes.length) asked.set("view", scene.mode);
    permalink.href = `#${asked}`;
  }

  /** @param {string} mode */
  function setMode(mode) {
    scene.mode = mode;
    insight?.follow(Number(mode));
    show(scene.frame, 1);
  }

  const nextMode = () => setMode(modes[(modes.findIndex(({ id }) => id === scene.mode) + 1) % modes.length].id);
  addEventListener("keydown", (e) => e.key === "v" && !e.ctrlKey && !e.metaKey && modes.length && nextMode(), { signal });
  const keys = el("p", "note keys", `Space plays, ← and → step (10 with Shift), Home and End jump, + and − set the speed${modes.length > 1 ? ", V changes the view" : ""}.`);
  const screen = el("section", "card screen", switcher.element, board.element, transport.element, painter && note(painter.key), keys);
  const side = el("div", "stack", players.element, insight?.element, curves?.element, events?.element);
  const details = [film.seats.length === 2 ? film.seats.map(({ name }) => name).join(" against ") : "", film.seed ? `seed ${film.seed}` : ""];
  const title = heading(film.title, el("span", "muted name", details.filter(Boolean).join(" · ")), liveStatus ?? permalink);
  insight?.follow(Number(scene.mode));
  transport.seek(Math.round(Number(asked.get("turn"))) || 0);
  return { nodes: [title, el("div", "theatre", screen, side), ...(insight ? [insight.observation] : [])], transport };
}

/** @param {Film} film @param {number} seat */
function placeOf({ seats }, seat) {
  const own = seats[seat].score;
  if (own === null) return "";
  if (seats.length === 1) return `score ${own.toFixed(2)}`;
  if (seats.length === 2) return own > 0.5 ? "won" : own < 0.5 ? "lost" : "draw";
  const place = 1 + seats.filter(({ score }) => score === null || score > own).length;
  return place + (["st", "nd", "rd"][place - 1] ?? "th");
}

/** @param {Film} film @param {Scene} scene @param {Painter} [painter] @returns {Panel} */
function playersPanel(film, scene, painter) {
  const element = el("section", "card");
  /** @param {import("./types.js").Seat} own @param {number} seat */
  const row = ({ name, curves }, seat) => [
    Object.assign(nameTag(seat, name, painter?.shapes), { title: name }),
    ...curves.map((curve) => grouped(curve[scene.frame])),
    placeOf(film, seat) && el("span", "badge", placeOf(film, seat)),
  ];
  const faults = film.seats.flatMap(({ name, fault }) => (fault ? [el("p", "bad", `${name} had a fault in ${film.turn} ${fault.frame}: ${fault.kind}.`)] : []));
  return { element, show: () => refill(element, table("players", ["", ...film.measures, "in the end"], film.seats.map(row)), ...faults) };
}

/** @param {Film} film @param {Scene} scene @param {Transport} transport @returns {Panel | undefined} */
function curvesPanel(film, scene, transport) {
  if (film.measures.length === 0) return;
  let [measure, drawn] = [0, 0];
  const chart = new Chart({ xName: film.turn, pick: (turn) => transport.seek(turn - (film.first ?? 0)), fromZero: true, legend: false });
  const switcher = choices(film.measures.map((label, i) => ({ id: String(i), label })), (id) => (([measure, drawn] = [Number(id), 0]), show()));
  function show() {
    if (drawn !== film.frames.length) {
      const x = film.frames.map((_, frame) => frame + (film.first ?? 0));
      chart.draw(film.seats.map(({ name, curves }, seat) => ({ label: name, colour: seat, x, y: curves[measure] })));
      drawn = film.frames.length;
    }
    switcher.press(String(measure));
    chart.mark(scene.frame + (film.first ?? 0));
  }
  return { element: card(film.measures.length > 1 ? "Over time" : `${film.measures[0]} over time`, switcher.element, chart.element), show };
}

/** @param {Film} film @param {Scene} scene @param {Painter} [painter] @returns {Panel | undefined} */
function eventsPanel(film, scene, painter) {
  const narrate = painter?.narrate;
  if (!narrate) return;
  const list = el("div", "events scroll");
  const show = () => {
    const lines = narrate(scene).map(({ seat, text }) => el("p", "", nameTag(seat, text, painter.shapes)));
    refill(list, ...lines, lines.length === 0 && el("p", "muted", "Nothing to report."));
  };
  return { element: card(`This ${film.turn}`, list), show };
}
