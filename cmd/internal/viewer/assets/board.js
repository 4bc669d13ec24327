import { el, labelled, nameTag, note, refill } from "./dom.js";
import { drawScene } from "./draw.js";
import { Pen } from "./pen.js";
import { describeCell, sceneAt } from "./scenes.js";

/** @typedef {import("./types.js").Cursor} Cursor */
/** @typedef {import("./types.js").Replay} Replay */

/**
 * Shows a scene on a canvas, with a line about whatever is under the pointer, and its text.
 * @param {Replay} replay @param {Cursor} cursor @param {(cell: import("./types.js").Point) => void} [pick] Takes a click.
 */
export function sceneBoard(replay, cursor, pick) {
  const canvas = Object.assign(el("canvas", "board"), { role: "img", ariaLabel: `The board of ${replay.info.title}` });
  const [pen, pointed, text] = [new Pen(canvas), el("p", "note pointed"), el("pre", "view")];
  /** @param {MouseEvent} event */
  const cellAt = (event) => sceneAt(replay, cursor).grid?.find(pen.locate(event));
  /** @type {import("./types.js").Point | undefined} */
  let cell;
  const describe = () => refill(pointed, cell && (sceneAt(replay, cursor).grid?.index(cell) ?? -1) >= 0 && describeCell(replay, cursor, cell));
  const show = () => {
    const scene = sceneAt(replay, cursor);
    canvas.hidden = pointed.hidden = !scene.grid;
    if (scene.grid) canvas.style.setProperty("--tall", String(scene.grid.extent[1] / scene.grid.extent[0]));
    refill(text, scene.text);
    if (canvas.clientWidth > 0) drawScene(pen, replay, cursor);
    canvas.classList.toggle("clickable", cursor.hovered !== undefined && cursor.draft?.meaningOf(cursor.hovered) !== undefined);
    describe();
  };
  /** @param {PointerEvent} [event] */
  function point(event) {
    const before = cursor.hovered;
    cell = event && cellAt(event);
    cursor.hovered = event?.pointerType === "touch" ? undefined : cell;
    if (cursor.draft && (before?.x !== cursor.hovered?.x || before?.y !== cursor.hovered?.y)) show();
    else describe();
  }
  canvas.onpointermove = canvas.onpointerdown = point;
  canvas.onmouseleave = () => point();
  canvas.onclick = () => cell && pick?.(cell);
  new ResizeObserver(show).observe(canvas);
  return { element: el("div", "", canvas, pointed, text), show };
}

/** Shows a game that has no scenes, as each seat's view and last orders. @param {Replay} replay @param {Cursor} cursor */
export function plainBoard(replay, cursor) {
  const element = labelled(el("div", "cards small"), "What each player is told");
  const show = () =>
    refill(element, ...replay.frames[cursor.frame].map(({ plain }) =>
      plain && el("div", "stack", el("h2", "", nameTag(plain.seat, replay.seats[plain.seat].name)),
        el("div", "", note("Its last orders"), el("pre", "given", plain.orders ? outline(plain.orders) : "none")),
        el("div", "", note("What it is now told"), el("pre", "view", plain.view ? outline(plain.view) : "left out, to keep the page small")))));
  return { element, show };
}

/** Writes JSON with a line for each key. @param {string} text */
function outline(text) {
  const value = JSON.parse(text);
  if (value?.constructor !== Object) return text;
  return Object.entries(value).map(([key, part]) => `${key}: ${JSON.stringify(part)}`).join("\n");
}
