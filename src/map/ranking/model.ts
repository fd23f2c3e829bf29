/** A linear term and one small hidden layer, over named features. */
import type { Column, Columns } from "./columns.ts";

export interface Weights {
  /** For each feature: its linear weight, then its weight in each hidden unit. */
  inputs: Record<string, number[]>;
  biases: number[];
  outputs: number[];
}

/** For each file, the logarithm of its odds against the others. */
export function judge({ inputs, biases, outputs }: Weights, features: Columns, length: number): Column {
  const width = 1 + biases.length;
  const sums = new Float64Array(length * width);
  for (const [name, weights] of Object.entries(inputs)) {
    const column = features[name];
    if (!column) throw new Error(`The ranking's weights name an unknown feature, ${name}.`);
    for (let row = 0; row < length; row++) {
      const value = column[row] as number;
      if (value === 0) continue;
      for (let unit = 0, at = row * width; unit < width; unit++, at++) {
        sums[at] = (sums[at] as number) + value * (weights[unit] as number);
      }
    }
  }
  return Float64Array.from({ length }, (_, row) =>
    outputs.reduce(
      (sum, output, unit) => sum + output * Math.max(0, (sums[row * width + 1 + unit] ?? 0) + (biases[unit] ?? 0)),
      sums[row * width] ?? 0,
    ),
  );
}
