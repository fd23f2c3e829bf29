/** The flags of the change from one tree to another. */

import QuickLRU from "quick-lru";
import { digest } from "../../system/digest.ts";
import { Fault, unlessFault } from "../../system/fault.ts";
import { lazily } from "../../system/lazily.ts";
import { type Project, SETTINGS_PATH } from "../../system/project.ts";
import type { Check, SettingsFile } from "../../system/settings/schema.ts";
import { parseSettings } from "../../system/settings/settings.ts";
import { isOwnFile } from "../snapshot/own-files.ts";
import { readTexts } from "../snapshot/texts.ts";
import { diffTrees, type FileChange } from "../snapshot/trees.ts";
import type { Flag } from "./find.ts";
import { raise } from "./flag.ts";

const known = new QuickLRU<string, Flag[]>({ maxSize: 5 });

export async function flagsBetween(
  project: Project,
  from: string,
  to: string,
  changes: readonly FileChange[],
  commands: readonly string[],
): Promise<Flag[]> {
  if (changes.length === 0) return [];
  const key = digest([project.root, from, to, commands, changes.length]);
  const earlier = known.get(key);
  if (earlier) return earlier;
  const kinds = new Map(changes.map(({ path, kind }) => [path, kind]));
  const { findFlags } = await lazily(() => import("./find.ts"));
  const flags = await findFlags({
    changed: [...kinds.keys()],
    commands,
    read: (side, paths) => readTexts(project, side === "before" ? from : to, paths),
    exists: (side, path) => kinds.get(path) !== (side === "before" ? "added" : "deleted"),
  });
  known.set(key, flags);
  return flags;
}

/** The project's settings as a tree or a commit holds them. */
export async function settingsIn(project: Project, tree: string): Promise<SettingsFile> {
  const text = (await readTexts(project, tree, [SETTINGS_PATH])).get(SETTINGS_PATH);
  return parseSettings(text ?? "", SETTINGS_PATH);
}

/** For a change that no journal speaks for. `checks` are those in force before it. */
export async function flagFacts(
  project: Project,
  from: string,
  to: string,
  checks: readonly Check[],
): Promise<{ commands: string[]; seen: Flag[]; raised: Flag[]; removesTests: boolean }> {
  const changes = (await diffTrees(project, from, to)).filter(({ path }) => !isOwnFile(path));
  const commands = checks.map(({ run }) => run);
  const raised = await flagsBetween(project, from, to, changes, commands);
  const seen = await settingsFlagBetween(project, from, to);
  return { commands, seen, raised, removesTests: raised.some(({ kind }) => kind === "test-removed") };
}

async function settingsFlagBetween(project: Project, from: string, to: string): Promise<Flag[]> {
  if (!(await diffTrees(project, from, to)).some(({ path }) => path === SETTINGS_PATH)) return [];
  const [before, after] = await Promise.all([from, to].map((tree) => unlessFault(() => settingsIn(project, tree))));
  if (after instanceof Fault) return [raise("checks-changed", SETTINGS_PATH, after.message, to)];
  return settingsFlag(before instanceof Fault ? {} : (before ?? {}), after ?? {});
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
