import uPlot from "uplot";
import { brief, clamp, el, grouped, nameTag, refill } from "./dom.js";
import { readTheme } from "./pen.js";

/**
 * @typedef {object} Curve
 * @property {string} label
 * @property {number} colour A seat's.
 * @property {number[]} x Rising.
 * @property {(number | null)[]} y
 * @property {boolean} [dashed]
 * @property {[number[], number[]]} [band] Its lower and upper bounds.
 */

/**
 * @typedef {object} ChartOptions
 * @property {string} xName
 * @property {boolean} [shares] The values lie from 0 to 1.
 * @property {boolean} [fromZero]
 * @property {boolean} [logarithmic] Along x.
 * @property {boolean} [tall]
 * @property {boolean} [legend]
 * @property {(x: number) => void} [pick] Takes the place of a click. Without it, a drag zooms.
 */

const DECADES = Array.from({ length: 14 }, (_, power) => 10 ** power);
const WHOLE_STEPS = DECADES.flatMap((decade) => [decade, 2 * decade, 5 * decade]);

/** Picks as many round numbers for a log scale as there is room for. @type {uPlot.Axis.Splits} */
const roundSplits = (chart, _, low, high) => {
  const perDecade = chart.width / Math.log10(high / low);
  const digits = perDecade > 1200 ? [1, 1.5, 2, 3, 4, 5, 6, 7, 8, 9] : perDecade > 150 ? [1, 2, 5] : [1];
  return [0.001, 0.01, 0.1, ...DECADES].flatMap((decade) => digits.map((digit) => digit * decade)).filter((split) => split >= low && split <= high);
};

/** Lines over one x axis, with their values under the pointer, and below them those at the mark or at the end. */
export class Chart {
  /** @param {ChartOptions} options */
  constructor(options) {
    this.options = options;
    this.plot = el("div", options.tall ? "plot tall" : "plot");
    this.legend = Object.assign(el("div", "legend"), { hidden: options.legend === false });
    this.marker = el("div", "marker");
    this.tip = el("div", "tip");
    this.element = el("div", "", this.plot, this.legend);
    /** @type {Curve[]} */
    this.curves = [];
    /** @type {uPlot | undefined} */
    this.chart = undefined;
    this.marked = Infinity;
    this.zoomed = false;
    // A frame later, as a change of size from within the observer would call it again.
    new ResizeObserver(() => requestAnimationFrame(() => this.plot.isConnected ? this.chart?.setSize(this.size()) : this.chart?.destroy())).observe(this.plot);
  }

  size() {
    return { width: this.plot.clientWidth || 280, height: this.options.tall ? 270 : 150 };
  }

  /** Keeps the zoom, if the curves are the same but for their values. @param {Curve[]} curves */
  draw(curves) {
    const same = curves.length === this.curves.length && curves.every(({ label }, i) => label === this.curves[i].label);
    const data = uPlot.join(curves.map(({ x, y, band }) => [x, y, ...(band ?? [])]));
    this.curves = curves;
    if (same && this.chart) {
      this.chart.setData(data, !this.zoomed);
      if (this.zoomed) this.chart.redraw();
    } else {
      this.chart?.destroy();
      this.chart = new uPlot(this.settings(), data, this.plot);
      this.listen(this.chart);
    }
    this.annotate();
  }

  /** @param {uPlot} chart */
  listen(chart) {
    const { pick } = this.options;
    chart.over.append(this.tip);
    if (!pick) return void chart.over.addEventListener("dblclick", () => (this.zoomed = false));
    chart.over.append(this.marker);
    chart.over.style.cursor = "pointer";
    /** @param {MouseEvent} event */
    const seek = (event) => pick(Math.round(chart.posToVal(event.offsetX, "x")));
    // A finger that comes down may be about to scroll, so only its tap counts.
    chart.over.onpointerdown = chart.over.onpointermove = (event) => void (event.buttons && event.pointerType !== "touch" && seek(event));
    chart.over.onclick = seek;
  }

  /** @param {number} x */
  mark(x) {
    this.marked = x;
    this.annotate();
  }

  annotate() {
    const { chart, marked } = this;
    if (!chart) return;
    if (marked < Infinity) this.marker.style.left = `${Math.min(chart.valToPos(marked, "x"), chart.over.clientWidth)}px`;
    if (!this.legend.hidden) refill(this.legend, ...this.entries(marked, false));
    const { idx, left = 0 } = chart.cursor;
    this.tip.hidden = idx == null;
    if (idx == null) return;
    const [x, width] = [chart.data[0][idx], chart.over.clientWidth];
    refill(this.tip, el("span", "muted", `${this.options.xName} ${Number.isInteger(x) ? grouped(x) : brief(x)}`), ...this.entries(x, true));
    this.tip.style.left = `${clamp(left > width / 2 ? left - 10 - this.tip.offsetWidth : left + 10, -chart.over.offsetLeft, width - this.tip.offsetWidth)}px`;
  }

  /** Gives each curve's name, with its last value up to a place. @param {number} place @param {boolean} inFull */
  entries(place, inFull) {
    /** @param {number} value */
    const written = (value) => (this.options.shares ? value.toFixed(2) : inFull && Math.abs(value) >= 100 ? grouped(Math.round(value)) : brief(value));
    return this.curves.map(({ label, colour, x, y, band }) => {
      const at = x.findLastIndex((own, i) => own <= place && y[i] !== null);
      const bounds = band && at >= 0 && inFull && ` (${written(band[0][at])} to ${written(band[1][at])})`;
      return el("span", "", nameTag(colour, label), at >= 0 && el("b", "", written(y[at] ?? 0)), bounds);
    });
  }

  /** @returns {uPlot.Options} */
  settings() {
    const [theme, { shares, fromZero, logarithmic, pick }] = [readTheme(), this.options];
    /** @type {uPlot.Series[]} */
    const series = [{}];
    /** @type {uPlot.Band[]} */
    const bands = [];
    for (const [i, { colour, band, dashed }] of this.curves.entries()) {
      const stroke = theme.seats[colour % 6];
      series.push({ stroke, width: band ? 2 : 1.5, dash: dashed ? [6, 5] : [], spanGaps: true, points: { size: 5, fill: stroke, show: (u) => u.data[0].length < (band ? 60 : 2) } });
      if (!band) continue;
      // A band over one point has no area, so rings mark its ends.
      series.push(...band.map(() => ({ stroke: "transparent", spanGaps: true, points: { size: 5, stroke, show: () => this.curves[i].x.length === 1 } })));
      bands.push({ series: [series.length - 1, series.length - 2], fill: `${stroke}1c` });
    }
    /** @type {uPlot.Axis} */
    const axis = { stroke: theme.muted, font: `11px ${theme.font}`, ticks: { show: false }, values: (_, splits) => splits.map(brief) };
    /** @type {uPlot.Range.Function} */
    const span = (_, low, high) => (shares ? [0, 1] : uPlot.rangeNum(fromZero ? Math.min(low ?? 0, 0) : (low ?? 0), high ?? 1, 0.1, true));
    return {
      ...this.size(), series, bands, padding: [8, 18, 0, 0], legend: { show: false },
      scales: { x: { time: false, distr: logarithmic ? 3 : 1, range: (_, low, high) => (low === high ? [low / 2, 2 * high || 1] : [low, high]) }, y: { range: span } },
      axes: [{ ...axis, ...(logarithmic ? { splits: roundSplits, filter: (_, splits) => splits } : { incrs: WHOLE_STEPS }), size: 24, gap: 6, grid: { show: false } }, { ...axis, size: 48, space: 26, grid: { stroke: theme.line, width: 1 } }],
      cursor: { y: false, points: { show: false }, drag: { x: !pick } },
      hooks: { setCursor: [() => this.annotate()], draw: [() => this.annotate()], setSelect: [() => void (this.zoomed = true)] },
    };
  }
}
