/** @typedef {import("./types.js").Point} Point */

/** Reads the colours of the theme in force, for a canvas, which knows no CSS variables. */
export function readTheme() {
  const style = getComputedStyle(document.documentElement);
  /** @param {string} name */
  const colour = (name) => style.getPropertyValue(`--${name}`).trim();
  const seats = [0, 1, 2, 3, 4, 5].map((seat) => colour(`seat${seat}`));
  return { paper: colour("paper"), chalk: colour("chalk"), muted: colour("muted"), line: colour("line"), seats, font: getComputedStyle(document.body).fontFamily };
}

/** Turns #rrggbb into a transparent pixel of an ImageData, as one number. @param {string} colour */
export const pixelOf = (colour) => parseInt(colour.slice(5, 7) + colour.slice(3, 5) + colour.slice(1, 3), 16);

/** @param {Point} from @param {Point} to @param {number} phase */
export const between = (from, to, phase) => ({ x: from.x + (to.x - from.x) * phase, y: from.y + (to.y - from.y) * phase });

/** Draws on a canvas in units of the caller's, with the origin in the middle. */
export class Pen {
  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.theme = readTheme();
    /** CSS pixels in a unit. */
    this.scale = 1;
  }

  /** Wipes the canvas, and fits a picture of this size into it. @param {number} width @param {number} height @param {boolean} whole A unit is whole pixels. */
  begin(width, height, whole) {
    const { canvas, context } = this;
    const [across, down] = [canvas.clientWidth, canvas.clientHeight].map((size) => Math.round(size * devicePixelRatio));
    if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
    context.resetTransform();
    context.clearRect(0, 0, across, down);
    const fitting = Math.min(across / width, down / height);
    const scale = whole && fitting > 2 ? Math.floor(fitting) : fitting;
    context.setTransform(scale, 0, 0, scale, across >> 1, down >> 1);
    context.lineJoin = context.lineCap = "round";
    context.beginPath();
    this.scale = scale / devicePixelRatio;
  }

  /** Finds the place of a pointer, in units. @param {MouseEvent} event */
  locate({ offsetX, offsetY }) {
    return { x: (offsetX - this.canvas.clientWidth / 2) / this.scale, y: (offsetY - this.canvas.clientHeight / 2) / this.scale };
  }

  /** @param {Point[]} points */
  line(...points) {
    points.forEach(({ x, y }, i) => (i ? this.context.lineTo(x, y) : this.context.moveTo(x, y)));
    return this;
  }

  /** @param {number} corners @param {Point} at @param {number} radius @param {number} turn A part of a full turn. */
  polygon(corners, at, radius, turn = 0) {
    for (let i = 0; i <= corners; i++) {
      const angle = 2 * Math.PI * (i / corners + turn);
      this.context[i ? "lineTo" : "moveTo"](at.x + radius * Math.sin(angle), at.y - radius * Math.cos(angle));
    }
    return this;
  }

  /** @param {Point} at @param {number} radius */
  circle(at, radius) {
    this.context.moveTo(at.x + radius, at.y);
    this.context.arc(at.x, at.y, radius, 0, 2 * Math.PI);
    return this;
  }

  /** @param {Point} at @param {number} side @param {number} rounding */
  square(at, side, rounding = 0) {
    this.context.roundRect(at.x - side / 2, at.y - side / 2, side, side, rounding);
    return this;
  }

  /** @param {Point} at @param {number} radius */
  cross({ x, y }, radius) {
    return this.line({ x: x - radius, y: y - radius }, { x: x + radius, y: y + radius }).line({ x: x + radius, y: y - radius }, { x: x - radius, y: y + radius });
  }

  /** Fills a square on whole pixels, which is quick and leaves no seams. @param {Point} at @param {number} side @param {string} colour @param {number} opacity */
  block({ x, y }, side, colour, opacity) {
    const [{ context }, pixels] = [this, this.scale * devicePixelRatio];
    const size = Math.min(Math.ceil(side * pixels - 0.01), side < 1 ? Math.max(Math.round(pixels) - 1, 1) : Infinity);
    context.fillStyle = colour;
    context.globalAlpha = opacity;
    context.fillRect(Math.round(x * pixels - size / 2 + 0.01) / pixels, Math.round(y * pixels - size / 2 + 0.01) / pixels, size / pixels, size / pixels);
  }

  /** @param {number} seat Or -1 for none. */
  colourOf(seat) {
    return seat < 0 ? this.theme.chalk : this.theme.seats[seat % 6];
  }

  /** Fills the shapes so far, and begins anew. @param {string} colour */
  fill(colour, opacity = 1) {
    Object.assign(this.context, { fillStyle: colour, globalAlpha: opacity }).fill();
    this.context.beginPath();
  }

  /** Outlines the shapes so far, and begins anew. @param {string} colour @param {number} width @param {number[]} dashes */
  stroke(colour, width, opacity = 1, dashes = []) {
    this.context.setLineDash(dashes);
    Object.assign(this.context, { strokeStyle: colour, lineWidth: width, globalAlpha: opacity }).stroke();
    this.context.beginPath();
  }

  /** Writes nothing that would be too small to read. @param {string} text @param {Point} at @param {number} size @param {string} colour */
  text(text, at, size, colour, opacity = 1) {
    const { context, scale } = this;
    if (size * scale < 7) return;
    context.save();
    context.scale(1 / scale, 1 / scale); // browsers draw tiny fonts badly, however they are magnified
    const font = `600 ${size * scale}px ${this.theme.font}`;
    Object.assign(context, { font, fillStyle: colour, globalAlpha: opacity, textAlign: "center", textBaseline: "middle" });
    context.fillText(text, at.x * scale, (at.y + size / 16) * scale);
    context.restore();
  }
}
