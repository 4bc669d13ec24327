// Reads the scenes of a game's document, and puts them into words.

import { fromBase64 } from "./documents.js";
import { grouped } from "./dom.js";
import { Grid } from "./grid.js";

/** @typedef {import("./types.js").Cursor} Cursor */
/** @typedef {import("./types.js").Replay} Replay */
/** @typedef {import("./types.js").Scene} Scene */

/** Turns the frames of a document, as Go packs them, into scenes. @param {any} document @returns {Replay} */
export function unpackReplay(document) {
  const { blob, frames } = document;
  frames.forEach((/** @type {any[]} */ views, /** @type {number} */ turn) => views.forEach((scene, view) => {
    const cells = scene.grid ? scene.grid.width * scene.grid.height : 0;
    scene.grid &&= new Grid(scene.grid);
    if (scene.owners !== undefined) scene.owners = blob.subarray(scene.owners, scene.owners + cells);
    for (const layer of (scene.layers ??= [])) {
      layer.values = layer.floats ? new Float32Array(blob.slice(layer.offset, layer.offset + 4 * cells).buffer) : blob.subarray(layer.offset, layer.offset + cells);
    }
    scene.marks = (scene.kept_marks ? frames[turn - 1][view].marks.slice(0, scene.kept_marks) : []).concat(scene.marks ?? []);
    scene.pieces ??= [];
    scene.events ??= [];
  }));
  return document;
}

/** Reads a document of one frame, as a game in progress sends them. @param {any} turn */
export const unpackTurn = (turn) => unpackReplay({ ...turn, blob: fromBase64(turn.blob ?? "") });

/** @param {Replay} replay @param {Replay} turn The next. */
export function appendTurn(replay, turn) {
  replay.frames.push(...turn.frames);
  for (const [seat, own] of replay.seats.entries()) {
    const { score, fault, curves } = turn.seats[seat];
    Object.assign(own, { score, fault });
    own.curves.forEach((curve, stat) => curve.push(...curves[stat]));
  }
}

/** Lists the ways to look at a game: all of it, one aspect of owned cells, or what a seat knows. @param {Replay} replay */
export function viewsOf({ frames: [[truth, ...known]], seats }) {
  if (truth.plain) return [];
  const shades = truth.layers.filter(({ style }) => style === "shade").map(({ name }) => name);
  const aspects = (truth.owners ? ["owner", ...shades] : []).map((id) => ({ id, label: `Only ${id}` }));
  const namesakes = new Set(seats.map(({ name }) => shortened(name))).size < seats.length;
  const teams = known.map((_, seat) => ({ id: String(seat), label: `What ${namesakes ? `seat ${seat + 1}` : shortened(seats[seat].name)} knows` }));
  return [teams.length ? { id: "truth", label: "The truth" } : { id: "all", label: "Everything" }, ...aspects, ...teams];
}

/** Finds the seat whose knowledge a view shows, or -1. @param {string} view */
export const seatOfView = (view) => (/^\d+$/.test(view) ? Number(view) : -1);

/** @param {Replay} replay @param {Cursor} cursor @param {number} back How many turns earlier. */
export const sceneAt = (replay, { frame, view }, back = 0) => replay.frames[Math.max(frame - back, 0)][1 + seatOfView(view)];

/** Tells whether a seat's pieces are diamonds, so that its name tag can be one too. @param {Replay} replay @param {number} seat */
export const hasDiamonds = (replay, seat) => replay.frames[0][0].pieces.some((piece) => piece.seat === seat && piece.shape === "diamond");

/** Keeps the end of a long name, which tells paths apart. @param {string | undefined} name */
export const shortened = (name = "") => ([...name].length > 18 ? `…${[...name].slice(-14).join("")}` : name);

/** Tells namesakes apart. @param {Replay} replay @param {number} seat */
export function seatName({ seats }, seat) {
  const name = seats[seat]?.name;
  return seats.filter((other) => other.name === name).length > 1 ? `${name} (seat ${seat + 1})` : name;
}

/** Puts the players' names into an event's text. @param {string} text @param {(seat: number) => string | undefined} nameOf */
export const withNames = (text, nameOf) => text.replace(/\{(\d+)\}/g, (whole, seat) => nameOf(Number(seat)) || whole);

/** Says what is in a cell. @param {Replay} replay @param {Cursor} cursor @param {import("./types.js").Point} cell */
export function describeCell(replay, cursor, cell) {
  const [{ info, seats }, { grid, owners, layers, pieces, marks }] = [replay, sceneAt(replay, cursor)];
  const index = grid?.index(cell) ?? -1;
  /** @param {import("./types.js").Point} thing */
  const here = ({ x, y }) => x === cell.x && y === cell.y;
  /** @param {import("./types.js").Piece} piece */
  const about = ({ name, label, seat, shape, amount = 0 }) =>
    `${name ?? label ?? "piece"}${seat < 0 ? "" : ` of ${seats[seat].name}`}${shape === "cross" || (shape === "frame" && !amount) ? "" : `, ${info.amount} ${grouped(amount)}`}`;
  const named = marks.filter((mark) => mark.name && here(mark));
  return [
    `(${cell.x}, ${cell.y})`,
    ...(owners ? [seats[owners[index] - 1]?.name ?? "neutral"] : []),
    ...layers.map(({ name, values }) => `${name} ${grouped(values[index])}`),
    ...pieces.filter(here).map(about),
    ...named.filter((mark) => mark === named.find(({ name }) => name === mark.name)).map(({ name, age }) => (age ? `${name}, age ${age}` : name)),
    ...cursor.options.flatMap((options, unit) => options.filter(here).map((o) => `${info.unit} ${unit + 1} ${o.kind} ${(100 * o.chance).toFixed(1)}%${o.taken ? ", chosen" : ""}`)),
  ].join(" · ");
}
