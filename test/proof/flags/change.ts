import { type Flag, findFlags } from "../../../src/proof/flags/find.ts";

/** A file's text, or `null` for one that exists but cannot be read. */
export type Files = Record<string, string | null | undefined>;

/** Flags for `edits` laid over `before`. An undefined edit deletes the file. */
export function flagsFor(
  before: Files,
  edits: Files,
  commands: string[] = [],
  reads: string[][] = [],
): Promise<Flag[]> {
  const sides = { before, after: { ...before, ...edits } };
  return findFlags({
    changed: Object.keys(edits),
    commands,
    exists: (side, path) => sides[side][path] !== undefined,
    read: async (side, paths) => {
      reads.push([...paths]);
      return new Map(
        paths.flatMap((path) => (typeof sides[side][path] === "string" ? [[path, sides[side][path]]] : [])),
      );
    },
  });
}

export function replaced(text: string, from: string, to: string): string {
  if (!text.includes(from)) throw new Error(`The sample has no ${from}`);
  return text.replace(from, () => to);
}

export const kinds = (flags: Flag[]): string => [...new Set(flags.map(({ kind }) => kind))].join(" ");
