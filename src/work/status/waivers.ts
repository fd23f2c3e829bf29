/** The waivers that a work goes by. */

import { statSync } from "node:fs";
import { join } from "node:path";
import type { Order } from "../../evidence/engine.ts";
import type { Slice } from "../../plan/schema.ts";
import type { RememberedWaiver } from "../../proof/checks/due.ts";
import type { Flag, FlagKind } from "../../proof/flags/flag.ts";
import type { LastingWaiver } from "../../proof/trust.ts";
import type { Waiver } from "../../proof/waiver.ts";
import { includesWaiver } from "../../proof/waiver.ts";
import { Fault } from "../../system/fault.ts";
import { pathMatcher } from "../../system/globs.ts";
import { isSliceWorktree, type Project } from "../../system/project.ts";
import { journalIds, journalPath, readWork } from "../journal/store.ts";
import type { Work } from "../journal/work.ts";

/** The remembered waivers, each marked if some other work than this one has gone on since it was given. */
export function waiversFor(
  project: Project,
  waivers: readonly LastingWaiver[],
  work: Work | undefined,
): RememberedWaiver[] {
  // A slice of a run has a copy of the waivers, and no journal but its own.
  const home = isSliceWorktree(project) ? { ...project, local: join(project.commonDir, "belay") } : project;
  const servedOtherWork = (since: string): boolean =>
    (["open", "closed"] as const).some((kind) =>
      journalIds(home, kind).some((id) => {
        const written = statSync(journalPath(home, id, kind), { throwIfNoEntry: false })?.mtimeMs ?? 0;
        // A file's time is coarse, and only spares reading the old journals.
        if (id === work?.id || written < Date.parse(since) - 2_000) return false;
        try {
          const other = readWork(home, id, kind);
          return other?.prefix === project.prefix && other.updatedAt >= since;
        } catch (cause) {
          if (cause instanceof Fault) return true;
          throw cause;
        }
      }),
    );
  return waivers.map((waiver) => ({ ...waiver, servedOtherWork: !!waiver.failure && servedOtherWork(waiver.at) }));
}

/** For the open slice or small change. */
export function isWaived(work: Work | undefined, of: string, key: string): boolean {
  return includesWaiver(work?.step.waivers ?? [], of, key);
}

export function isCheckedByHand({ work, content }: { work: Work | undefined; content: { tree: string } }): boolean {
  return isWaived(work, "no-checks", content.tree);
}

/** A flag is waived for one change, or by a plan that a person accepted and that names its file. */
export function isCleared(flag: Omit<Flag, "detail">, work: Work | undefined, slice: Slice | undefined): boolean {
  if (!work || isWaived(work, "flags", flag.key)) return true;
  if (!slice) return false;
  if (flag.kind === "test-edited")
    return pathMatcher(slice.files)(flag.path) && pathMatcher(filesAccepted(work, slice))(flag.path);
  return work.acceptedByPerson?.slices.some(({ files }) => flag.path !== "." && files.includes(flag.path)) ?? false;
}

/** Any other finding is waived for good, so that its commit can be pushed. */
export function waivedFindings(lasting: readonly Waiver[], work?: Work, slice?: Slice): Order["isWaived"] {
  return ({ id, advice }, { key, path }) =>
    advice
      ? includesWaiver(lasting, id, key)
      : isCleared({ kind: id as FlagKind, path: path ?? ".", key }, work, slice);
}

function filesAccepted({ acceptedByPerson }: Work, { id }: Slice): readonly string[] {
  return acceptedByPerson?.slices.find((slice) => slice.id === id)?.files ?? [];
}

/** Whether policy has added no file to the slice since a person accepted it. */
export function isAcceptedByPerson(work: Work, slice: Slice): boolean {
  return !!work.acceptedByPerson && slice.files.every((file) => filesAccepted(work, slice).includes(file));
}
