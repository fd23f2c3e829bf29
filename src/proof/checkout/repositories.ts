/** The repositories that a tree is made of, and the checkout's own stand-ins for them, which only borrow objects. */
import { appendFileSync, copyFileSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { git, gitList, type Repo, tryGit } from "../../system/git/git.ts";
import type { Project } from "../../system/project.ts";
import { listFolder } from "../../system/storage/files.ts";
import { privateStore } from "../snapshot/trees.ts";
import { remove } from "./remove.ts";

/** The project's repository, a submodule or a nested repository. */
export interface Repository {
  /** From the top: empty, or ending in a slash. */
  path: string;
  /** The user's git folders. */
  gitDir: string;
  commonDir: string;
  /** Folders of objects, Belay's private one first. */
  stores: string[];
  /** A tree or a commit. */
  revision: string;
  entries: Entry[];
}

export interface Entry {
  mode: string;
  id: string;
  /** From the top of its own repository. */
  path: string;
}

export interface Layout {
  /** The project's first, and each before those inside it. */
  repositories: Repository[];
  /** Submodules that the user has, or that the tree adds, but whose commit is not on this machine. */
  missing: string[];
}

export const GITLINK = "160000";

/** The user's repository with Belay's objects, set to work on another folder. It writes only to the private store. */
export function reading({ gitDir, stores }: Pick<Repository, "gitDir" | "stores">, top: string): Repo {
  const [own = "", ...borrowed] = stores;
  const alternates = borrowed.map((path) => (path.includes(delimiter) ? JSON.stringify(path) : path)).join(delimiter);
  const env = { GIT_OBJECT_DIRECTORY: own, GIT_ALTERNATE_OBJECT_DIRECTORIES: alternates };
  return { top, env: { ...env, GIT_DIR: gitDir, GIT_WORK_TREE: top } };
}

export async function readLayout(project: Project, tree: string): Promise<Layout> {
  const layout: Layout = { repositories: [], missing: [] };
  const own = privateStore(project).env.GIT_OBJECT_DIRECTORY as string;
  const add = async (path: string, folders: GitFolders, revision: string): Promise<void> => {
    const stores = [own, join(folders.commonDir, "objects")];
    const repo = reading({ ...folders, stores }, project.repo.top);
    const entries = (await gitList(repo, ["ls-tree", "-r", "-z", "--full-tree", revision])).map((record): Entry => {
      const tab = record.indexOf("\t");
      const [mode = "", , id = ""] = record.slice(0, tab).split(" ");
      return { mode, id, path: record.slice(tab + 1) };
    });
    const parent = { path, ...folders, stores, revision, entries };
    layout.repositories.push(parent);
    for (const link of entries.filter(({ mode }) => mode === GITLINK)) {
      const inner = await findNested(project, parent, link.path);
      const holder = inner && reading({ ...inner, stores: [own, join(inner.commonDir, "objects")] }, project.repo.top);
      if (inner && holder && (await tryGit(holder, ["cat-file", "-e", `${link.id}^{tree}`])).ok)
        await add(`${path}${link.path}/`, inner, link.id);
      else if (!(await isLeftOut(project, parent, link.path))) layout.missing.push(path + link.path);
    }
  };
  const id = await git(privateStore(project), ["rev-parse", "--verify", "--end-of-options", `${tree}^{tree}`]);
  await add("", { gitDir: project.gitDir, commonDir: project.commonDir }, id);
  return layout;
}

type GitFolders = Pick<Repository, "gitDir" | "commonDir">;

/** In the user's checkout, or where git keeps a submodule whose folder has been removed. */
async function findNested(project: Project, parent: Repository, path: string): Promise<GitFolders | undefined> {
  const { top } = project.repo;
  const candidates = [join(top, parent.path, path, ".git")];
  if (!existsSync(candidates[0] as string)) {
    const args = ["config", "-z", `--blob=${parent.revision}:.gitmodules`, "--get-regexp", "^submodule\\..*\\.path$"];
    const records = (await tryGit(reading(parent, top), args)).stdout.toString().split("\0");
    const name = records.find((one) => one.endsWith(`.path\n${path}`))?.slice(10, -`.path\n${path}`.length);
    if (name && !name.split(/[\\/]/).includes(".."))
      candidates.push(join(parent.gitDir, "modules", name), join(parent.commonDir, "modules", name));
  }
  const found = candidates.find((candidate) => existsSync(candidate));
  if (!found) return undefined;
  const args = ["rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir"];
  const { ok, stdout } = await tryGit({ top, env: { GIT_DIR: found, GIT_WORK_TREE: top } }, args);
  const [gitDir = "", commonDir = ""] = stdout.toString().split("\n");
  return ok ? { gitDir, commonDir } : undefined;
}

/** The user's checks run without it too: it was never initialised, or lies outside their sparse checkout. */
async function isLeftOut({ repo }: Project, parent: Repository, path: string): Promise<boolean> {
  const folder = join(repo.top, parent.path, path);
  if (existsSync(folder)) return listFolder(folder).length === 0;
  const { stdout } = await tryGit(reading(parent, repo.top), ["ls-files", "-t", "--", `:(literal)${path}`]);
  return stdout.toString().startsWith("S ");
}

/** Settings that decide whether a file counts as changed. */
const CONTENT_SETTINGS =
  "^(core\\.(autocrlf|eol|filemode|symlinks|excludesfile|attributesfile)|filter\\..*\\.(clean|smudge|process))$";
/** The same content then always makes the same commit. */
const NOBODY = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "Belay"],
    [`GIT_${role}_EMAIL`, "belay@localhost"],
    [`GIT_${role}_DATE`, "2000-01-01T00:00:00Z"],
  ]),
);

export function repositoryAt(top: string): Repo {
  return { top, env: { GIT_DIR: join(top, ".git"), GIT_WORK_TREE: top } };
}

/**
 * A new repository with the original's branches and tags, and no remote and no hooks. With no `head` given, it is at a
 * commit of the revision on top of the original's HEAD.
 */
export async function createRepository(
  original: Repository,
  top: string,
  head: string | null | undefined,
): Promise<void> {
  const repo = repositoryAt(top);
  const gitDir = join(top, ".git");
  const theirs = reading(original, top);
  remove(gitDir);
  const refs = ["for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags", "refs/remotes"];
  const [[format, parent], packed, settings] = await Promise.all([
    tryGit(theirs, ["rev-parse", "--show-object-format", "--verify", "--quiet", "HEAD"]).then(({ stdout }) =>
      stdout.toString().split("\n"),
    ),
    git(theirs, refs),
    tryGit(theirs, ["config", "--local", "--includes", "-z", "--get-regexp", CONTENT_SETTINGS]),
  ]);
  await git(repo, ["init", "--quiet", "--template=", `--object-format=${format}`], {
    env: { GIT_DEFAULT_REF_FORMAT: "files" },
  });
  if (packed) writeFileSync(join(gitDir, "packed-refs"), `${packed}\n`);
  writeFileSync(join(gitDir, "objects", "info", "alternates"), original.stores.map((path) => `${path}\n`).join(""));
  const records = [...settings.stdout.toString().split("\0").filter(Boolean), "submodule.active\n."];
  appendFileSync(join(gitDir, "config"), records.map(asConfig).join(""));
  for (const name of ["shallow", join("info", "exclude"), join("info", "attributes")]) {
    mkdirSync(dirname(join(gitDir, name)), { recursive: true });
    if (existsSync(join(original.commonDir, name))) copyFileSync(join(original.commonDir, name), join(gitDir, name));
  }
  if (head === null) return void (await git(repo, ["symbolic-ref", "HEAD", "refs/heads/belay-unborn"]));
  const commit = [
    "commit-tree",
    "--no-gpg-sign",
    ...(parent ? ["-p", parent] : []),
    "-m",
    "Content under test",
    `${original.revision}^{tree}`,
  ];
  const id = head ?? (await git(repo, commit, { env: NOBODY }));
  await git(repo, ["-c", `core.hooksPath=${join(gitDir, "hooks")}`, "update-ref", "--no-deref", "HEAD", id]);
}

function asConfig(record: string): string {
  const [, section, name, key, value = "true"] = /^([^.]+)\.(?:([^\n]*)\.)?([^.\n]+)(?:\n(.*))?$/s.exec(record) ?? [];
  return `[${section}${name ? ` ${JSON.stringify(name)}` : ""}]\n\t${key} = ${JSON.stringify(value)}\n`;
}
