/** What a rewind does to the work's state. A journal only grows, so its first lines are its state at an earlier time. */
import { mkdirSync, rmSync, statSync } from "node:fs";
import { dirname } from "node:path";
import type { Project } from "../../system/project.ts";
import { writeWhole } from "../../system/storage/whole-writes.ts";
import { journalIds, journalLines, journalPath, readWork } from "../journal/store.ts";
import type { SavedJournal, Start } from "./points.ts";

type Found = SavedJournal & { openedAt: string };

/** Those of this branch that are open, or were closed since then. */
export function journalsSince(project: Project, branches: readonly (string | null)[], since: string): Found[] {
  return (["open", "closed"] as const).flatMap((kind) =>
    journalIds(project, kind).flatMap((id) => {
      const isOld = kind === "closed" && statSync(journalPath(project, id, kind)).mtimeMs < Date.parse(since) - 2_000;
      const work = isOld ? undefined : readWork(project, id, kind);
      const isHere =
        work?.worktree === project.worktree && work.prefix === project.prefix && branches.includes(work.branch);
      if (!isHere || (kind === "closed" && work.updatedAt < since)) return [];
      return { id, kind, text: journalLines(project, id, kind).join(""), openedAt: work.openedAt };
    }),
  );
}

/** A work is renamed when it gets a plan, so it is known by the time it was opened. */
export function journalAt({ work }: Start, journals: readonly Found[]): SavedJournal[] {
  const found = journals.find(({ openedAt }) => openedAt === work?.openedAt);
  const text = found?.text
    .split(/(?<=\n)/)
    .slice(0, work?.lines)
    .join("");
  return work && text ? [{ id: work.id, kind: "open", text }] : [];
}

export function replaceJournalsLocked(
  project: Project,
  old: readonly SavedJournal[],
  wanted: readonly SavedJournal[],
): void {
  const paths = wanted.map(({ id, kind, text }) => {
    const path = journalPath(project, id, kind);
    mkdirSync(dirname(path), { recursive: true });
    writeWhole(path, text);
    return path;
  });
  for (const path of old.map(({ id, kind }) => journalPath(project, id, kind)))
    if (!paths.includes(path)) rmSync(path, { force: true });
}
