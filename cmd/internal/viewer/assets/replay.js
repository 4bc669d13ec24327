import { plainBoard, sceneBoard } from "./board.js";
import { Chart } from "./chart.js";
import { card, choices, el, grouped, heading, link, nameTag, note, refill, table } from "./dom.js";
import { networkPanels } from "./network.js";
import { hasDiamonds, sceneAt, seatOfView, viewsOf, withNames } from "./scenes.js";
import { Transport } from "./transport.js";

/** @typedef {import("./types.js").Replay} Replay */
/** @typedef {import("./types.js").Cursor} Cursor */
/** @typedef {{element: Node, show: () => unknown}} Panel */

/**
 * Shows a replay, whose frames may go on growing if it is live.
 * @param {Replay} replay
 * @param {AbortSignal} signal
 * @param {HTMLElement} [liveStatus]
 */
export function replayPage(replay, signal, liveStatus) {
  const [views, asked] = [viewsOf(replay), new URLSearchParams(location.hash.slice(1))];
  /** @type {Cursor} */
  const cursor = { frame: 0, phase: 1, view: (views.find(({ id }) => id === asked.get("view")) ?? views[0])?.id ?? "", options: [], seat: 0 };
  const permalink = link("#", `Link to this ${replay.info.turn}`);
  const transport = new Transport(replay, replay.info.pace, show, signal);
  const switcher = choices(views, setView);
  const board = views.length ? sceneBoard(replay, cursor) : plainBoard(replay, cursor);
  const network = networkPanels(replay, cursor, transport);
  const [players, curves, events] = [playersPanel(replay, cursor), curvesPanel(replay, cursor, transport), eventsPanel(replay, cursor)];

  /** @param {number} frame @param {number} phase */
  function show(frame, phase) {
    const onlyMoved = frame === cursor.frame && phase > cursor.phase && transport.request;
    const atRest = frame === cursor.frame && phase === cursor.phase && transport.request;
    Object.assign(cursor, { frame, phase });
    if (!onlyMoved && !atRest) [network, players, curves, events].forEach((panel) => panel?.show());
    if (!atRest) board.show();
    switcher.press(cursor.view);
    asked.set("turn", String(frame));
    if (views.length > 1) asked.set("view", cursor.view);
    permalink.href = `#${asked}`;
  }

  /** @param {string} view */
  function setView(view) {
    cursor.view = view;
    network?.follow(seatOfView(view));
    show(cursor.frame, 1);
  }

  const nextView = () => setView(views[(views.findIndex(({ id }) => id === cursor.view) + 1) % views.length].id);
  addEventListener("keydown", (e) => e.key === "v" && !e.ctrlKey && !e.metaKey && views.length && nextView(), { signal });
  const keys = el("p", "note keys", `Space plays, ← and → step (10 with Shift), Home and End jump, + and − set the speed${views.length > 1 ? ", V changes the view" : ""}.`);
  const screen = el("section", "card screen", switcher.element, board.element, transport.element, replay.info.legend && note(replay.info.legend), keys);
  const side = el("div", "stack", players.element, network?.element, curves?.element, events.element);
  const details = [replay.seats.length === 2 ? replay.seats.map(({ name }) => name).join(" against ") : "", replay.seed ? `seed ${replay.seed}` : ""];
  const title = heading(replay.info.title, el("span", "muted name", details.filter(Boolean).join(" · ")), liveStatus ?? permalink);
  network?.follow(seatOfView(cursor.view));
  transport.seek(Math.round(Number(asked.get("turn"))) || 0);
  return { nodes: [title, el("div", "theatre", screen, side), ...(network ? [network.observation] : [])], transport };
}

/** @param {Replay} replay @param {number} seat */
function placeOf({ seats }, seat) {
  const own = seats[seat].score;
  if (own === null) return "";
  if (seats.length === 1) return `score ${own.toFixed(2)}`;
  if (seats.length === 2) return own > 0.5 ? "won" : own < 0.5 ? "lost" : "draw";
  const place = 1 + seats.filter(({ score }) => score === null || score > own).length;
  return place + (["st", "nd", "rd"][place - 1] ?? "th");
}

/** @param {Replay} replay @param {Cursor} cursor @returns {Panel} */
function playersPanel(replay, cursor) {
  const element = el("section", "card");
  /** @param {import("./types.js").Seat} own @param {number} seat */
  const row = ({ name, curves }, seat) => [
    Object.assign(nameTag(seat, name, hasDiamonds(replay, seat)), { title: name }),
    ...curves.map((curve) => grouped(curve[cursor.frame])),
    placeOf(replay, seat) && el("span", "badge", placeOf(replay, seat)),
  ];
  const faults = replay.seats.flatMap(({ name, fault }) => (fault ? [el("p", "bad", `${name} had a fault in ${replay.info.turn} ${fault.frame}: ${fault.kind}.`)] : []));
  return { element, show: () => refill(element, table("players", ["", ...replay.info.stats, "in the end"], replay.seats.map(row)), ...faults) };
}

/** @param {Replay} replay @param {Cursor} cursor @param {Transport} transport @returns {Panel | undefined} */
function curvesPanel(replay, cursor, transport) {
  if (replay.info.stats.length === 0) return;
  let [stat, drawn] = [0, 0];
  const chart = new Chart({ xName: replay.info.turn, pick: (turn) => transport.seek(turn - replay.first), fromZero: true, legend: false });
  const switcher = choices(replay.info.stats.map((label, i) => ({ id: String(i), label })), (id) => (([stat, drawn] = [Number(id), 0]), show()));
  function show() {
    if (drawn !== replay.frames.length) {
      const x = replay.frames.map((_, frame) => frame + replay.first);
      chart.draw(replay.seats.map(({ name, curves }, seat) => ({ label: name, colour: seat, x, y: curves[stat] })));
      drawn = replay.frames.length;
    }
    switcher.press(String(stat));
    chart.mark(cursor.frame + replay.first);
  }
  return { element: card(replay.info.stats.length > 1 ? "Over time" : `${replay.info.stats[0]} over time`, switcher.element, chart.element), show };
}

/** @param {Replay} replay @param {Cursor} cursor @returns {Panel} */
function eventsPanel(replay, cursor) {
  const list = el("div", "events scroll");
  const element = card(`This ${replay.info.turn}`, list);
  const show = () => {
    element.hidden = !replay.frames.some(([truth]) => truth.events.length > 0);
    const lines = sceneAt(replay, cursor).events.map(({ seat, text }) => el("p", "", nameTag(seat, withNames(replay, text), hasDiamonds(replay, seat))));
    refill(list, ...lines, lines.length === 0 && el("p", "muted", "Nothing to report."));
  };
  return { element, show };
}
