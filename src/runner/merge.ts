/** Merges a slice's changes into a tree, with no checkout: nothing but objects is written. */
import { randomUUID } from "node:crypto";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readCatalogue } from "../memory/catalogue.ts";
import { WORK_FOLDER } from "../memory/places.ts";
import { setTicks } from "../plan/edit.ts";
import { isOwnFile } from "../proof/snapshot/own-files.ts";
import { takeSnapshot } from "../proof/snapshot/snapshot.ts";
import { withIndex } from "../proof/snapshot/trees.ts";
import { Fault } from "../system/fault.ts";
import { git, gitList, tryGit } from "../system/git/git.ts";
import { type Project, toProjectPath, toRepoPath } from "../system/project.ts";
import { planPath } from "../work/journal/places.ts";
import { finishedSlices, type Work } from "../work/journal/work.ts";
import { type LogCopies, renumbering, splitLog, withEntries } from "./merge-log.ts";

const LOG = /\/(LOG|DECISIONS|INBOX)\.md$/;

/** A mode and an object id. The mode is all zeros where there is no file. */
type Entry = readonly [mode: string, id: string];
const isAbsent = ([mode]: Entry): boolean => /^0+$/.test(mode);
const isFile = ([mode]: Entry): boolean => mode.startsWith("100");

export interface Merge {
  /** Conflicts are marked in it. */
  tree: string;
  /** The slice's files, without Belay's own. */
  changed: string[];
  conflicts: string[];
}

export async function entriesBetween(project: Project, from: string, to: string): Promise<Map<string, [Entry, Entry]>> {
  const args = ["diff-tree", "-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none", from, to];
  const records = await gitList(project.repo, args);
  const changes = new Map<string, [Entry, Entry]>();
  for (let at = 0; at < records.length; at += 2) {
    const [before = "", after = "", old = "", now = ""] = (records[at] ?? "").slice(1).split(" ");
    changes.set(toProjectPath(project, records[at + 1] ?? ""), [
      [before, old],
      [after, now],
    ]);
  }
  return changes;
}

/** A commit's tree with the plan and the memory as they are in the checkout, since those go into the next commit. */
export async function treeWithOwnFiles(
  project: Project,
  { id }: Work,
  head: string,
): Promise<{ tree: string; own: string[] }> {
  const own = (await takeSnapshot(project)).own.filter(
    (path) => !path.startsWith(`${WORK_FOLDER}/`) || path.startsWith(`${WORK_FOLDER}/${id}/`),
  );
  if (own.length === 0) return { tree: `${head}^{tree}`, own };
  const tree = await withIndex(project, project.repo, head, async (repo) => {
    const input = own.map((path) => `${toRepoPath(project, path)}\0`).join("");
    await git(repo, ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], { input });
    return git(repo, ["write-tree"]);
  });
  return { tree, own };
}

/** `ticking` is the slice to tick in the plan, whose text is otherwise ours. */
export async function mergeOnto(
  project: Project,
  work: Work,
  tree: string,
  { base, source }: { base: string; source: string },
  ticking?: string,
): Promise<Merge> {
  const [theirs, ours] = await Promise.all([
    entriesBetween(project, base, source),
    entriesBetween(project, base, tree),
  ]);
  const plan = planPath(work.id);
  theirs.delete(plan);
  const result = new Map<string, Entry>();
  const conflicts: string[] = [];
  const logs: LogCopies[] = [];
  for (const [path, [old, their]] of theirs) {
    const our = ours.get(path)?.[1] ?? old;
    if (our.join() === their.join()) continue;
    const own = isOwnFile(path);
    const textual = isFile(their) && (isFile(our) || our === old);
    const read = async (): Promise<string[]> => Promise.all([old, our, their].map((entry) => bytesOf(project, entry)));
    if (own && LOG.test(path) && textual) {
      const [before = "", here = "", there = ""] = await read();
      logs.push({ path, base: before, ours: here, theirs: there });
    } else if (our === old) result.set(path, their);
    else {
      const favour = own ? favourFor(path) : undefined;
      const merged = textual ? await mergeLines(project, await read(), favour) : undefined;
      if (merged) result.set(path, [their[0] === old[0] ? our[0] : their[0], await store(project, merged.text)]);
      else if (!own) result.set(path, their);
      if (!own && !merged?.clean) conflicts.push(path);
    }
  }

  for (const [path, text] of await mergeOwnTexts(project, logs))
    result.set(path, ["100644", await store(project, text)]);
  if (ticking) {
    const found = await tryGit(project.repo, ["cat-file", "blob", `${tree}:${toRepoPath(project, plan)}`]);
    // A project may keep its plans out of git.
    if (found.ok) {
      const input = setTicks(found.stdout.toString(), [...finishedSlices(work), ticking]);
      result.set(plan, ["100644", await git(project.repo, ["hash-object", "-w", "--stdin"], { input })]);
    }
  }

  const merged = await withIndex(project, project.repo, tree, async (repo) => {
    const input = [...result].map(([path, entry]) => `${entry.join(" ")}\t${toRepoPath(project, path)}\0`).join("");
    await git(repo, ["update-index", "--add", "--replace", "-z", "--index-info"], { input });
    return git(repo, ["write-tree"]);
  });
  const changed = [...(await entriesBetween(project, tree, merged)).keys()].filter((path) => !isOwnFile(path));
  // A file of theirs has displaced a folder of ours, or the other way round.
  return { tree: merged, changed, conflicts: [...conflicts, ...changed.filter((path) => !result.has(path))] };
}

const favourFor = (path: string): string => (path.endsWith(".json") ? "--ours" : "--union");

/** Belay's own files never conflict. Logs merge by entries, and the rest by lines. The texts are Latin-1. */
export async function mergeOwnTexts(project: Project, copies: readonly LogCopies[]): Promise<Map<string, string>> {
  const logs = copies.filter(({ path }) => LOG.test(path));
  const ids = renumbering(logs, logs.length > 0 ? readCatalogue(project).notes.flatMap(({ id }) => id || []) : []);
  const merged = new Map<string, string>();
  for (const copy of copies) {
    const { path, base, ours, theirs } = copy;
    const { rest, added } = logs.includes(copy) ? splitLog(copy, ids) : { rest: theirs, added: [] };
    const settled = (logs.includes(copy) && ours.startsWith(rest)) || rest === base;
    const text = settled ? ours : (await mergeLines(project, [base, ours, rest], favourFor(path)))?.text;
    merged.set(path, withEntries(text ?? ours, added));
  }
  return merged;
}

/** Latin-1 has one character for each byte, so any encoding comes back as it was. */
async function bytesOf(project: Project, entry: Entry): Promise<string> {
  if (isAbsent(entry)) return "";
  const { ok, stdout, stderr } = await tryGit(project.repo, ["cat-file", "blob", entry[1]]);
  if (!ok) throw new Fault(`git cat-file failed: ${stderr}`);
  return stdout.toString("latin1");
}

async function withFiles<T>(
  project: Project,
  texts: readonly string[],
  job: (files: string[]) => Promise<T>,
): Promise<T> {
  mkdirSync(join(project.local, "tmp"), { recursive: true });
  const files = texts.map((text) => {
    const file = join(project.local, "tmp", `merge-${randomUUID()}`);
    writeFileSync(file, text, "latin1");
    return file;
  });
  try {
    return await job(files);
  } finally {
    for (const file of files) rmSync(file, { force: true });
  }
}

function store(project: Project, bytes: string): Promise<string> {
  return withFiles(project, [bytes], (files) => git(project.repo, ["hash-object", "-w", "--no-filters", ...files]));
}

/** Undefined for what git cannot merge by lines, such as a binary file. */
function mergeLines(
  project: Project,
  [base = "", ours = "", theirs = ""]: readonly string[],
  favour?: string,
): Promise<{ text: string; clean: boolean } | undefined> {
  return withFiles(project, [ours, base, theirs], async (files) => {
    const labels = ["-L", "landed", "-L", "before", "-L", "this slice"];
    const { ok, stdout } = await tryGit(project.repo, ["merge-file", "-p", ...(favour ? [favour] : labels), ...files]);
    return ok || stdout.length > 0 ? { text: stdout.toString("latin1"), clean: ok } : undefined;
  });
}
