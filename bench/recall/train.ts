/** Fits the ranking's model by gradient descent. The same examples always give the same weights. */
import type { Weights } from "../../src/map/ranking/model.ts";

/** One task: a row of features for each source file on its shortlist. */
export interface Example {
  rows: Float32Array[];
  /** The rows of the files that the commit changed, and what each adds to its recall. */
  wanted: number[];
  worth: number;
}

const UNITS = 16;
const PASSES = 10;
const BATCH = 32;
const RATE = 0.02;
const DECAY = 0.004;
const WIDTH = 1 + UNITS;

export function train(names: readonly string[], examples: readonly Example[]): Weights {
  let seed = 1;
  const random = (): number => {
    seed = (seed * 48271) % 2147483647;
    return seed / 2147483647;
  };
  // Each feature's weights, then the biases, then the outputs: `WIDTH` places each, the first for the linear term.
  const weights = Float64Array.from({ length: (names.length + 2) * WIDTH }, (_, at) =>
    at % WIDTH === 0 ? 0 : (random() - 0.5) / 2,
  );
  const momentum = new Float64Array(weights.length);
  const spread = new Float64Array(weights.length);
  const steps = PASSES * Math.ceil(examples.length / BATCH);
  let step = 0;
  for (let pass = 0; pass < PASSES; pass++) {
    const shuffled = examples.map((example) => ({ example, place: random() })).sort((a, b) => a.place - b.place);
    for (let start = 0; start < shuffled.length; start += BATCH) {
      const slope = weights.map((weight, at) => BATCH * DECAY * weight * (at % WIDTH === 0 ? 0.3 : 1));
      for (const { example } of shuffled.slice(start, start + BATCH)) addSlope(example, weights, slope);
      step++;
      // Adam, at a rate that falls to nothing.
      slope.forEach((value, at) => {
        momentum[at] = 0.9 * get(momentum, at) + 0.1 * value;
        spread[at] = 0.99 * get(spread, at) + 0.01 * value ** 2;
        const move = get(momentum, at) / (1 - 0.9 ** step) / (Math.sqrt(get(spread, at) / (1 - 0.99 ** step)) + 1e-8);
        weights[at] = get(weights, at) - RATE * (1 - step / steps) * move;
      });
    }
  }
  const line = (index: number): number[] =>
    Array.from(weights.subarray(index * WIDTH, (index + 1) * WIDTH), (weight) => Number(weight.toFixed(2)) + 0);
  return {
    inputs: Object.fromEntries(names.map((name, index) => [name, line(index)])),
    biases: line(names.length).slice(1),
    outputs: line(names.length + 1).slice(1),
  };
}

const get = (values: Float64Array | Float32Array, at: number): number => values[at] as number;

/** The loss is the cross-entropy of each wanted file against the unwanted ones, so wanted files do not compete. */
function addSlope({ rows, wanted, worth }: Example, weights: Float64Array, slope: Float64Array): void {
  const biases = weights.length - 2 * WIDTH;
  const outputs = weights.length - WIDTH;
  const sums = rows.map((row) => {
    const sum = weights.slice(biases, outputs);
    for (let feature = 0; feature < row.length; feature++) {
      const value = get(row, feature);
      if (value === 0) continue;
      for (let unit = 0; unit < WIDTH; unit++)
        sum[unit] = get(sum, unit) + value * get(weights, feature * WIDTH + unit);
    }
    return sum;
  });
  const odds = sums.map((sum) =>
    Math.exp(sum.reduce((all, value, unit) => all + Math.max(0, value) * get(weights, outputs + unit))),
  );
  const against = odds.reduce((all, value, index) => (wanted.includes(index) ? all : all + value), 1e-12);
  const pressure = wanted.reduce((all, index) => all + worth / (against + (odds[index] ?? 0)), 0);

  rows.forEach((row, index) => {
    const own = odds[index] ?? 0;
    const error = wanted.includes(index) ? (-worth * against) / (against + own) : own * pressure;
    const errors = (sums[index] as Float64Array).map((value, unit) => {
      if (unit === 0 || value <= 0) return unit === 0 ? error : 0;
      slope[outputs + unit] = get(slope, outputs + unit) + error * value;
      slope[biases + unit] = get(slope, biases + unit) + error * get(weights, outputs + unit);
      return error * get(weights, outputs + unit);
    });
    for (let feature = 0; feature < row.length; feature++) {
      const value = get(row, feature);
      if (value === 0) continue;
      for (let unit = 0, at = feature * WIDTH; unit < WIDTH; unit++, at++) {
        slope[at] = get(slope, at) + value * get(errors, unit);
      }
    }
  });
}
