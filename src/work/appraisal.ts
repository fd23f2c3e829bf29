/** Size, drift and flags of a change. */
import { isGenerated, isLockFile, isTestFile } from "../proof/file-kinds.ts";
import { type Flag, findFlags } from "../proof/flags/find.ts";
import { type Change, readTexts } from "../proof/trees.ts";
import { measure, type Size } from "../scope/size.ts";
import { digest } from "../system/digest.ts";
import { pathMatcher } from "../system/globs.ts";
import { type Project, SETTINGS_PATH } from "../system/project.ts";
import type { Check } from "../system/settings-schema.ts";
import type { Slice } from "./plan/schema.ts";
import type { Work } from "./state.ts";

/** Past this many files, the change is large whatever their headers say. */
const MOST_HEADERS_READ = 200;

export async function sizeOf(project: Project, tree: string, changes: readonly Change[]): Promise<Size> {
  const unsure = changes.filter(({ path }) => !isTestFile(path) && !isLockFile(path) && !isGenerated(path));
  const paths = unsure.slice(0, MOST_HEADERS_READ).map(({ path }) => path);
  const texts = await readTexts(project, tree, paths);
  return measure(
    changes.map(({ path, added, deleted }) => {
      const derived = isLockFile(path) || isGenerated(path, texts.get(path));
      return { added, deleted, role: derived ? "derived" : isTestFile(path) ? "test" : "source" };
    }),
  );
}

let lastFlags: { key: string; flags: Flag[] } | undefined;

export async function flagsOf(
  project: Project,
  work: Work,
  tree: string,
  changes: readonly Change[],
  commands: readonly string[],
): Promise<Flag[]> {
  if (changes.length === 0) return [];
  const key = digest([project.root, work.baseline, tree, commands]);
  if (lastFlags?.key === key) return lastFlags.flags;
  const kinds = new Map(changes.map(({ path, kind }) => [path, kind]));
  const flags = await findFlags({
    changed: [...kinds.keys()],
    commands,
    read: (side, paths) => readTexts(project, side === "before" ? work.baseline : tree, paths),
    exists: (side, path) => kinds.get(path) !== (side === "before" ? "added" : "deleted"),
  });
  lastFlags = { key, flags };
  return flags;
}

export function settingsFlag(before: object, after: object): Flag[] {
  const [old, now] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  const keys = [...new Set([...old.keys(), ...now.keys()])].filter(
    (key) => digest([old.get(key)]) !== digest([now.get(key)]),
  );
  if (keys.length === 0) return [];
  const detail = keys.map((key) => `${key} is now ${JSON.stringify(now.get(key)) ?? "unset"}`).join("; ");
  return [{ kind: "checks-changed", path: SETTINGS_PATH, detail: detail.slice(0, 300), key: digest(after) }];
}

export function lostChecksFlag(before: readonly Check[], after: readonly Check[]): Flag[] {
  const lost = before.filter(({ name, run }) => !after.some((check) => check.name === name || check.run === run));
  if (lost.length === 0) return [];
  const detail = `no longer detected: ${lost.map(({ run }) => run).join(", ")}`;
  return [{ kind: "checks-changed", path: ".", detail, key: digest(lost) }];
}

export function isCleared(flag: Flag, work: Work, slice: Slice | undefined): boolean {
  if (work.step.clearedFlags.includes(flag.key)) return true;
  if (!slice) return false;
  if (flag.kind === "test-edited") return pathMatcher(slice.files)(flag.path);
  return work.acceptedByPerson?.slices.some(({ files }) => flag.path !== "." && files.includes(flag.path)) ?? false;
}

export function describeFlag({ kind, path, detail }: Flag): string {
  return `${kind} in ${path}: ${detail}`;
}
