/** GSD-Lite's five files. Belay reads its entries as they are, so they keep their ids and every word. */
import { isDecision } from "../memory/catalogue.ts";
import { timestamp } from "../memory/dates.ts";
import { type Entry, entriesOf } from "../memory/entries.ts";
import { marksOf } from "../memory/marks.ts";
import { DECISIONS_FILE, INBOX_FILE, logPath } from "../memory/places.ts";
import { withoutComments } from "../memory/prose.ts";
import { fencedLines } from "../system/text/fences.ts";
import type { Folder } from "./folder.ts";
import { handoffOf } from "./handoff.ts";
import { itemsOf } from "./outline.ts";
import { type Harvest, harvestOf, keyOf, type OldNote, type Original, type Passage } from "./pieces.ts";
import { documentOf, said } from "./templates.ts";

/** The tool's own blank files, which it replaces at every install. */
export const GSD_SKIPPED = /^gsd-lite\/template$/;

export function fromGsdLite(folder: Folder): Harvest {
  const [work, inbox] = ["WORK.md", "INBOX.md"].map((name) => folder.file(`gsd-lite/${name}`));
  const documents = ["PROJECT.md", "ARCHITECTURE.md", "HISTORY.md"];
  return harvestOf(
    { originals: folder.originals.filter((original) => original !== work && original !== inbox) },
    { passages: documents.flatMap((name) => documentOf(folder.file(`gsd-lite/${name}`), name)) },
    ...[work, inbox].map((original) => (original ? entriesIn(original) : {})),
    { notes: work ? understandingIn(work) : [] },
  );
}

function entriesIn(original: Original): Partial<Harvest> {
  const { path: from, text } = original;
  const groups = marksOf(text).filter(({ level }) => level === 2);
  const groupAt = (offset: number): string => groups.findLast(({ start }) => start < offset)?.text ?? "";
  const seen = new Map<string, number>();
  const passages: Passage[] = [];
  let [rest, taken] = ["", 0];
  for (const entry of entriesOf(original).filter(({ id }) => id)) {
    const { id, start, end } = entry;
    seen.set(id, (seen.get(id) ?? 0) + 1);
    const key = keyOf("entry", from, id, seen.get(id) ?? 0);
    const words = text.slice(start, end).trimEnd();
    if (entry.type !== "INBOX") {
      passages.push({ key, from, id, to: logPath(), title: "Log", text: words });
      if (isDecision(entry))
        passages.push({ key, from, id, to: DECISIONS_FILE, title: "Decisions", text: gist(entry) });
    } else if (!/^.*status:/i.test(words) && /^\W*resolved/i.test(groupAt(start))) {
      // Belay's inbox has no such group, so the heading must say it.
      const resolved = words.replace(/$/m, " - Status: Resolved");
      passages.push({ key, from, id, to: INBOX_FILE, title: "Inbox", text: resolved });
      continue;
    } else passages.push({ key, from, id, to: INBOX_FILE, title: "Inbox", text: words });
    rest += text.slice(taken, start);
    taken = end;
  }
  return { passages, originals: [{ ...original, rest: rest + text.slice(taken) }] };
}

/** A decision without the handoff that ends every entry. */
function gist({ source, start, end }: Entry): string {
  const [words = ""] = source.text.slice(start, end).split(/^[^\w\n]*STATELESS HANDOFF/m, 1);
  const whole = fencedLines(words.split("\n")).at(-1) ? source.text.slice(start, end) : words;
  return whole.trimEnd().replace(/\n\n---$/, "");
}

function understandingIn(work: Original): OldNote[] {
  const entries = entriesOf(work).filter(({ id }) => id);
  const text = withoutComments(work.text);
  const block = (tag: string): string => {
    const [from, to] = [text.search(new RegExp(`^\\s?<${tag}>`, "im")), text.search(new RegExp(`</${tag}>`, "i"))];
    return from < 0 || to < from ? "" : said(text.slice(text.indexOf(">", from) + 1, to));
  };
  return handoffOf({
    tool: "GSD-Lite",
    from: work.path,
    at:
      entries
        .map(({ at }) => at)
        .sort()
        .at(-1) || timestamp(work.modified),
    task: block("active_task").replace(/^\W*task\W*:\W*/i, ""),
    next: block("next_action"),
    blockers: itemsOf(block("blockers")),
    facts: {
      Mode: block("current_mode"),
      State: block("current_state"),
      Vision: block("vision"),
      Decisions: block("decisions"),
      Parked: block("parked_tasks"),
    },
  });
}
