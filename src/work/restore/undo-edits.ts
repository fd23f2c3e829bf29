/** Works out what each file would be without some edits, keeping whatever else has been done to it. Nothing is written. */
import { randomUUID } from "node:crypto";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readBlobs } from "../../proof/snapshot/blobs.ts";
import { MAX_FILE_BYTES } from "../../proof/snapshot/file-content.ts";
import { tryGit } from "../../system/git/git.ts";
import type { Project } from "../../system/project.ts";
import type { Edits } from "./points.ts";
import { isSameVersion, ownStore, type SavedVersion, saveCommitted, saveVersions, type Version } from "./versions.ts";

export interface FileStep {
  path: string;
  before: SavedVersion;
  after: SavedVersion;
}

/** A file that is left as it is. */
export interface Clash {
  path: string;
  reason: string;
  /** What it was before the edits. */
  earlier?: SavedVersion;
}

/** `isPristine` is true of a file that is as it was committed when the edits began, so that nobody's later edit is in it. */
export async function undoEdits(
  project: Project,
  edits: Edits["files"],
  isPristine: (path: string) => boolean,
): Promise<{ steps: FileStep[]; clashes: Clash[] }> {
  const histories = [...Map.groupBy(edits, ({ path }) => path)].map(([path, all]) => ({ path, runs: joinRuns(all) }));
  const saved = await resolverFor(
    project,
    histories.flatMap(({ runs }) => runs),
  );
  const present = await saveVersions(
    project,
    histories.map(({ path }) => join(project.root, path)),
  );
  const [steps, clashes]: [FileStep[], Clash[]] = [[], []];
  for (const [at, { path, runs }] of histories.entries()) {
    const now = present[at] ?? null;
    const earlier = saved(path, runs[0]?.before ?? null);
    let wanted: SavedVersion | undefined = now;
    for (const [index, run] of runs.toReversed().entries()) {
      const [before, after] = [saved(path, run.before), saved(path, run.after)];
      const asLeft: boolean = isSameVersion(wanted, after) || (index === 0 && isPristine(path));
      // A commit does not hold permissions, so those stay.
      if (asLeft) wanted = run.before && "commit" in run.before ? withPermissions(before, now) : before;
      else if (!isSameVersion(wanted, before)) wanted = await merge(project, wanted, after, before);
      if (wanted === undefined) break;
    }
    if (wanted === undefined) clashes.push({ path, reason: "it was changed again since, in the same place", earlier });
    else if (isSameVersion(wanted, now)) continue;
    else if ([wanted, now].some((version) => version && "unsaved" in version))
      clashes.push({
        path,
        reason: `a submodule, or a file over ${MAX_FILE_BYTES / 2 ** 20} MB, is in no restore point`,
      });
    else steps.push({ path, before: now, after: wanted });
  }
  return { steps, clashes };
}

/** Edits with nobody else's between them are one. */
function joinRuns(edits: Edits["files"]): Edits["files"] {
  const runs: Edits["files"] = [];
  for (const edit of edits) {
    const last = runs.at(-1);
    if (last && isSameVersion(last.after, edit.before)) last.after = edit.after;
    else runs.push({ ...edit });
  }
  return runs;
}

async function resolverFor(
  project: Project,
  edits: Edits["files"],
): Promise<(path: string, version: Version) => SavedVersion> {
  const wanted = edits.flatMap(({ path, before, after }) =>
    [before, after].flatMap((version) => (version && "commit" in version ? { path, version } : [])),
  );
  const found = new Map<string, Map<string, SavedVersion>>();
  for (const [key, group] of Map.groupBy(wanted, ({ version }) => JSON.stringify(version))) {
    const paths = [...new Set(group.map(({ path }) => path))];
    if (group[0]) found.set(key, await saveCommitted(project, group[0].version, paths));
  }
  return (path, version) =>
    version && "commit" in version ? (found.get(JSON.stringify(version))?.get(path) ?? null) : version;
}

function withPermissions(version: SavedVersion, like: SavedVersion): SavedVersion {
  const keeps =
    version && like && "blob" in version && "blob" in like && (version.mode & 0o100) === (like.mode & 0o100);
  return keeps ? { ...version, mode: like.mode } : version;
}

/** Takes the change from `base` to `theirs` into `ours`. Undefined when they clash, or are not all text. */
async function merge(
  project: Project,
  ours: SavedVersion,
  base: SavedVersion,
  theirs: SavedVersion,
): Promise<SavedVersion | undefined> {
  const sides = [ours, base, theirs].flatMap((version) => (version && "blob" in version ? version : []));
  const [mine, from, to] = sides;
  if (!mine || !from || !to) return undefined;
  const folder = join(project.local, "tmp", `merge-${randomUUID()}`);
  const files = ["ours", "base", "theirs"].map((name) => join(folder, name));
  mkdirSync(folder, { recursive: true });
  try {
    const contents = await readBlobs(
      ownStore(project),
      sides.map(({ blob }) => blob),
    );
    for (const [at, file] of files.entries()) writeFileSync(file, contents[at] ?? "");
    if (!(await tryGit(project.repo, ["merge-file", "--quiet", ...files])).ok) return undefined;
    const [merged] = await saveVersions(project, files.slice(0, 1));
    return merged && "blob" in merged ? { ...merged, mode: mine.mode === from.mode ? to.mode : mine.mode } : undefined;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
