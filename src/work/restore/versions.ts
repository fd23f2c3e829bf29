/** A file as it was at some moment, byte for byte. Git's filters and line endings are left out of it. */
import { randomUUID } from "node:crypto";
import { mkdirSync, readlinkSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type Static, Type } from "typebox";
import { hashFiles } from "../../proof/snapshot/blobs.ts";
import { MAX_FILE_BYTES, stampOf, statOf } from "../../proof/snapshot/file-content.ts";
import { privateStore, withIndex } from "../../proof/snapshot/trees.ts";
import { Fault, unlessFault } from "../../system/fault.ts";
import { git, gitList, type Repo } from "../../system/git/git.ts";
import { findProject, type Project, toProjectPath, toRepoPath } from "../../system/project.ts";

export const ObjectId = Type.String({ pattern: "^[0-9a-f]{40,64}$" });

export const VersionSchema = Type.Union([
  /** There is no such file. */
  Type.Null(),
  /** `blob` is in the private store, and `mode` holds the permissions. */
  Type.Object({ blob: ObjectId, mode: Type.Integer(), size: Type.Integer() }),
  Type.Object({ link: Type.String() }),
  /** As that commit has it, in the nested repository at this path or, when that is empty, in the project's. */
  Type.Object({ commit: ObjectId, repository: Type.String() }),
  /** Too large to keep, or a whole repository. The text only tells one such version from another. */
  Type.Object({ unsaved: Type.String() }),
]);

export type Version = Static<typeof VersionSchema>;
export type SavedVersion = Exclude<Version, { commit: string }>;

export function isSameVersion(a: Version, b: Version): boolean {
  const key = (version: Version): string =>
    JSON.stringify(version && "blob" in version ? [version.blob, version.mode & 0o100] : version);
  return key(a) === key(b);
}

/** The private store with nothing borrowed, so that what goes in does not depend on what `git gc` keeps. */
export function ownStore(project: Project): Repo {
  const { top, env } = privateStore(project);
  return { top, env: { ...env, GIT_ALTERNATE_OBJECT_DIRECTORIES: "" } };
}

/** Stores what is at these absolute paths now. */
export async function saveVersions(project: Project, paths: readonly string[], tries = 3): Promise<SavedVersion[]> {
  const stats = paths.map(statOf);
  const plain = paths.filter((_, at) => stats[at]?.isFile() && stats[at].size <= MAX_FILE_BYTES);
  const ids = await unlessFault(() => hashFiles(ownStore(project), plain, ["-w", "--no-filters"]));
  if (ids instanceof Fault) {
    // A temporary file may go between the listing and the reading.
    if (tries > 1) return saveVersions(project, paths, tries - 1);
    throw ids;
  }
  const blobs = new Map(plain.map((path, at) => [path, ids[at]]));
  return paths.map((path, at) => {
    const [stat, blob] = [stats[at], blobs.get(path)];
    if (stat && blob) return { blob, mode: Number(stat.mode & 0o777n), size: Number(stat.size) };
    if (stat?.isSymbolicLink()) return { link: readlinkSync(path) };
    return stat?.isFile() ? { unsaved: stampOf(stat) } : null;
  });
}

/** Stores these files as git would check them out of a commit. A path may lead into a submodule. */
export async function saveCommitted(
  project: Project,
  { commit, repository }: Extract<Version, { commit: string }>,
  paths: readonly string[],
): Promise<Map<string, SavedVersion>> {
  const found = repository ? await unlessFault(() => nestedAt(project, repository)) : project;
  const read =
    found instanceof Fault ? found : await unlessFault(() => checkOut(project, found, commit, repository, paths));
  return read instanceof Fault ? new Map(paths.map((path) => [path, { unsaved: commit }])) : read;
}

async function nestedAt(project: Project, path: string): Promise<Project> {
  const top = join(project.root, path);
  if (!statOf(join(top, ".git"))) throw new Fault(`${path} is no longer a repository.`);
  return { ...(await findProject(top)), local: project.local };
}

function checkOut(
  project: Project,
  owner: Project,
  commit: string,
  repository: string,
  paths: readonly string[],
): Promise<Map<string, SavedVersion>> {
  const nameOf = (path: string): string => (repository ? path.slice(repository.length + 1) : toRepoPath(project, path));
  return withIndex(owner, owner.repo, commit, async (repo) => {
    const records = await gitList(repo, ["ls-files", "-z", "--stage"]);
    const entries = new Map(records.map((record) => [record.slice(record.indexOf("\t") + 1), record.split(" ", 2)]));
    const versions = new Map<string, SavedVersion>(paths.map((path) => [path, null]));

    for (const [name, [mode, id = ""]] of entries) {
      if (mode !== "160000") continue;
      const inside = paths.filter((path) => nameOf(path).startsWith(`${name}/`));
      const [first] = inside;
      const inner = first?.slice(0, first.length - nameOf(first).length + name.length);
      if (inner === undefined) continue;
      for (const pair of await saveCommitted(project, { commit: id, repository: inner }, inside)) versions.set(...pair);
    }
    const held = paths.filter((path) => entries.has(nameOf(path)));
    const folder = join(project.local, "tmp", `files-${randomUUID()}`);
    mkdirSync(folder, { recursive: true });
    try {
      const input = held.map((path) => `${nameOf(path)}\0`).join("");
      await git(repo, ["checkout-index", "-z", "--stdin", `--prefix=${folder.replaceAll("\\", "/")}/`], { input });
      const saved = await saveVersions(
        project,
        held.map((path) => join(folder, nameOf(path))),
      );
      for (const [at, path] of held.entries())
        versions.set(path, saved[at] ?? { unsaved: entries.get(nameOf(path))?.[1] ?? "" });
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
    return versions;
  });
}

/** Copies objects between the repository and the private store. A `^commit` leaves out what that commit holds. */
export async function copyObjects(
  project: Project,
  to: "private" | "repository",
  revisions: readonly string[],
): Promise<void> {
  if (revisions.every((revision) => revision.startsWith("^"))) return;
  const packs = join(to === "private" ? project.local : project.commonDir, "objects", "pack");
  mkdirSync(packs, { recursive: true });
  const input = `${revisions.join("\n")}\n`;
  await git(privateStore(project), ["pack-objects", "--quiet", "--revs", join(packs, "pack")], { input });
}

/** The files that differ between two commits, Belay's own among them. */
export async function filesBetween(project: Project, from: string | null, to: string | null): Promise<string[]> {
  if (from === to) return [];
  const args = from && to ? ["diff-tree", "--no-renames", from, to] : ["ls-tree", from ?? to ?? ""];
  const [command = "", ...rest] = args;
  return (await gitList(project.repo, [command, "-r", "-z", "--name-only", ...rest])).map((name) =>
    toProjectPath(project, name),
  );
}
