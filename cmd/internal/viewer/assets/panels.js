// The cards beside a board.

import { Chart } from "./chart.js";
import { card, choices, el, grouped, nameTag, refill, table } from "./dom.js";
import { hasDiamonds, sceneAt, seatName, shortened, withNames } from "./scenes.js";

/** @typedef {import("./types.js").Replay} Replay */
/** @typedef {import("./types.js").Cursor} Cursor */
/** @typedef {{element: HTMLElement, show: () => unknown}} Panel */

/** @param {Replay} replay @param {number} seat */
function placeOf({ seats }, seat) {
  const own = seats[seat].score;
  if (own === null) return "";
  if (seats.length === 1) return `score ${own.toFixed(2)}`;
  if (seats.length === 2) return own > 0.5 ? "won" : own < 0.5 ? "lost" : "draw";
  const place = 1 + seats.filter(({ score }) => score === null || score > own).length;
  return place + (["st", "nd", "rd"][place - 1] ?? "th");
}

/** Says who won. It is empty while anyone still plays. @param {Replay} replay */
export function resultOf(replay) {
  const scores = replay.seats.flatMap(({ score }) => score ?? []);
  if (scores.length < replay.seats.length) return "";
  const best = scores.flatMap((score, seat) => (score === Math.max(...scores) ? seatName(replay, seat) : []));
  if (scores.length === 1) return `${best[0]} scored ${scores[0].toFixed(2)}`;
  return best.length === 1 ? `${best[0]} won` : best.length === scores.length ? "A draw" : `${best.join(" and ")} share first place`;
}

/** @param {Replay} replay @param {Cursor} cursor @returns {Panel} */
export function playersPanel(replay, cursor) {
  const element = el("section", "card");
  /** @param {import("./types.js").Seat} own @param {number} seat */
  const row = ({ name, curves }, seat) => [
    Object.assign(nameTag(seat, name, hasDiamonds(replay, seat)), { title: name }),
    ...curves.map((curve) => grouped(curve[cursor.frame])),
    placeOf(replay, seat) && el("span", "badge", placeOf(replay, seat)),
  ];
  function show() {
    const faults = replay.seats.map(({ fault }, seat) => fault && el("p", "bad", `${seatName(replay, seat)} had a fault in ${replay.info.turn} ${fault.frame}: ${fault.kind}.`));
    refill(element, table("players", ["", ...replay.info.stats, replay.seats.some(({ score }) => score !== null) && "in the end"], replay.seats.map(row)), ...faults);
  }
  return { element, show };
}

/** @param {Replay} replay @param {Cursor} cursor @param {import("./transport.js").Transport} transport @returns {Panel | undefined} */
export function curvesPanel(replay, cursor, transport) {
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

/** Tells what happened in a turn and, in the last, who won and why. @param {Replay} replay @param {Cursor} cursor @returns {Panel} */
export function eventsPanel(replay, cursor) {
  const [title, verdict, list] = [el("h2"), el("p", "verdict"), el("div", "events")];
  const element = el("section", "card happened", title, verdict, list);
  function show() {
    const result = cursor.frame === replay.frames.length - 1 && resultOf(replay);
    const why = result && withNames(replay.frames[cursor.frame][0].ending ?? "", (seat) => seatName(replay, seat));
    refill(verdict, result && el("b", "", `${result}. `), why).hidden = !result;
    list.hidden = !replay.frames.some(([truth]) => truth.events.length > 0);
    element.hidden = list.hidden && !result;
    refill(title, `${replay.info.turn} ${replay.first + cursor.frame}`);
    /** @type {Map<string, {seat: number, times: number}>} */
    const told = new Map();
    for (const { seat, text } of sceneAt(replay, cursor).events) told.set(text, { seat, times: 1 + (told.get(text)?.times ?? 0) });
    const lines = [...told].map(([text, { seat, times }]) =>
      el("p", "", nameTag(seat, withNames(text, (named) => shortened(replay.seats[named]?.name)) + (times > 1 ? ` ×${times}` : ""), hasDiamonds(replay, seat))));
    refill(list, ...lines, lines.length === 0 && !result && el("p", "muted", "Nothing to report."));
  }
  return { element, show };
}

/**
 * Lays out a board and its cards. On a narrow screen they make one column, with the notes last.
 * @param {import("./dom.js").Child[]} screen @param {import("./dom.js").Child[]} notes @param {import("./dom.js").Child[]} side
 */
export const theatre = (screen, notes, side) =>
  el("div", "theatre", el("div", "stack stage", el("section", "card screen", ...screen), el("div", "about", ...notes)), el("div", "stack side", ...side));
