/** The working tree, the index and the stashes as Belay last saw them. Every uncommitted file in it is stored. */

import { join } from "node:path";
import { type Static, Type } from "typebox";
import { logPath } from "../../memory/places.ts";
import { describeFile, type FileContent, identityOf, stampOf, statOf } from "../../proof/snapshot/file-content.ts";
import { filesIn, type Snapshot } from "../../proof/snapshot/snapshot.ts";
import { gitList } from "../../system/git/git.ts";
import type { Project } from "../../system/project.ts";
import { readCache, writeCache } from "../../system/storage/cache-file.ts";
import { planPath, restoreFolder } from "../journal/places.ts";
import { Commit, StartSchema, type Stash, StashSchema } from "./points.ts";
import { saveVersions, type Version, VersionSchema } from "./versions.ts";

const Text = Type.String();
const Texts = Type.Array(Text);

const SightSchema = Type.Object({
  head: Commit,
  branch: Type.Union([Text, Type.Null()]),
  /** A file stays listed after it is committed, so that a commit does not read as an edit. */
  files: Type.Array(
    Type.Object({ path: Text, content: Text, stamp: Text, uncommitted: Type.Boolean(), version: VersionSchema }),
  ),
  /** Nested repositories that differ from what HEAD says of them, each with its own HEAD. */
  repositories: Type.Array(Type.Tuple([Text, Commit])),
  staged: Type.Array(Type.Tuple([Text, Text])),
  partlyStaged: Texts,
  stashes: Type.Array(StashSchema),
  stashStamp: Text,
  /** Each with what `identityOf` says of it. */
  ignored: Type.Array(Type.Tuple([Text, Text])),
  /** A merge or the like is open, so the uncommitted files are git's doing. */
  merging: Type.Boolean(),
});

const LastSeenSchema = Type.Object({
  sight: SightSchema,
  /** The request that the agent's edits belong to. It has an `id` once there is one. */
  start: StartSchema,
  id: Type.Optional(Type.Integer()),
  /** What the agent made. */
  agents: Type.Object({
    ignored: Texts,
    staged: Texts,
    stashes: Texts,
    /** Its edits that no work was open to record. */
    unheld: Texts,
    /** The uncommitted files that it removed or put back, each with the content that it had. */
    wiped: Type.Array(Type.Tuple([Text, Text])),
    calls: Type.Array(Type.Tuple([Type.Number(), Type.Number()])),
  }),
});

export type Sight = Static<typeof SightSchema>;
export type LastSeen = Static<typeof LastSeenSchema>;

function pathOf(project: Project): string {
  return join(restoreFolder(project), "last-seen.json");
}

export function readLastSeen(project: Project): LastSeen | undefined {
  return readCache(pathOf(project), LastSeenSchema);
}

export function writeLastSeen(project: Project, seen: LastSeen): void {
  writeCache(pathOf(project), seen);
}

/** Stores whatever is new since `earlier`. The work's plan and log are included even where git ignores them. */
export async function takeSight(
  project: Project,
  snapshot: Snapshot,
  earlier: Sight | undefined,
  { work, merging }: { work: string | undefined; merging: boolean },
): Promise<Sight> {
  const known = new Map(earlier?.files.map((file) => [file.path, file]));
  const listed = new Map<string, FileContent>(filesIn(snapshot));
  const own = new Set(snapshot.own);
  const paths = new Set([...known.keys(), ...listed.keys(), ...own, ...(work ? [planPath(work), logPath(work)] : [])]);

  const files: Sight["files"] = [];
  const unstored: Sight["files"] = [];
  for (const path of paths) {
    const [before, found] = [known.get(path), listed.get(path)];
    const uncommitted = found !== undefined || own.has(path);
    const rests = !uncommitted && before?.stamp === stampOf(statOf(join(project.root, path)));
    const { content, stamp } = rests
      ? before
      : found && found.kind !== "gone"
        ? found
        : await describeFile(project, path);
    const file = { path, content, stamp, uncommitted, version: before?.version ?? null };
    // The stamp holds the permissions, which the content leaves out.
    if (before?.content !== content || before.stamp.split(":")[2] !== stamp.split(":")[2]) unstored.push(file);
    files.push(file);
  }
  const versions = await saveVersions(
    project,
    unstored.map(({ path }) => join(project.root, path)),
  );
  for (const [at, file] of unstored.entries()) file.version = versions[at] ?? null;

  const stashStamp = snapshot.stashes > 0 ? stampOf(statOf(join(project.commonDir, "logs", "refs", "stash"))) : "";
  const stashes =
    snapshot.stashes === 0
      ? []
      : stashStamp && stashStamp === earlier?.stashStamp
        ? earlier.stashes
        : await listStashes(project);
  const { head, branch } = snapshot;
  const [repositories, staged] = [[...repositoriesIn(snapshot)], [...snapshot.staged]];
  return {
    head,
    branch,
    files,
    repositories,
    staged,
    partlyStaged: [...snapshot.partlyStaged],
    stashes,
    stashStamp,
    ignored: snapshot.ignored.map((entry) => [entry, identityOf(statOf(join(project.root, entry)))]),
    merging,
  };
}

function* repositoriesIn({ dirty }: Snapshot, prefix = ""): Generator<[string, string | null]> {
  for (const [path, file] of dirty) {
    if (file.kind !== "submodule") continue;
    yield [prefix + path, file.snapshot.head];
    yield* repositoriesIn(file.snapshot, `${prefix}${path}/`);
  }
}

/** Newest first, as git numbers them. */
export async function listStashes(project: Project): Promise<Stash[]> {
  const records = await gitList(project.repo, ["stash", "list", "-z", "--no-show-signature", "--format=%H %gs"]);
  return records.map((record) => ({
    commit: record.split(" ", 1)[0] ?? "",
    subject: record.slice(record.indexOf(" ") + 1),
  }));
}

/** The version of a file that a sight does not list. */
export function committedVersion({ head, repositories }: Sight, path: string): Version {
  const [repository, commit] = repositories.findLast(([folder]) => path.startsWith(`${folder}/`)) ?? ["", head];
  return commit === null ? null : { commit, repository };
}
