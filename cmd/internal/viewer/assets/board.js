import { el, labelled, nameTag, note, refill } from "./dom.js";
import { drawScene } from "./draw.js";
import { Pen } from "./pen.js";
import { describeCell, sceneAt } from "./scenes.js";

/** @typedef {import("./types.js").Cursor} Cursor */
/** @typedef {import("./types.js").Replay} Replay */

/** Shows a scene on a canvas, with a line about whatever is under the pointer, and its text. @param {Replay} replay @param {Cursor} cursor */
export function sceneBoard(replay, cursor) {
  const canvas = Object.assign(el("canvas", "board"), { role: "img", ariaLabel: `The board of ${replay.info.title}` });
  const [pen, pointed, text] = [new Pen(canvas), el("p", "note pointed"), el("pre", "view")];
  /** @type {MouseEvent | null} */
  let pointer = null;
  const describe = () => {
    const cell = pointer && sceneAt(replay, cursor).grid?.find(pen.locate(pointer));
    refill(pointed, cell && describeCell(replay, cursor, cell));
  };
  const show = () => {
    const scene = sceneAt(replay, cursor);
    canvas.hidden = pointed.hidden = !scene.grid;
    refill(text, scene.text);
    if (canvas.clientWidth > 0) drawScene(pen, replay, cursor);
    describe();
  };
  canvas.onpointermove = canvas.onpointerdown = (event) => ((pointer = event), describe());
  canvas.onmouseleave = () => ((pointer = null), describe());
  new ResizeObserver(show).observe(canvas);
  return { element: el("div", "", canvas, pointed, text), show };
}

/** Shows a game that has no scenes, as each seat's view and last orders. @param {Replay} replay @param {Cursor} cursor */
export function plainBoard(replay, cursor) {
  const element = labelled(el("div", "cards small"), "What each player is told");
  const show = () =>
    refill(element, ...replay.frames[cursor.frame].map(({ plain }, seat) =>
      el("div", "stack", el("h2", "", nameTag(seat, replay.seats[seat].name)),
        el("div", "", note("Its last orders"), el("pre", "orders", plain?.orders ? outline(plain.orders) : "none")),
        el("div", "", note("What it is now told"), el("pre", "view", plain?.view ? outline(plain.view) : "left out, to keep the page small")))));
  return { element, show };
}

/** Writes JSON with a line for each key. @param {string} text */
function outline(text) {
  const value = JSON.parse(text);
  if (value?.constructor !== Object) return text;
  return Object.entries(value).map(([key, part]) => `${key}: ${JSON.stringify(part)}`).join("\n");
}
