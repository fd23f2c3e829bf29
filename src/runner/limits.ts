/** Which limit forbids another request. Pure. */
import type { RunSettings } from "../system/settings/run.ts";
import type { Spend } from "./ledger.ts";

const MINUTE_MS = 60_000;

export const dollarsText = (dollars: number): string => `$${dollars.toFixed(2)}`;
export const tokensText = (tokens: number): string => `${tokens.toLocaleString("en")} tokens`;

export function timeText(ms: number): string {
  return ms < 2 * MINUTE_MS ? `${Math.round(ms / 1000)} s` : `${Math.round(ms / MINUTE_MS)} min`;
}

// Sums of prices fall short of a round limit by a rounding error.
const reaches = (spent: number, limit: number): boolean => spent >= limit - 1e-9;

export function planLimit({ dollars, tokens, ms }: Spend, limits: RunSettings): string | undefined {
  const over = (used: string, key: "maxDollars" | "maxTokens" | "maxMinutes"): string =>
    `The plan has used ${used}, and run.${key} is ${limits[key]}. Raise it in .belay/settings.json, then run \`belay run\` again.`;
  if (reaches(dollars, limits.maxDollars)) return over(dollarsText(dollars), "maxDollars");
  if (reaches(tokens, limits.maxTokens)) return over(tokensText(tokens), "maxTokens");
  return reaches(ms, limits.maxMinutes * MINUTE_MS) ? over(timeText(ms), "maxMinutes") : undefined;
}

export function sliceLimit({ dollars, ms }: Spend, { sliceDollars, sliceMinutes }: RunSettings): string | undefined {
  if (reaches(dollars, sliceDollars))
    return `It has cost ${dollarsText(dollars)}, and run.sliceDollars is ${sliceDollars}.`;
  return reaches(ms, sliceMinutes * MINUTE_MS)
    ? `It has taken ${timeText(ms)}, and run.sliceMinutes is ${sliceMinutes}.`
    : undefined;
}

export function msLeft(plan: Spend, slice: Spend, { maxMinutes, sliceMinutes }: RunSettings): number {
  return Math.min(maxMinutes * MINUTE_MS - plan.ms, sliceMinutes * MINUTE_MS - slice.ms);
}
