// Axial hexagons with their points up, and 1 from a centre to a corner.

/** @typedef {import("./types.js").Point} Point */

/** @param {Point} cell */
export const hexCentre = ({ x, y }) => ({ x: Math.sqrt(3) * (x + y / 2), y: 1.5 * y });

/** @param {Point} a @param {Point} b */
export function hexDistance(a, b = { x: 0, y: 0 }) {
  const [x, y] = [a.x - b.x, a.y - b.y];
  return Math.max(Math.abs(x), Math.abs(y), Math.abs(x + y));
}

/** Lists the cells of a field that lie within a radius of one. @param {Point} around @param {number} radius @param {number} field */
export function hexDisc(around, radius, field) {
  const cells = [];
  for (let x = Math.max(around.x - radius, -field); x <= Math.min(around.x + radius, field); x++) {
    for (let y = Math.max(around.y - radius, -field); y <= Math.min(around.y + radius, field); y++) {
      if (hexDistance({ x, y }, around) <= radius && hexDistance({ x, y }) <= field) cells.push({ x, y });
    }
  }
  return cells;
}

/** Finds the cell at a place. @param {Point} at */
export function hexAt(at) {
  const near = { x: Math.round(at.x / Math.sqrt(3) - at.y / 3), y: Math.round(at.y / 1.5) };
  /** @param {Point} cell */
  const gap = (cell) => Math.hypot(hexCentre(cell).x - at.x, hexCentre(cell).y - at.y);
  return hexDisc(near, 1, Infinity).reduce((best, cell) => (gap(cell) < gap(best) ? cell : best));
}
