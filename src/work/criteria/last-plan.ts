/** What the last plan left unproven, which status names for as long as nothing has been committed since. */

import { join } from "node:path";
import { type Static, Type } from "typebox";
import { digest } from "../../system/digest.ts";
import type { Project } from "../../system/project.ts";
import { readCache, writeCache } from "../../system/storage/cache-file.ts";
import { listOf } from "../../system/text/wording.ts";

const CriterionSchema = Type.Object({ id: Type.String(), text: Type.String(), reason: Type.String() });
const LastPlanSchema = Type.Object({
  head: Type.Union([Type.String(), Type.Null()]),
  unproven: Type.Array(CriterionSchema),
});

export type UnprovenCriterion = Static<typeof CriterionSchema>;

const fileOf = ({ local, worktree, prefix }: Project): string =>
  join(local, "results", `plan-${digest([worktree, prefix])}.json`);

export function noteUnproven(project: Project, head: string | null, unproven: readonly UnprovenCriterion[]): void {
  writeCache(fileOf(project), { head, unproven });
}

export function unprovenAt(project: Project, head: string | null): UnprovenCriterion[] {
  const last = readCache(fileOf(project), LastPlanSchema);
  return last?.head === head ? last.unproven : [];
}

/** Empty when all are proven. */
export function describeUnproven(unproven: readonly UnprovenCriterion[]): string {
  const byReason = [...Map.groupBy(unproven, ({ reason }) => reason)];
  const parts = byReason.map(
    ([reason, all]) =>
      `${listOf(
        all.map(({ id }) => id),
        100,
      )} (${reason})`,
  );
  return parts.length > 0 ? `Not proven: ${parts.join("; ")}.` : "";
}
