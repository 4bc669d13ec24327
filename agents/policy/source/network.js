// A network that salvo has trained. NETWORK has its game, encoding, sizes and temperature.
"use strict";

/** @typedef {{op: string, inputs: number[], cols: number, relu?: number, unit?: number, bits?: number}} Step */
/** @typedef {number[][]} Matrix */

/** @type {{game: string, encoding: string, form: string, shape: number[], wraps: number, scalars: number, units: number, actions: number, memory: number, temperature: number, steps: Step[]}} */
// salvo writes from here
const NETWORK = JSON.parse('{"steps": [], "shape": [0], "scalars": 0}');
const WEIGHTS = "";
// to here

/** @type {<T>(length: number, make: (i: number) => T) => T[]} */
const times = (length, make) => Array.from({ length }, (_, i) => make(i));
/** @type {(numbers: number[]) => number} */
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
/** @type {(flat: number[], cols: number) => Matrix} */
const rowsOf = (flat, cols) => times(flat.length / cols, (row) => flat.slice(row * cols, (row + 1) * cols));
/** @type {(weights: number[], x: Matrix) => number[]} */
const mix = (weights, x) => x[0].map((_, col) => sum(x.map((row, i) => weights[i] * row[col])) / sum(weights));

const LAYERS = (() => {
  const digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  const stream = Array.from(WEIGHTS, (digit) => digits.indexOf(digit));
  const widths = [NETWORK.shape[NETWORK.shape.length - 1], NETWORK.scalars, ...NETWORK.steps.map((step) => step.cols)];
  let at = 0;
  const bit = () => (stream[Math.floor(at / 6)] >> (5 - (at++ % 6))) & 1;
  return NETWORK.steps.map(({ op, inputs, cols, unit = 0, bits = 0 }) =>
    times(op === "dense" ? sum(inputs.map((i) => widths[i])) + 1 : 0, () =>
      times(cols, () => {
        let number = 0;
        while (bit()) number++;
        for (let i = 0; i < bits; i++) number = 2 * number + bit();
        return ((number >> 1) ^ -(number & 1)) * unit;
      })));
})();

/**
 * Weighs the rows: those of units that have a choice, or else those that show anything, or else the first.
 * @param {Matrix} features
 * @param {Matrix} mask
 */
function sharesOf(features, mask) {
  if (NETWORK.form === "cell-actions") return features.map(() => 1);
  const live = mask.map((legal) => Number(sum(legal) > 1));
  let shares = rowsOf(live, NETWORK.form === "cell-units" ? live.length / features.length : 1).map(sum);
  if (!sum(shares) && NETWORK.form === "rows") shares = features.map((row) => Number(row.some(Boolean)));
  return sum(shares) ? shares : shares.map((_, row) => Number(row === 0));
}

/** @type {(step: Step, weights: Matrix, inputs: Matrix[]) => Matrix} */
function dense(step, weights, inputs) {
  return times(Math.max(...inputs.map((x) => x.length)), (row) => {
    const y = weights[weights.length - 1].slice();
    inputs.flatMap((x) => x[row] ?? x[0]).forEach((x, i) => {
      for (let col = 0; x && col < y.length; col++) y[col] += x * weights[i][col];
    });
    return step.relu ? y.map((value) => Math.max(value, 0)) : y;
  });
}

/** @type {(x: Matrix) => Matrix} */
function patches(x) {
  const [height, width] = NETWORK.shape;
  return x.map((_, cell) => times(9, (tap) => {
    const row = Math.floor(cell / width) + Math.floor(tap / 3) - 1, col = (cell % width) + (tap % 3) - 1;
    const inside = NETWORK.wraps || (row >= 0 && row < height && col >= 0 && col < width);
    return inside ? x[((row + height) % height) * width + ((col + width) % width)] : x[0].map(() => 0);
  }).flat());
}

/** @type {(x: Matrix, cols: number, shares: number[]) => Matrix} */
function attention(x, cols, shares) {
  const values = x.map((row) => row.slice(2 * cols));
  return x.map((own) => {
    const scores = x.map((other, i) => (shares[i] ? sum(times(cols, (col) => own[col] * other[cols + col])) / Math.sqrt(cols) : -Infinity));
    const largest = Math.max(...scores);
    return mix(scores.map((score, i) => shares[i] * Math.exp(score - largest)), values);
  });
}

/**
 * Gives each unit's logits, the value and the next memory. The arrays may be flat or nested.
 * @param {{features: ArrayLike<unknown>, scalars?: ArrayLike<unknown>, mask: ArrayLike<unknown>}} observation
 * @param {number[]} memory Leave it out as a game starts.
 */
function forward(observation, memory = []) {
  /** @type {(array?: ArrayLike<unknown>) => number[]} */
  const flat = (array = []) => Array.from(array).flat(2).map(Number);
  const features = flat(observation.features), scalars = flat(observation.scalars), flags = flat(observation.mask);
  if (features.length !== NETWORK.shape.reduce((a, b) => a * b) || scalars.length !== NETWORK.scalars || flags.length !== NETWORK.units * NETWORK.actions) {
    throw new Error(`the observation does not fit this network, which reads the encoding ${NETWORK.encoding} in the sizes of NETWORK`);
  }
  const mask = rowsOf(flags, NETWORK.actions), made = [rowsOf(features, NETWORK.shape[NETWORK.shape.length - 1]), [scalars]];
  const shares = sharesOf(made[0], mask), next = /** @type {number[]} */ ([]);
  NETWORK.steps.forEach((step, i) => {
    const { op, cols } = step, x = made[step.inputs[0]];
    if (op === "dense") made.push(dense(step, LAYERS[i], step.inputs.map((input) => made[input])));
    else if (op === "patches") made.push(patches(x));
    else if (op === "attention") made.push(attention(x, cols, shares));
    else if (op === "flatten") made.push([x.flat()]);
    else if (op !== "memory") made.push([mix(op === "mean" ? shares : x.map(() => 1), x)]);
    else {
      const gates = x[0].map((gate) => gate / (1 + Math.abs(gate)));
      const old = times(cols, (col) => memory[next.length + col] ?? 0);
      made.push([old.map((kept, col) => kept + ((gates[col] + 1) / 2) ** 2 * (gates[cols + col] - kept))]);
      next.push(...made[made.length - 1][0]);
    }
  });
  const head = made[made.length - 1], last = head[0].length - 1, kinds = last / mask.length, slots = mask.length / head.length;
  const logits = mask.map((legal, unit) => legal.map((allowed, action) => {
    const logit = NETWORK.form === "cell-actions"
      ? head[Math.floor(action / kinds)][unit * kinds + (action % kinds)]
      : head[Math.floor(unit / slots)][(unit % slots) * legal.length + action];
    return allowed ? logit / NETWORK.temperature : -1e9;
  }));
  return { logits, value: mix(shares, head)[last], memory: next };
}

/**
 * Draws an action for each unit.
 * @param {Matrix} logits
 */
function sample(logits, random = Math.random) {
  return logits.map((own) => {
    const noisy = own.map((logit) => logit - Math.log(-Math.log(random() || 0.5)));
    return noisy.indexOf(Math.max(...noisy));
  });
}

if (typeof module !== "undefined") module.exports = { NETWORK, forward, sample };
