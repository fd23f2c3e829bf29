/** Which slices can be built side by side. Pure. */

import type { Slice } from "../plan/schema.ts";
import { pathMatcher } from "../system/globs.ts";

/** A pattern's folders up to its first wildcard, and the text after its last. */
function endsOf(pattern: string): { stem: string; tail: string } {
  return { stem: pattern.replace(/[^/]*[*?[{].*/s, ""), tail: /[^*?\]}/]*$/.exec(pattern)?.[0] ?? "" };
}

const isGlob = (pattern: string): boolean => /[*?[{]/.test(pattern);

function mayMeet(a: string, b: string): boolean {
  if (pathMatcher([a])(b) || pathMatcher([b])(a)) return true;
  if (!isGlob(a) && !isGlob(b)) return false;
  if (!isGlob(a)) return mayMeet(b, a);
  const [one, other] = [endsOf(a), endsOf(b)];
  if (!isGlob(b)) {
    const folder = `${b.replace(/\/$/, "")}/`;
    return one.stem.startsWith(folder) || (folder.startsWith(one.stem) && !/\.\w+$/.test(b));
  }
  return (
    (one.stem.startsWith(other.stem) || other.stem.startsWith(one.stem)) &&
    (one.tail.endsWith(other.tail) || other.tail.endsWith(one.tail))
  );
}

/** Errs towards yes, which costs only time. */
export function overlap(a: Slice, b: Slice): boolean {
  const included = ({ files }: Slice): string[] => files.filter((file) => !file.startsWith("!"));
  return included(a).some((one) => included(b).some((other) => mayMeet(one, other)));
}

/**
 * For each unfinished slice, in the order in which one agent would build them, those that must land first: the ones
 * it depends on, and earlier ones that may touch the same files.
 */
export function prerequisites(remaining: readonly Slice[]): Map<Slice, string[]> {
  const before = new Map<Slice, string[]>();
  for (const left = [...remaining]; left.length > 0; ) {
    const free = left.findIndex(({ dependsOn }) => !left.some(({ id }) => dependsOn.includes(id)));
    const [slice] = left.splice(Math.max(free, 0), 1) as [Slice];
    const earlier = [...before.keys()].filter((other) => slice.dependsOn.includes(other.id) || overlap(slice, other));
    before.set(
      slice,
      earlier.map(({ id }) => id),
    );
  }
  return before;
}

/** Each wave needs only the waves before it. */
export function wavesOf(remaining: readonly Slice[]): Slice[][] {
  const depths = new Map<string, number>();
  const waves: Slice[][] = [];
  for (const [slice, earlier] of prerequisites(remaining)) {
    const depth = Math.max(-1, ...earlier.map((id) => depths.get(id) ?? 0)) + 1;
    depths.set(slice.id, depth);
    waves[depth] = [...(waves[depth] ?? []), slice];
  }
  return waves;
}
