// The geometry of a scene's grid, as in Go's package scene. In a picture, the centres of neighbouring cells are 1 apart.

/** @typedef {import("./types.js").Point} Point */

const HEX_ROW = Math.sqrt(3) / 2;

export class Grid {
  /** @param {import("./types.js").GridSize} size */
  constructor({ width, height, radius, hex = false, wraps = false }) {
    this.width = width;
    this.height = height;
    this.radius = radius;
    this.hex = hex;
    this.wraps = wraps;
  }

  /** The size of the picture, with room for health bars and for pieces that have left the board. */
  get extent() {
    const { width, height } = this;
    if (this.hex) return [width + (this.radius ? 0 : (height - 1) / 2) + 0.6, height * HEX_ROW + 1.7];
    return this.wraps ? [width, height] : [width + 0.6, height + 0.6];
  }

  /** @param {number} index */
  cell(index) {
    return { x: (index % this.width) - this.radius, y: Math.floor(index / this.width) - this.radius };
  }

  /** It is -1 off the board. @param {Point} cell */
  index(cell) {
    const [x, y] = [cell.x + this.radius, cell.y + this.radius];
    const inside = x >= 0 && x < this.width && y >= 0 && y < this.height && (!this.radius || this.distance(cell, { x: 0, y: 0 }) <= this.radius);
    return inside ? y * this.width + x : -1;
  }

  /** @param {Point} a @param {Point} b */
  distance(a, b) {
    const [x, y] = [a.x - b.x, a.y - b.y];
    return this.hex ? Math.max(Math.abs(x), Math.abs(y), Math.abs(x + y)) : Math.abs(x) + Math.abs(y);
  }

  /** Lists the cells of the board within a radius of one. @param {Point} around @param {number} radius */
  within(around, radius) {
    const cells = [];
    for (let y = Math.max(around.y - radius, -this.radius); y <= Math.min(around.y + radius, this.height); y++) {
      for (let x = Math.max(around.x - radius, -this.radius); x <= Math.min(around.x + radius, this.width); x++) {
        if (this.index({ x, y }) >= 0 && this.distance({ x, y }, around) <= radius) cells.push({ x, y });
      }
    }
    return cells;
  }

  /** Finds a cell's centre in the picture. @param {Point} cell */
  centre(cell) {
    const [x, y] = [cell.x + this.radius - (this.width - 1) / 2, cell.y + this.radius - (this.height - 1) / 2];
    return this.hex ? { x: x + y / 2, y: y * HEX_ROW } : { x, y };
  }

  /** Finds the cell at a place in the picture, which may be off the board. @param {Point} at */
  find(at) {
    const y = this.hex ? at.y / HEX_ROW : at.y;
    const x = this.hex ? at.x - y / 2 : at.x;
    const near = { x: Math.round(x + (this.width - 1) / 2) - this.radius, y: Math.round(y + (this.height - 1) / 2) - this.radius };
    /** @param {Point} cell */
    const gap = (cell) => Math.hypot(this.centre(cell).x - at.x, this.centre(cell).y - at.y);
    const [cell] = [[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1]].map(([dx, dy]) => ({ x: near.x + dx, y: near.y + dy })).sort((a, b) => gap(a) - gap(b));
    return cell;
  }
}
