import { digest } from "../../system/digest.ts";

export type FlagKind = "checks-changed" | "test-removed" | "test-edited";

export interface Flag {
  kind: FlagKind;
  path: string;
  /** One short line for a person. */
  detail: string;
  /** Names exactly the offending change: it survives unrelated edits to the file, and moves with a further offence. */
  key: string;
  /** The tests that it is about, where those are known. */
  titles?: readonly string[];
}

export type Side = "before" | "after";

export interface FlagInput {
  changed: readonly string[];
  /** The project's check commands, run in the project root. */
  commands: readonly string[];
  /** Costs one git process a call. Absent, binary and very large files are missing from the result. */
  read(side: Side, paths: readonly string[]): Promise<Map<string, string>>;
  /** Answers for changed paths only. */
  exists(side: Side, path: string): boolean;
}

export function raise(kind: FlagKind, path: string, detail: string, change: unknown): Flag {
  return { kind, path, detail, key: digest([kind, path, change]) };
}

export function describeFlag({ kind, path, detail }: Omit<Flag, "key">): string {
  return `${kind} in ${path}: ${detail}`;
}
