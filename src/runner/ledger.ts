/** What runs have spent on each slice, and what became of its merges. It outlasts the slice's worktree. */

import { join } from "node:path";
import { Type } from "typebox";
import type { Project } from "../system/project.ts";
import { listFolder } from "../system/storage/files.ts";
import { appendToJournal, type EventOf, readJournal } from "../system/storage/journal.ts";
import { tokensIn, totalOf, type Usage, UsageSchema } from "../system/usage.ts";

const Text = Type.String();
const Amount = Type.Number({ minimum: 0 });

const LEDGER_EVENTS = {
  /** One reply, or one compaction or reader. */
  used: Type.Object({ model: Text, ...UsageSchema.properties }),
  worked: Type.Object({ ms: Amount }),
  /** The agent stopped at something that only a person can settle. */
  waited: Type.Object({}),
  /** A person gave the slice its limits afresh. */
  resumed: Type.Object({}),
  /** The changes from `base` to `source` failed when merged. `also` are the checks of the slices that they met. */
  bounced: Type.Object({ base: Text, source: Text, reason: Text, conflicts: Type.Array(Text), also: Type.Array(Text) }),
  /** Written before a branch moves to `commit`, which holds the changes of `source`. */
  delivering: Type.Object({ source: Text, commit: Text }),
  /** It wrote ignored files. Those `saved` are in `folder`, and the others went with its worktree. */
  "ignored-files": Type.Object({ folder: Text, saved: Type.Array(Text), dropped: Type.Array(Text) }),
  /** Its worktrees are gone. */
  cleared: Type.Object({}),
};

export type LedgerEvent = EventOf<typeof LEDGER_EVENTS>;
export type Bounce = Extract<LedgerEvent, { type: "bounced" }>;
export type IgnoredFiles = Extract<LedgerEvent, { type: "ignored-files" }>;

export interface Spend {
  dollars: number;
  tokens: number;
  ms: number;
}

export function runFolder(project: Project, work: string): string {
  return join(project.local, "runs", work);
}

export function spendOf(events: readonly LedgerEvent[]): Spend {
  const spend = { dollars: 0, tokens: 0, ms: 0 };
  for (const event of events) {
    if (event.type === "worked") spend.ms += event.ms;
    if (event.type !== "used") continue;
    spend.dollars += event.dollars;
    spend.tokens += tokensIn(event);
  }
  return spend;
}

/** A file for each slice, which only the process that has claimed the slice adds to. */
export class Ledger {
  readonly #folder: string;
  readonly #events = new Map<string, LedgerEvent[]>();

  constructor(project: Project, work: string) {
    this.#folder = join(runFolder(project, work), "ledger");
    for (const name of listFolder(this.#folder).filter((file) => file.endsWith(".jsonl")))
      this.#events.set(decodeURIComponent(name.slice(0, -6)), readJournal(join(this.#folder, name), LEDGER_EVENTS));
  }

  add(slice: string, event: LedgerEvent): void {
    appendToJournal(join(this.#folder, `${encodeURIComponent(slice)}.jsonl`), [event]);
    this.#events.set(slice, [...this.of(slice), event]);
  }

  of(slice: string): readonly LedgerEvent[] {
    return this.#events.get(slice) ?? [];
  }

  all(): LedgerEvent[] {
    return [...this.#events.values()].flat();
  }

  since(slice: string, ...types: LedgerEvent["type"][]): LedgerEvent[] {
    const events = this.of(slice);
    return events.slice(events.findLastIndex(({ type }) => types.includes(type)) + 1);
  }

  /** Each one begins a new worktree. */
  bounces(slice: string): Bounce[] {
    return this.since(slice, "cleared").filter((event) => event.type === "bounced");
  }

  /** By slice and model. */
  usage(): (Usage & { slice: string; model: string })[] {
    return [...this.#events].flatMap(([slice, events]) => {
      const used = events.filter((event) => event.type === "used");
      return [...Map.groupBy(used, ({ model }) => model)].map(([model, replies]) => ({
        slice,
        model,
        ...totalOf(replies),
      }));
    });
  }
}
