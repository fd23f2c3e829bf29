import type { Entry } from "./entries.ts";
import { unescapeText } from "./inline.ts";
import { isNoteKey, readHead, readLabel } from "./labels.ts";
import { idKey } from "./normalise.ts";
import type { Criterion } from "./schema.ts";
import { Unreadable } from "./unreadable.ts";

export interface CriterionSource {
  readonly criterion: Criterion;
  readonly head: Entry;
  /** The head and whatever continues it. */
  readonly entries: Entry[];
}

/** `served` holds the ids that slices name: it tells a criterion called `notes` from a note. */
export function readCriteria(entries: readonly Entry[], served: ReadonlySet<string>): CriterionSource[] {
  const sources: CriterionSource[] = [];
  let open: CriterionSource | undefined;
  let note: Entry | undefined;
  for (const entry of entries) {
    const head = entry.kind === "code" ? undefined : readHead(entry.text);
    const inside = (parent?: Entry) =>
      parent !== undefined && (entry.indent > parent.indent || (entry.adjoins && !entry.marker));
    const certain = head && (served.has(idKey(head.id)) || head.numbered) && (head.separated || entry.marker !== "");
    if (head && (certain || (entry.marker && !inside(open?.head ?? note) && !isNoteKey(head.id)))) {
      open = { criterion: { id: head.id, text: unescapeText(head.text) }, head: entry, entries: [entry] };
      sources.push(open);
    } else if (readLabel(entry.text)?.note) {
      [open, note] = [undefined, entry];
    } else if (open && inside(open.head)) {
      open.criterion.text += ` ${entry.kind === "code" ? entry.text : unescapeText(entry.text)}`;
      open.entries.push(entry);
    } else if (entry.marker && !inside(note)) {
      throw new Unreadable(entry.line, "This criterion has no id. Write `- C1: Text`, or start a note with `Note:`.");
    } else if (!entry.marker) {
      open = undefined;
    }
  }
  return sources;
}
