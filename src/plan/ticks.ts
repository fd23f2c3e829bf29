import { requireLayout } from "./layout.ts";
import { idKey } from "./normalise.ts";
import { insertion, type Splice, splice } from "./splice.ts";

/** Ticks exactly these slices. An open slice keeps a mark such as `[~]`. Throws a `Fault` if the text cannot be read. */
export function setTicks(text: string, done: readonly string[]): string {
  const wanted = new Set(done.map(idKey));
  const changes = requireLayout(text).slices.flatMap(({ slice, head, checkbox }): Splice[] => {
    const tick = wanted.has(idKey(slice.id));
    if (tick === (checkbox?.ticked ?? false)) return [];
    if (!checkbox) return [insertion(head.textStart, "[x] ")];
    return [{ start: head.textStart + 1, end: head.textStart + 1 + checkbox.mark.length, text: tick ? "x" : " " }];
  });
  return splice(text, changes);
}
