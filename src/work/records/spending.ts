/** What conversations have spent on a planned work. An unattended run keeps its own ledger, which its limits count. */
import { join } from "node:path";
import { type Static, Type } from "typebox";
import type { Project } from "../../system/project.ts";
import { appendToJournal, readJournal } from "../../system/storage/journal.ts";
import { UsageSchema } from "../../system/usage.ts";

const SpentSchema = Type.Object({
  model: Type.String(),
  role: Type.String(),
  /** Null outside any slice, as while planning. */
  slice: Type.Union([Type.String(), Type.Null()]),
  /** Names the conversation's entry, which a resumed or forked conversation may book again. */
  entry: Type.Optional(Type.String()),
  ...UsageSchema.properties,
});

export type Spent = Static<typeof SpentSchema>;

function pathOf(project: Project, work: string): string {
  return join(project.local, "spending", `${work}.jsonl`);
}

export function recordSpending(project: Project, work: string, spent: readonly Spent[]): void {
  if (spent.length > 0)
    appendToJournal(
      pathOf(project, work),
      spent.map((one) => ({ type: "spent", ...one })),
    );
}

export function readSpending(project: Project, work: string): Spent[] {
  const seen = new Set<string>();
  return readJournal(pathOf(project, work), { spent: SpentSchema }).filter(
    ({ entry }) => entry === undefined || (!seen.has(entry) && seen.add(entry)),
  );
}
