/** What models were paid for. */
import { type Static, Type } from "typebox";

const Amount = Type.Number({ minimum: 0 });

export const UsageSchema = Type.Object({
  input: Amount,
  output: Amount,
  cacheRead: Amount,
  cacheWrite: Amount,
  dollars: Amount,
});

export type Usage = Static<typeof UsageSchema>;

export function totalOf(all: readonly Usage[]): Usage {
  const sum = (key: keyof Usage): number => all.reduce((total, usage) => total + usage[key], 0);
  return {
    input: sum("input"),
    output: sum("output"),
    cacheRead: sum("cacheRead"),
    cacheWrite: sum("cacheWrite"),
    dollars: sum("dollars"),
  };
}

export function tokensIn({ input, output, cacheRead, cacheWrite }: Usage): number {
  return input + output + cacheRead + cacheWrite;
}
