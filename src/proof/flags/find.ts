import type { Flag, FlagInput } from "./flag.ts";

export type { Flag, FlagInput, FlagKind } from "./flag.ts";

export async function findFlags(_input: FlagInput): Promise<Flag[]> {
  return [];
}
