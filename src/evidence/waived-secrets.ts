/** The secrets that a person has let through on this machine. A waiver outlasts its work, so that the commit can be pushed. */
import { join } from "node:path";
import { Type } from "typebox";
import { appendToJournal, readJournal } from "../system/journal.ts";
import { withLock } from "../system/lock.ts";
import type { Project } from "../system/project.ts";

const EVENTS = { "secret-waived": Type.Object({ key: Type.String() }) };

/** The worktrees of `belay run` share it with the checkout that pushes their commits. */
function folderOf({ hasGit, commonDir, local }: Project): string {
  return join(hasGit ? join(commonDir, "belay") : local, "secrets");
}

export function waiveSecrets(project: Project, secrets: readonly { key: string }[]): Promise<void> {
  const events = secrets.map(({ key }) => ({ type: "secret-waived", key }));
  return withLock(folderOf(project), () => appendToJournal(join(folderOf(project), "waived.jsonl"), events));
}

export function withoutWaived<S extends { key: string }>(project: Project, secrets: readonly S[]): S[] {
  if (secrets.length === 0) return [];
  const waived = new Set(readJournal(join(folderOf(project), "waived.jsonl"), EVENTS).map(({ key }) => key));
  return secrets.filter(({ key }) => !waived.has(key));
}
