/** What Belay itself writes in a work's log. */

import { entriesOf } from "../../memory/entries.ts";
import { addNote, withdrawNote } from "../../memory/notes.ts";
import { logPath } from "../../memory/places.ts";
import { readMemory } from "../../memory/reading.ts";
import type { Slice } from "../../plan/schema.ts";
import { digest } from "../../system/digest.ts";
import { Fault, unlessFault } from "../../system/fault.ts";
import type { Project } from "../../system/project.ts";
import { redact, redactorFor } from "../../system/secrets/redact.ts";
import { listOf, shorten } from "../../system/text/wording.ts";
import { type ProvingTest, recordLines } from "../criteria/record.ts";
import type { Work } from "../journal/work.ts";

/** The same for each try at finishing a slice, until that finish is undone. */
function keyOf({ id, undos }: Work, slice: string): string {
  return digest([id, slice, undos]).slice(0, 6);
}

export interface SliceFacts {
  summary: string;
  label: string;
  checks: string;
  evidence: string;
  review: string | undefined;
  changed: readonly string[];
  provingTests: readonly ProvingTest[];
}

/** Written before the slice's commit, to be in it. Returns why it could not be, which never stops the commit. */
export async function logSlice(
  project: Project,
  work: Work,
  slice: Slice,
  facts: SliceFacts,
): Promise<string | undefined> {
  const withhold = await redactorFor(project);
  const lines = [
    slice.criteria.length > 0 && `- Criteria: ${slice.criteria.join(", ")}`,
    facts.changed.length > 0 &&
      `- Files: ${listOf(
        facts.changed.map((path) => `\`${path}\``),
        30,
      )}`,
    `- Proof: ${facts.label}${facts.checks && `; ${facts.checks}`}`,
    ...recordLines(facts.provingTests),
    facts.evidence && `- Evidence: ${withhold(facts.evidence)}`,
    facts.review && `- Review: ${withhold(facts.review)}`,
  ];
  const body = `${shorten(withhold(facts.summary.trim()), 4_000)}\n\n${lines.filter(Boolean).join("\n")}`;
  const input = { type: "EXEC", title: shorten(`Finished ${slice.id}: ${withhold(slice.title)}`, 200), body };
  await unlogSlice(project, work, slice.id);
  // A check's command has to read back the same on a machine that has other env files.
  const result = await unlessFault(() =>
    addNote(project, input, { work: work.id, task: slice.id, key: keyOf(work, slice.id), redact }),
  );
  return result instanceof Fault ? `The slice was not logged: ${result.message}` : undefined;
}

/** For a commit that did not land. */
export async function unlogSlice(project: Project, work: Work, slice: string): Promise<void> {
  await unlessFault(() => withdrawNote(project, logPath(work.id), keyOf(work, slice)));
}

export async function logUndo(project: Project, work: Work, slice: string): Promise<void> {
  await unlessFault(() => {
    const path = logPath(work.id);
    const entries = entriesOf({ path, text: readMemory(project, path) ?? "" });
    const finish = entries.findLast(
      ({ type, task, title, closed }) => type === "EXEC" && task === slice && title.startsWith("Finished") && !closed,
    );
    const input = {
      type: "EXEC",
      title: `Took back ${slice}`,
      body: "The edits were kept, and the slice is open again.",
    };
    return addNote(project, { ...input, supersedes: finish ? [finish.id] : [] }, { work: work.id, task: slice });
  });
}
