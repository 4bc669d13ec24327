// Draws the scene of any game.

import { brief, clamp } from "./dom.js";
import { between } from "./pen.js";
import { sceneAt } from "./scenes.js";

/** @typedef {import("./draft.js").Draft} Draft */
/** @typedef {import("./grid.js").Grid} Grid */
/** @typedef {import("./pen.js").Pen} Pen */
/** @typedef {import("./types.js").Layer} Layer */
/** @typedef {import("./types.js").Piece} Piece */
/** @typedef {import("./types.js").Point} Point */
/** @typedef {import("./types.js").Scene} Scene */

/** Below this many pixels a cell is a speck, and a field of hexagons is drawn as its outline. */
const SPECK = 3.5;
/** From a hexagon's centre to a corner. */
const CORNER = 1 / Math.sqrt(3);

/** @param {Pen} pen @param {import("./types.js").Replay} replay @param {import("./types.js").Cursor} cursor */
export function drawScene(pen, replay, cursor) {
  const [now, last, { phase }] = [sceneAt(replay, cursor), sceneAt(replay, cursor, 1), cursor];
  const { grid } = now;
  if (!grid) return;
  const [width, height] = grid.extent;
  pen.begin(width, height, !grid.hex);
  // A tile wears when the piece lands, not when it jumps.
  drawCells(pen, grid, phase < 1 && last.layers[0]?.style === "dots" ? last : now, cursor.view);
  for (const mark of now.marks) drawMark(pen, grid, mark, phase, now.pieces);
  if (cursor.draft) drawReach(pen, grid, cursor.draft, cursor.seat);
  for (const option of cursor.options.flat()) drawOption(pen, grid, option, replay.info.aim_kinds?.indexOf(option.kind), cursor.seat);
  const [before, spots, lastSpots] = [new Map(last.pieces.map((piece) => [piece.id, piece])), spotsOf(grid, now), spotsOf(grid, last)];
  /** @param {Piece} piece */
  const depth = ({ shape }) => (shape === "frame" ? 0 : shape === "cross" ? 1 : 2);
  for (const piece of now.pieces.toSorted((a, b) => depth(a) - depth(b))) {
    const was = before.get(piece.id) ?? piece;
    const to = spots.get(piece.id) ?? { x: 0, y: 0, size: 1 };
    const stays = grid.distance(was, piece) === 0 || (grid.wraps && Math.max(Math.abs(was.x - piece.x) / grid.width, Math.abs(was.y - piece.y) / grid.height) > 0.5);
    const from = (!stays && lastSpots.get(piece.id)) || to;
    const [at, shown] = [between(from, to, phase), phase < 1 ? was : piece];
    if (!stays && shown.shape !== "cross" && shown.shape !== "frame") pen.line(from, at).stroke(pen.colourOf(piece.seat), 0.45 * pieceRadius(grid), 0.35);
    drawPiece(pen, grid, shown, at, to.size);
    const lost = (was.amount ?? 0) - (shown.amount ?? 0);
    if (shown.health && lost > 0) pen.text(`−${brief(lost)}`, { x: at.x + 1.1, y: at.y - 0.8 }, 1.4 * pieceRadius(grid), pen.theme.chalk);
  }
  for (const [unit, options] of cursor.options.entries()) {
    const taken = options.find((option) => option.taken);
    if (taken) drawTarget(pen, grid, taken, unit, 1);
  }
  if (cursor.draft) drawDraft(pen, grid, cursor.draft, cursor.hovered);
}

/** Rings the cell that a unit's order points at, with the unit's number. @param {Pen} pen @param {Grid} grid @param {Point} cell @param {number} unit @param {number} opacity */
function drawTarget(pen, grid, cell, unit, opacity) {
  const [at, radius] = [inPicture(grid, grid.centre(cell)), grid.index(cell) < 0 ? 0.15 : grid.hex ? 0.68 : 0.45];
  pen.circle(at, radius).stroke(pen.theme.chalk, 2 / pen.scale, opacity);
  pen.text(String(unit + 1), { x: at.x + 0.72 * radius + 6 / pen.scale, y: at.y + 0.72 * radius + 5 / pen.scale }, 11 / pen.scale, pen.theme.chalk, opacity);
}

/** Tints the cells that the selected unit's order may point at. @param {Pen} pen @param {Grid} grid @param {Draft} draft @param {number} seat */
function drawReach(pen, grid, { reach }, seat) {
  if (reach) traceDisc(pen, grid, reach, reach.radius).fill(pen.colourOf(seat), reach.radius > 4 ? 0.1 : 0.3);
}

/** Draws the orders so far, and faintly the one that a click would give. @param {Pen} pen @param {Grid} grid @param {Draft} draft @param {Point | undefined} hovered */
function drawDraft(pen, grid, draft, hovered) {
  const { units, aims, selected } = draft;
  /** @param {import("./types.js").Aim | null} aim @param {number} unit @param {number} opacity */
  function drawAim(aim, unit, opacity) {
    const [reach, from] = [aim && draft.reachOf(unit, aim), units[unit].at];
    if (!aim || !reach?.radius) return;
    if (reach.covers) traceDisc(pen, grid, aim, reach.covers).fill(pen.theme.chalk, 0.2 * opacity);
    const [start, end] = [from ?? aim, aim].map((cell) => inPicture(grid, grid.centre(cell)));
    const inset = Math.min(pieceRadius(grid) / Math.hypot(end.x - start.x, end.y - start.y), 0.5);
    if (inset < 0.5) pen.line(between(start, end, inset), end).stroke(pen.theme.chalk, 1.5 / pen.scale, 0.8 * opacity, [4 / pen.scale, 4 / pen.scale]);
    drawTarget(pen, grid, aim, unit, opacity);
  }
  aims.forEach((aim, unit) => drawAim(aim, unit, 1));
  const [meaning, { at }] = [hovered && draft.meaningOf(hovered), units[selected]];
  if (typeof meaning === "object") drawAim(meaning, selected, 0.45);
  // The frame stays below the bar of hit points.
  if (at) pen.square(grid.centre(at), grid.hex ? 1.3 : 0.96, grid.hex ? 0.3 : 0.1).stroke(pen.theme.chalk, 2.5 / pen.scale);
}

/** Keeps a place that is off the board in sight. @param {Grid} grid @param {Point} at */
function inPicture({ extent: [width, height] }, { x, y }) {
  return { x: clamp(x, 0.15 - width / 2, width / 2 - 0.15), y: clamp(y, 0.15 - height / 2, height / 2 - 0.15) };
}

/** @param {Grid} grid */
const pieceRadius = (grid) => (grid.hex ? 0.485 : 0.32);

/** @param {Layer | undefined} layer @param {number} index */
const fullness = (layer, index) => (layer ? clamp(layer.values[index] / layer.max, 0, 1) : 0);

/** Fills a share of a cell's width. @param {Pen} pen @param {Grid} grid @param {Point} at @param {number} share @param {string} colour @param {number} opacity */
const fillCell = (pen, grid, at, share, colour, opacity) => (grid.hex ? pen.polygon(6, at, share * CORNER).fill(colour, opacity) : pen.block(at, share, colour, opacity));

/** @param {Pen} pen @param {Grid} grid @param {Scene} scene @param {string} view */
function drawCells(pen, grid, { owners, layers }, view) {
  if (!owners && layers.length === 0 && grid.radius) return traceDisc(pen, grid, { x: 0, y: 0 }, grid.radius).fill(pen.theme.chalk, 0.075);
  const alone = owners && layers.find(({ name }) => name === view);
  const shown = view === "owner" || alone ? [] : layers;
  const [shade, dots] = ["shade", "dots"].map((wanted) => shown.find(({ style }) => style === wanted));
  for (let index = 0; index < grid.width * grid.height; index++) {
    const cell = grid.cell(index);
    if (grid.index(cell) < 0) continue;
    const [at, owner] = [grid.centre(cell), (owners?.[index] ?? 0) - 1];
    const [colour, owned] = [pen.colourOf(owner), owner >= 0];
    let ground = shade ? 0.03 + 0.2 * fullness(shade, index) : 0.05;
    if (owned) ground = view === "owner" ? 1 : 0.17 + 1.65 * ground;
    if (alone) ground = 0.03 + (owned ? 0.97 : 0.7) * fullness(alone, index);
    if (dots) drawTile(pen, at, dots.values[index], 0.3 * fullness(dots, index) ** 1.3, colour);
    else fillCell(pen, grid, at, owners ? 1 : 0.94, colour, ground);
    for (const layer of shown) {
      const size = Math.sqrt(fullness(layer, index));
      if (size > 0 && layer.style === "squares") fillCell(pen, grid, at, 0.8 * size, colour, owned ? 1 : 0.15);
      if (size > 0 && layer.style === "diamonds") pen.polygon(4, at, 0.45 * size).fill(colour, owned ? 1 : 0.24);
    }
  }
}

/** @param {Pen} pen @param {Point} at @param {number} dots @param {number} opacity @param {string} colour */
function drawTile(pen, at, dots, opacity, colour) {
  if (dots <= 0) return pen.square(at, 0.9, 0.08).stroke(colour, 0.012, 0.18, [0.04, 0.06]);
  pen.square(at, 0.92, 0.08).fill(colour, opacity);
  for (let i = 0; i < Math.min(dots, 9); i++) pen.circle({ x: at.x - 0.36 + 0.09 * i, y: at.y + 0.37 }, 0.03);
  pen.fill(colour, 0.7);
}

/** Adds the cells around one to the pen's shapes. @param {Pen} pen @param {Grid} grid @param {Point} around @param {number} radius */
function traceDisc(pen, grid, around, radius) {
  if (pen.scale < SPECK) return traceOutline(pen, grid, around, Math.min(radius, grid.radius || radius));
  for (const cell of grid.within(around, radius)) grid.hex ? pen.polygon(6, grid.centre(cell), 0.92 * CORNER) : pen.square(grid.centre(cell), 0.94);
  return pen;
}

/** @param {Pen} pen @param {Grid} grid @param {Point} around @param {number} radius */
const traceOutline = (pen, grid, around, radius) => (grid.hex ? pen.polygon(6, grid.centre(around), radius + 0.6, 1 / 12) : pen.polygon(4, grid.centre(around), radius + 1));

/** @param {Pen} pen @param {Grid} grid @param {import("./types.js").Mark} mark @param {number} phase @param {Piece[]} pieces */
function drawMark(pen, grid, mark, phase, pieces) {
  const { shape, radius = 0, age = 0 } = mark;
  const [at, colour, opacity] = [grid.centre(mark), pen.colourOf(mark.seat), 0.55 ** age];
  if (shape === "area") {
    traceDisc(pen, grid, mark, radius).fill(colour, 0.11 * opacity);
  } else if (shape === "scan") {
    traceDisc(pen, grid, mark, radius).fill(colour, 0.13 * opacity * phase);
    traceOutline(pen, grid, mark, radius).stroke(colour, 0.065, 0.9 * opacity * phase, [0.2, 0.2]);
  } else if (shape === "blast") {
    const gun = grid.centre(mark.from ?? mark);
    traceDisc(pen, grid, mark, radius).fill(colour, 0.42 * opacity * phase ** 3);
    pen.line(gun, between(gun, at, phase)).stroke(colour, 0.065, 0.85 * opacity);
    for (const turn of [0, 1 / 6]) pen.polygon(3, at, 0.36 * phase ** 3, turn);
    pen.fill(colour, opacity);
  } else if (shape === "ring" && !pieces.some((piece) => grid.distance(piece, mark) === 0)) {
    pen.circle(at, 0.4).stroke(colour, 0.13, opacity);
  } else {
    drawShape(pen, shape, at, 0.9 * pieceRadius(grid), shape === "rock" && mark.seat < 0 ? pen.theme.muted : colour, opacity);
  }
}

/** @param {Pen} pen @param {string} shape @param {Point} at @param {number} radius @param {string} colour */
function drawShape(pen, shape, at, radius, colour, opacity = 1) {
  if (shape === "disc") pen.circle(at, radius).fill(colour, opacity);
  if (shape === "diamond") pen.polygon(4, at, 1.25 * radius).fill(colour, opacity);
  if (shape === "rock") pen.polygon(7, at, radius, (at.x + 2 * at.y) / 17).fill(colour, opacity);
  if (shape === "cross") pen.cross(at, radius / 2).stroke(colour, radius / 4, 0.85 * opacity);
  if (shape === "ring") pen.circle(at, 1.8 * radius).stroke(colour, radius / 4.5, opacity);
  if (shape !== "frame") return;
  pen.square(at, 0.84).fill(colour, 0.25 * opacity);
  pen.square(at, 0.84).stroke(colour, Math.min(0.12, 4 / pen.scale), opacity);
}

/** Its area is in proportion to its chance. @param {Pen} pen @param {Grid} grid @param {import("./types.js").Option} option @param {number | undefined} kind @param {number} seat */
function drawOption(pen, grid, option, kind, seat) {
  const [at, size] = [grid.centre(option), 1.3 * pieceRadius(grid) * Math.sqrt(option.chance)];
  if (kind === 0) pen.circle(at, 0.75 * size).fill(pen.colourOf(seat), grid.hex ? 0.6 : 0.35);
  if (kind === 1) pen.polygon(3, at, 1.3 * size).fill(pen.theme.chalk, 0.85);
  if (kind === 2) pen.square(at, 1.5 * size).stroke(pen.theme.chalk, 0.07, 0.85);
}

/** Places pieces by their ids. Those in one cell are spread out, and those off the board stay in the picture. @param {Grid} grid @param {Scene} scene */
function spotsOf(grid, { pieces }) {
  /** @type {Map<string, Piece[]>} */
  const crowds = new Map();
  for (const piece of pieces) {
    const place = `${piece.x},${piece.y},${piece.shape === "frame"}`;
    crowds.set(place, [...(crowds.get(place) ?? []), piece]);
  }
  return new Map([...crowds.values()].flatMap((crowd) => crowd.map((piece, i) => {
    const [{ x, y }, angle, apart] = [grid.centre(piece), (2 * Math.PI * i) / crowd.length, crowd.length > 1 ? 0.7 * pieceRadius(grid) : 0];
    const spot = inPicture(grid, { x: x + apart * Math.cos(angle), y: y + apart * Math.sin(angle) });
    return [piece.id, { ...spot, size: apart || grid.index(piece) < 0 ? 0.6 : 1 }];
  })));
}

/** @param {Pen} pen @param {Grid} grid @param {Piece} piece @param {Point} at @param {number} size */
function drawPiece(pen, grid, { shape, seat, label, health, load = 0, amount = 0 }, at, size) {
  const [{ paper, chalk }, colour] = [pen.theme, pen.colourOf(seat)];
  const [radius, solid] = [size * (pieceRadius(grid) + 0.12 * Math.sqrt(load)), shape === "disc" || shape === "diamond"];
  if (solid) drawShape(pen, shape, at, radius + 1.5 / pen.scale, paper);
  drawShape(pen, shape, at, radius, colour);
  if (label && shape !== "cross") pen.text(label, at, (grid.hex ? 1.25 : 1) * radius, solid ? paper : chalk);
  else if (load && pen.scale >= 24) pen.text(brief(Math.floor(amount)), at, 0.3, paper);
  else if (load) pen.polygon(4, at, 0.36 * Math.sqrt(load)).fill(paper);
  if (!health) return;
  const [left, right] = [-1.2, 1.2].map((side) => ({ x: at.x + side * radius, y: at.y - 1.8 * radius }));
  pen.line(left, right).stroke(chalk, 0.36 * radius, 0.2);
  pen.line(left, between(left, right, Math.min(health, 1))).stroke(colour, 0.36 * radius);
}
