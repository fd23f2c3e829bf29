/** A project and all that Belay stored about it, as text that holds no path of the machine that made it. */
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { parse, stringify } from "yaml";

/** A folder that holds `project` and `home`, and the environment to run git in. */
interface Scratch {
  root: string;
  env: Record<string, string>;
}

interface SavedState {
  /** By path from the scratch folder. */
  files: Record<string, string>;
  /** By object folder, then by `<type> <id>`, as `git cat-file -p` prints them. */
  objects: Record<string, Record<string, string>>;
}

const FOLDERS = ["project", "home/.pi/agent/belay-lanes"];
/** Binary files, transcripts and logs, and what git would make again. */
const LEFT_OUT = /\/(?:objects|hooks|map|sessions)\/|\.log$|\/(?:index|description|COMMIT_EDITMSG|info\/exclude)$/;

const fileOf = (name: string): string => join(import.meta.dirname, `${name}.yaml`);

function git({ root, env }: Scratch, cwd: string, args: string[], more = {}, input = ""): string {
  return execFileSync("git", args, { cwd: join(root, cwd), env: { ...env, ...more }, input, encoding: "utf8" });
}

/** What differs between machines, by the word that stands for it. Version 0.1.0 named a run's folder like this. */
function localWords({ root }: Scratch, work: string): [string, string][] {
  const hash = createHash("sha256").update(JSON.stringify([join(root, "project", ".git"), work]));
  return [
    ["ROOT_FOLDER", root],
    ["RUN_FOLDER", `project-${hash.digest("hex").slice(0, 8)}`],
  ];
}

const workIn = (paths: string[]): string => /\.belay\/work\/([^/]+)\//.exec(paths.join("\n"))?.[1] ?? "";

export function saveState(scratch: Scratch, name: string, heading: string): void {
  const all = readdirSync(scratch.root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(scratch.root, join(entry.parentPath, entry.name)))
    .filter((path) => FOLDERS.some((folder) => path.startsWith(`${folder}/`)))
    .sort();
  const state: SavedState = { files: {}, objects: {} };
  for (const path of all.filter((one) => !LEFT_OUT.test(one)))
    state.files[path] = readFileSync(join(scratch.root, path), "utf8");
  for (const store of new Set(all.flatMap((path) => /^.*\/objects(?=\/)/.exec(path) ?? []))) {
    const read = (...args: string[]): string =>
      git(scratch, "project", ["cat-file", ...args], { GIT_OBJECT_DIRECTORY: join(scratch.root, store) });
    const names = read("--batch-all-objects", "--batch-check=%(objecttype) %(objectname)").trim().split("\n");
    state.objects[store] = Object.fromEntries(names.map((one) => [one, read("-p", one.slice(-40))]));
  }
  const text = localWords(scratch, workIn(all)).reduce(
    (rest, [word, local]) => rest.replaceAll(local, word),
    stringify(state, { lineWidth: 0, blockQuote: "literal" }),
  );
  writeFileSync(fileOf(name), `# ${heading}\n${text}`);
}

export function restoreState(scratch: Scratch, name: string): void {
  const saved = readFileSync(fileOf(name), "utf8");
  const text = localWords(scratch, workIn([saved])).reduce(
    (rest, [word, local]) => rest.replaceAll(word, local),
    saved,
  );
  const { files, objects }: SavedState = parse(text);
  git(scratch, "project", ["init", "--quiet"]);
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(scratch.root, path)), { recursive: true });
    writeFileSync(join(scratch.root, path), content);
  }
  for (const [store, contents] of Object.entries(objects)) {
    const into = { GIT_OBJECT_DIRECTORY: join(scratch.root, store) };
    mkdirSync(into.GIT_OBJECT_DIRECTORY, { recursive: true });
    for (const [object, content] of Object.entries(contents)) {
      const [type = "", id] = object.split(" ");
      const args = type === "tree" ? ["mktree", "--missing"] : ["hash-object", "-w", "--stdin", "-t", type];
      if (git(scratch, "project", args, into, content).trim() !== id) throw new Error(`${object} was edited.`);
    }
  }
  const worktrees = Object.keys(files).flatMap((path) => (path.endsWith("/.git") ? dirname(path) : []));
  for (const folder of ["project", ...worktrees]) git(scratch, folder, ["read-tree", "HEAD"]);
}
