import { el, labelled, nameTag, note, refill } from "./dom.js";
import { halite1Painter } from "./halite1.js";
import { halite4Painter } from "./halite4.js";
import { Pen } from "./pen.js";
import { tilesPainter } from "./tiles.js";
import { tyckitingPainter } from "./tyckiting.js";

/** @typedef {import("./types.js").Film} Film */
/** @typedef {import("./types.js").Painter} Painter */
/** @typedef {import("./types.js").Scene} Scene */

/** Finds a game's painter, if it has one. @param {Film} film @returns {Painter | undefined} */
export function painterOf(film) {
  /** @type {Record<string, (film: Film) => Painter>} */
  const painters = { tyckiting: tyckitingPainter, tiles: tilesPainter, halite1: halite1Painter, halite4: halite4Painter };
  return film.drawn ? painters[film.game](film) : undefined;
}

/** Shows a scene on a canvas, with a line about whatever is under the pointer. @param {Film} film @param {Painter} painter @param {Scene} scene */
export function drawnBoard(film, painter, scene) {
  const canvas = Object.assign(el("canvas", "board"), { role: "img", ariaLabel: `The board of ${film.title}` });
  const [pen, pointed] = [new Pen(canvas), el("p", "note pointed")];
  /** @type {MouseEvent | null} */
  let pointer = null;
  const describe = () => refill(pointed, pointer && painter.describe(pen, scene, pen.locate(pointer)));
  const show = () => {
    if (canvas.clientWidth > 0) painter.paint(pen, scene);
    describe();
  };
  canvas.onpointermove = canvas.onpointerdown = (event) => ((pointer = event), describe());
  canvas.onmouseleave = () => ((pointer = null), describe());
  new ResizeObserver(show).observe(canvas);
  return { element: el("div", "", canvas, pointed), show };
}

/** Shows any game, as each seat's view and last orders. @param {import("./types.js").Film<{view: string, orders: string}[]>} film @param {Scene} scene */
export function plainBoard(film, scene) {
  const element = labelled(el("div", "cards small"), "What each player is told");
  const show = () =>
    refill(element, ...film.frames[scene.frame].map(({ view, orders }, seat) =>
      el("div", "stack", el("h2", "", nameTag(seat, film.seats[seat].name)),
        el("div", "", note("Its last orders"), el("pre", "orders", orders ? outline(orders) : "none")),
        el("div", "", note("What it is now told"), el("pre", "view", view ? outline(view) : "left out, to keep the page small")))));
  return { element, show };
}

/** Writes JSON with a line for each key. @param {string} text */
function outline(text) {
  const value = JSON.parse(text);
  if (value?.constructor !== Object) return text;
  return Object.entries(value).map(([key, part]) => `${key}: ${JSON.stringify(part)}`).join("\n");
}
