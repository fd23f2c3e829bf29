import type { Claim } from "../proof/prover.ts";
import { diffTrees } from "../proof/snapshot/trees.ts";
import { lazily } from "../system/lazily.ts";
import type { Project } from "../system/project.ts";
import type { Settings } from "../system/settings/schema.ts";
import { codeAmong } from "./change.ts";
import { modeOf } from "./engine.ts";

/** What the checks are watched for, on whichever content they come to run on. With `coverage` off, they are not. */
export function watchSince(
  project: Project,
  settings: Settings["evidence"],
  from: string,
  { since = Date.now(), ignored = [] }: { since?: number; ignored?: readonly string[] } = {},
): Claim["watch"] {
  return async (to) => {
    const files = await diffTrees(project, from, to);
    if (modeOf("coverage", settings) === "off" || codeAmong(files).length === 0) return undefined;
    const { changedCode, pointsOf } = await lazily(() => import("./code/changed-code.ts"));
    return { files: pointsOf(await changedCode({ project, from, to, files })), since, ignored };
  };
}
