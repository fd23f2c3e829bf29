/** Divides paths into modules: by folder and package, with tests joining the code that they import. */
import { posix } from "node:path";
import { isGenerated, isLockFile, isManifest, isTestFile } from "../proof/file-kinds.ts";
import { foldersOf } from "../system/globs.ts";
import { type Module, slugOf } from "./manifest.ts";

/** Folders that hold modules, and are not one. */
const CONTAINERS = new Set(
  `src source sources lib libs packages apps services crates modules plugins internal pkg cmd app main java kotlin scala
   test tests __tests__ spec`.split(/\s+/),
);
const MAX_FILES = 150;
const NOT_CODE =
  /(?:^|\/)(?:\.[^/]*|[^./]+)$|\.(?:mdc?|markdown|rst|adoc|txt|json[c5l]?|sarif|ya?ml|toml|ini|cfg|xml|[ct]sv|lock|log|snap|svg|png|jpe?g|gif|webp|ico|pdf|woff2?|[ot]tf|mp[34]|zip|gz|jar|wasm|bin)$/i;
const VENDORED = /(?:^|\/)(?:vendor|node_modules|third[_-]party)\//;

/** Each file, with the project's files that it imports. */
export type Imports = ReadonlyMap<string, readonly string[]>;

export interface Proposal {
  modules: Module[];
  /** Globs for what needs no note. */
  allowed: string[];
}

/** Module name → paths. Every path is in exactly one group. */
export function groupPaths(paths: readonly string[]): Map<string, string[]> {
  const taken = new Set<string>();
  return new Map([...byFolder(paths)].map(([folder, files]) => [claimName(folder, taken), files]));
}

export function isCode(path: string): boolean {
  const script = /(?:^|\/)(?:bin|scripts)\/[^./]+$/.test(path);
  return (
    (script || !NOT_CODE.test(path)) &&
    !(isManifest(path) || isLockFile(path) || isGenerated(path) || VENDORED.test(path))
  );
}

/** `others` are the files that stay where they are: no proposed rule takes one of them. */
export function proposeModules(
  paths: readonly string[],
  imports: Imports,
  { names = [], others = [] }: { names?: readonly string[]; others?: readonly string[] } = {},
): Proposal {
  const groups = byFolder(paths);
  const homes = new Map([...groups].flatMap(([folder, files]) => files.map((path) => [path, folder] as const)));
  const isTests = (folder: string): boolean => groups.get(folder)?.filter(isCode).every(isTestFile) ?? false;
  const shared = new Set(others.flatMap(foldersAbove));
  const taken = new Set(names.map(slugOf));
  const modules = new Map<string, Module & { match: Record<"exactFiles" | "prefixes" | "globs", string[]> }>();
  const allowed: string[] = [];

  for (const [folder, files] of [...groups].sort(([a], [b]) => Number(isTests(a)) - Number(isTests(b)))) {
    if (!files.some(isCode)) {
      const byKind = files.map((path) => (posix.extname(path) ? `${folder}*${posix.extname(path)}` : path));
      allowed.push(...new Set(isContainer(folder) || shared.has(folder) ? byKind : [`${folder}**`]));
      continue;
    }
    const targets = isTests(folder)
      ? files.flatMap((path) => imports.get(path) ?? []).filter((path) => !isTestFile(path))
      : [];
    const used = targets.flatMap((path) => homes.get(path) ?? []);
    const namesake = used.find((other) => other !== folder && posix.basename(other) === posix.basename(folder));
    const home = namesake ?? majority(used) ?? folder;
    // Where `*` is read as crossing `/`, the deeper folder must win.
    const module = modules.get(home) ?? {
      name: claimName(home, taken),
      priority: foldersAbove(home).length,
      match: { exactFiles: [], prefixes: [], globs: [] },
    };
    modules.set(home, module);
    if (shared.has(folder)) module.match.exactFiles.push(...files);
    else if (isContainer(folder)) module.match.globs.push(`${folder}*`);
    else module.match.prefixes.push(folder);
  }
  return { modules: [...modules.values()], allowed };
}

/** Folders end in a slash, and the root is empty. */
function byFolder(paths: readonly string[]): Map<string, string[]> {
  const homeOf = (path: string): string => {
    const above = foldersAbove(path);
    return above.find((folder) => !isContainer(folder)) ?? above.at(-1) ?? "";
  };
  const groups = Map.groupBy([...new Set(paths)].sort(), homeOf);
  return new Map([...groups].flatMap(([folder, files]) => split(folder, files)));
}

function split(folder: string, files: string[]): [string, string[]][] {
  if (files.filter(isCode).length <= MAX_FILES) return [[folder, files]];
  const parts = Map.groupBy(files, (path) => path.slice(0, path.indexOf("/", folder.length) + 1) || folder);
  return [...parts].flatMap(([part, inside]) => (part === folder ? [[part, inside]] : split(part, inside)));
}

function foldersAbove(path: string): string[] {
  return ["", ...foldersOf(path)];
}

function isContainer(folder: string): boolean {
  return folder.split("/").every((step) => step === "" || CONTAINERS.has(step.toLowerCase()));
}

function claimName(folder: string, taken: Set<string>): string {
  const steps = folder.split("/").filter(Boolean);
  const telling = steps.filter((step) => !CONTAINERS.has(step.toLowerCase())).slice(-2);
  const full = slugOf(steps.join("-") || "root");
  let name = telling.length > 0 && !isTestFile(`${folder}x`) ? slugOf(telling.join("-")) : full;
  if (taken.has(name)) name = full;
  for (let count = 2; taken.has(name); count++) name = slugOf(`${full.slice(0, 50)}-${count}`);
  taken.add(name);
  return name;
}

function majority(votes: readonly string[]): string | undefined {
  return [...Map.groupBy(votes, (vote) => vote)].find(([, same]) => same.length * 2 > votes.length)?.[0];
}
