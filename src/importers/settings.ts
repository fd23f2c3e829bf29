/** Adds GedPi's settings to Belay's, in place. A key that is set, or that was imported once, is left alone. */

import { dirname, join } from "node:path";
import { Type } from "typebox";
import { assertInside } from "../memory/reading.ts";
import { type Project, SETTINGS_PATH } from "../system/project.ts";
import { withSetting, writeSettings } from "../system/settings/edit.ts";
import { MAX_SETTINGS_BYTES, parseSettings } from "../system/settings/settings.ts";
import { readCache, writeCache } from "../system/storage/cache-file.ts";
import { readOptional } from "../system/storage/files.ts";
import { listOf } from "../system/text/wording.ts";
import type { Changes } from "./changes.ts";
import { settingsOf } from "./gedpi-settings.ts";
import { jsonIn } from "./json.ts";
import { keyOf, type Original } from "./pieces.ts";

export const GED_SETTINGS = [".gedoc/settings.json", ".gedcode/settings.json"];
type SettingsSource = Pick<Original, "path" | "text">;

export function addProjectSettings(project: Project, changes: Changes, source: SettingsSource): void {
  changes.attempt(() => {
    assertInside(project, SETTINGS_PATH);
    const target = { file: join(project.root, SETTINGS_PATH), shown: SETTINGS_PATH };
    for (const key of addSettings(changes, source, target, "project", changes.known)) changes.record(source.path, key);
  });
}

/** The user's settings serve every project, so what was taken from them is remembered beside them. */
export function addUserSettings(project: Project, changes: Changes, home: string): void {
  changes.attempt(() => {
    const path = GED_SETTINGS.map((name) => join(home, name)).find((file) => readOptional(file, MAX_SETTINGS_BYTES));
    if (!path) return;
    const text = readOptional(path, MAX_SETTINGS_BYTES)?.replace("\uFEFF", "") ?? "";
    const memo = join(dirname(project.userSettings), "imported.json");
    const known = new Set(readCache(memo, Type.Array(Type.String())));
    const target = { file: project.userSettings, shown: project.userSettings };
    const keys = addSettings(changes, { path, text }, target, "user", known);
    if (keys.length > 0) changes.quietly(() => writeCache(memo, [...known, ...keys]));
  });
}

/** Gives the keys that are now dealt with. */
function addSettings(
  changes: Changes,
  source: SettingsSource,
  { file, shown }: { file: string; shown: string },
  scope: "user" | "project",
  known: ReadonlySet<string>,
): string[] {
  const { settings, unmapped } = settingsOf(jsonIn(source, changes.problems), scope);
  const isNew = (name: string): boolean => !known.has(keyOf("setting", name));
  const fresh = settings.filter(({ path }) => isNew(path.join(".")));
  const left = unmapped.filter(isNew);
  if (left.length > 0) changes.remarks.push(`${source.path}: Belay has no counterpart for ${listOf(left, 30)}.`);

  const old = readOptional(file, MAX_SETTINGS_BYTES) ?? "{}\n";
  const current = fresh.length > 0 ? parseSettings(old, shown) : {};
  let text = old;
  const added: string[] = [];
  for (const { path, value } of fresh) {
    const set = path.reduce<unknown>((at, key) => (at && typeof at === "object" ? Object(at)[key] : at), current);
    if (set === undefined) {
      text = withSetting(text, path, value);
      added.push(`${path.join(".")}: ${JSON.stringify(value)}`);
    } else if (JSON.stringify(set) !== JSON.stringify(value)) {
      changes.remarks.push(`${shown} keeps its own ${path.join(".")}; GedPi's was ${JSON.stringify(value)}.`);
    }
  }
  if (added.length > 0) {
    parseSettings(text, shown);
    changes.add(shown, added.join(", "), () => writeSettings(file, text));
  }
  return [...fresh.map(({ path }) => path.join(".")), ...left].map((name) => keyOf("setting", name));
}
