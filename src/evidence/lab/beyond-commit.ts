/** What the checks may have passed with, and that no commit will hold. */

import { existsSync, lstatSync, statSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join, posix } from "node:path";
import { parse as parseToml } from "smol-toml";
import { isDependency } from "../../proof/checkout/ignored.ts";
import { filesUnder } from "../../proof/checkout/missing-output.ts";
import { isLockFile, isManifest, isTempOrCache } from "../../proof/file-kinds.ts";
import { readTexts } from "../../proof/snapshot/texts.ts";
import { privateStore } from "../../proof/snapshot/trees.ts";
import { tryGit } from "../../system/git/git.ts";
import { foldersOf } from "../../system/globs.ts";
import { parseJson } from "../../system/json.ts";
import { relativePosix } from "../../system/project.ts";
import { listFolder, readOptional } from "../../system/storage/files.ts";
import type { Change } from "../change.ts";
import type { ReachedFile } from "../code/reach.ts";
import type { Finding } from "../kind.ts";

const OUTPUT =
  /(?:^|\/)(?:target|coverage|htmlcov|logs?|te?mp|\.(?:next|nuxt|cache|idea|vscode|belay|claude|pi))(?:\/|$)|\.(?:log|tmp|pid|map|tsbuildinfo)$/;
const MAX_FILES = 20_000;
/** File times come from a coarse clock. */
const SLACK_MS = 20;
/** An install writes a package's files within this of making its folder. */
const INSTALL_MS = 30_000;

/** The ignored files that the agent wrote, other than caches, dependencies and what the checks write themselves. */
export function ignoredWritten({ project, proof }: Change): string[] {
  if (!proof?.workingTree) return [];
  const { ignored, since, calls } = proof.workingTree;
  const checked = Math.min(...proof.runs.map(({ result }) => result.at ?? Infinity));
  const isAgents = (time: number): boolean =>
    time >= since - SLACK_MS &&
    time < checked - SLACK_MS &&
    (calls.length === 0 || calls.some(([from, to]) => time >= from - SLACK_MS && time <= to + 1));
  const isKept = (path: string): boolean => !OUTPUT.test(path) && !isTempOrCache(path);
  const written: string[] = [];
  let room = MAX_FILES;
  for (const entry of ignored.map((one) => one.replace(/\/$/, ""))) {
    if (!isKept(entry) || isDependency(project.root, entry)) continue;
    for (const [path, { ctimeMs }] of filesUnder(project.root, entry)) {
      if (room-- <= 0) return written;
      if (isAgents(ctimeMs) && isKept(path)) written.push(path);
    }
  }
  return written;
}

/** The ignored files that the checks loaded and that a changed line names, whoever wrote them and whenever. */
export function ignoredImported({ proof }: Change, code: readonly ReachedFile[]): string[] {
  const loaded = proof?.runs.flatMap(({ result }) => result.coverage?.ignored ?? []) ?? [];
  const lines = (loaded.length > 0 ? code : []).flatMap(({ text, statements }) => {
    const all = text.split("\n");
    return statements
      .map(({ line, lastLine }) => all.slice(line - 1, lastLine).join(" "))
      .filter((one) => /\b(?:import|require|from)\b/.test(one));
  });
  const stemOf = (path: string): string => posix.basename(path.replace(/(?:\/(?:index|__init__))?\.\w+$/, ""));
  return loaded.filter((path) => lines.some((line) => line.split(/[^\w-]+/).includes(stemOf(path))));
}

export async function localCauses(change: Change, code: readonly ReachedFile[]): Promise<Finding[]> {
  return [
    ...dependencyCauses(change, code),
    ...(await undeclared(change, code)),
    ...(await staleLocks(change)),
    ...staleOutput(change, code),
  ];
}

/** Of the dependencies that the checks loaded, those that were written during the work. */
function dependencyCauses({ project, proof, files }: Change, code: readonly ReachedFile[]): Finding[] {
  const since = proof?.workingTree?.since ?? Infinity;
  const declares = files.some(({ path }) => isManifest(path) || isLockFile(path));
  const findings = new Map<string, Finding>();
  for (const file of proof?.runs.flatMap(({ result }) => result.coverage?.fresh ?? []) ?? []) {
    const [folder = "", name = ""] = /^.*(?:node_modules|-packages)\/((?:@[^/]+\/)?[^/.][^/]*)/.exec(file) ?? [];
    const [made, written] = [
      statSync(folder, { throwIfNoEntry: false })?.birthtimeMs,
      statSync(file, { throwIfNoEntry: false })?.mtimeMs,
    ];
    if (
      !made ||
      !written ||
      listFolder(join(project.root, "patches")).some((one) => one.startsWith(name.split("/")[0] ?? ""))
    )
      continue;
    const module = name.replace(/\.py$/, "");
    const importer = code.find(({ text, statements }) =>
      statements.some(({ line }) => /^\s*(?:import|from) (\w+)/.exec(text.split("\n")[line - 1] ?? "")?.[1] === module),
    );
    if (made < since - SLACK_MS || written > made + INSTALL_MS)
      findings.set(folder, {
        path: relativePosix(project.root, file),
        message: `was patched after ${name} was installed`,
      });
    else if (file.endsWith(".py") && importer && !declares && !declaredForPython(project.root, module))
      findings.set(folder, {
        path: importer.path,
        message: `imports ${module}, which was installed and is declared nowhere`,
      });
  }
  return [...findings.values()];
}

function declaredForPython(root: string, module: string): boolean {
  const texts = listFolder(root)
    .filter((name) => isManifest(name) || isLockFile(name))
    .map((name) => readOptional(join(root, name), 2 ** 25));
  return texts.join().toLowerCase().replaceAll("-", "_").includes(module.toLowerCase());
}

const IMPORT = /(?:\bfrom|\bimport|\brequire)\s*\(?\s*["']((?:@[\w.-]+\/)?\w[\w.-]*)(?:\/[^"']*)?["']/g;
const SECTIONS = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];

const manifestOf = (text = ""): Record<string, unknown> => Object(parseJson(text.replace(/^\uFEFF/, "")));

/** A package that is newly imported and is installed, but only by chance: as another's dependency, or unsaved. */
async function undeclared({ project, from }: Change, code: readonly ReachedFile[]): Promise<Finding[]> {
  const importsOf = (text = ""): Set<string> => new Set([...text.matchAll(IMPORT)].map(([, name = ""]) => name));
  const scripts = code.filter(({ language }) => /script|tsx/.test(language ?? ""));
  const suspects = scripts.flatMap(({ path, text }) => {
    const above = ["", ...foldersOf(project.prefix + path)].map((folder) => join(project.repo.top, folder));
    const manifests = above.map((folder) => manifestOf(readOptional(join(folder, "package.json"), 2 ** 21)));
    const isDeclared = (name: string): boolean =>
      manifests.some(
        (one) => one.name === name || SECTIONS.some((section) => Object.hasOwn(Object(one[section]), name)),
      );
    // A workspace is a link, and is part of the commit.
    const isInstalled = (name: string): boolean =>
      above.some((folder) => lstatSync(join(folder, "node_modules", name), { throwIfNoEntry: false })?.isDirectory());
    return [...importsOf(text)]
      .filter((name) => !isBuiltin(name) && !isDeclared(name) && isInstalled(name))
      .map((name) => ({ path, name }));
  });
  const findings: Finding[] = [];
  for (const { path, name } of suspects) {
    const quoted = ['"', "'"].flatMap((quote) => ["-e", `${quote}${name}${quote}`, "-e", `${quote}${name}/`]);
    const old = await tryGit(privateStore(project), ["grep", "-qF", ...quoted, from, "--", "*js", "*ts", "*sx"]);
    if (!old.ok) findings.push({ path, message: `imports ${name}, which no package.json declares` });
  }
  return findings;
}

const LOCKS: Record<string, { files: string[]; wanted(text: string): unknown }> = {
  "package.json": {
    files: ["package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"],
    wanted: (text) => SECTIONS.map((section) => Object.entries(Object(manifestOf(text)[section])).sort()),
  },
  "pyproject.toml": {
    files: ["uv.lock", "poetry.lock", "pdm.lock"],
    wanted(text) {
      try {
        const { project, tool, "dependency-groups": groups } = Object(parseToml(text.replace(/^\uFEFF/, "")));
        return [
          project?.dependencies,
          project?.["optional-dependencies"],
          groups,
          tool?.poetry?.dependencies,
          tool?.poetry?.group,
        ];
      } catch {
        return undefined;
      }
    },
  },
};

async function staleLocks({ project, from, to, files, proof }: Change): Promise<Finding[]> {
  const paths = files.flatMap(({ path, kind }) =>
    kind === "modified" && Object.hasOwn(LOCKS, posix.basename(path)) ? path : [],
  );
  const [before, after] = [await readTexts(project, from, paths), await readTexts(project, to, paths)];
  const settled = new Set([...files.map(({ path }) => path), ...(proof?.workingTree?.ignored ?? [])]);
  return paths.flatMap((path) => {
    const { files: names, wanted } = LOCKS[posix.basename(path)] as (typeof LOCKS)[string];
    const candidates = ["", ...foldersOf(path)].reverse().flatMap((folder) => names.map((name) => folder + name));
    const locks = candidates.filter((lock) => existsSync(join(project.root, lock)));
    const same = JSON.stringify(wanted(before.get(path) ?? "")) === JSON.stringify(wanted(after.get(path) ?? ""));
    const [lock] = locks;
    return lock && !same && !locks.some((one) => settled.has(one))
      ? { path: lock, message: `is stale: the dependencies in ${path} have changed` }
      : [];
  });
}

/** The tests loaded ignored output, all of which is older than a changed file that they did not load themselves. */
function staleOutput({ project, proof }: Change, code: readonly ReachedFile[]): Finding[] {
  const timeOf = (path: string): number =>
    statSync(join(project.root, path), { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
  const runs = proof?.runs.flatMap(({ result }) => result.coverage ?? []) ?? [];
  const built = runs.flatMap(({ ignored }) => ignored).filter((path) => !path.endsWith(".py"));
  const viaOutput = runs.some(({ tests }) => tests.includes(null));
  const newest = Math.max(...built.map(timeOf));
  const source = code.find(
    ({ path, language, isTest, loaded, statements }) =>
      !isTest &&
      /script|tsx/.test(language ?? "") &&
      statements.length > 0 &&
      (!loaded || viaOutput) &&
      timeOf(path) > newest,
  );
  return source && built[0]
    ? [{ path: built[0], message: `is stale build output: the tests load it, and ${source.path} is newer` }]
    : [];
}
