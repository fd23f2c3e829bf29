/** The settings as a person reads and changes them. No tool reaches this. */
import { isDeepStrictEqual } from "node:util";
import { knownModel, type Place, settingsPath } from "../roles/configure.ts";
import { splitThinking } from "../roles/models.ts";
import { Fault, unlessFault } from "../system/fault.ts";
import type { Project } from "../system/project.ts";
import { changeSettings, valueAt } from "../system/settings/edit.ts";
import { DEFAULT_SETTINGS } from "../system/settings/schema.ts";
import { mergeSettings, readSettingsFile } from "../system/settings/settings.ts";
import { claimSettings } from "../work/approval/acts.ts";
import { type Key, leavesOf, readValue, showValue } from "./keys.ts";

export interface Preference {
  key: string;
  /** In force here. */
  value: unknown;
  from: Place | "default";
  default: unknown;
  user: unknown;
  project: unknown;
  description: string;
}

export interface Saved {
  text: string;
  /** The keys for which the other file has the last word. */
  overridden: string[];
}

/** Every setting at or below the key. */
export function readPreferences(project: Project, key: Key): Preference[] {
  const user = readSettingsFile(settingsPath(project, "user"));
  const shared = readSettingsFile(settingsPath(project, "project"));
  const merged = mergeSettings(user, shared);
  return leavesOf(key).map(({ name, path, schema }) => {
    const written = { user: valueAt(user, path), project: valueAt(shared, path) };
    const from = (["project", "user"] as const).find((place) => written[place] !== undefined) ?? "default";
    const usual = valueAt(DEFAULT_SETTINGS, path) ?? schema.default;
    return {
      key: name,
      value: valueAt(merged, path) ?? usual,
      from,
      default: usual,
      ...written,
      description: schema.description ?? "",
    };
  });
}

export function namesModel({ name }: Key): boolean {
  return /(\.m|M)odel$/.test(name);
}

/** What was typed, as a value. `models` are those that can be named, where that is known. */
export function typedValue(key: Key, text: string, models: readonly string[] | undefined): unknown {
  const value = readValue(key, text);
  const known = (name: string): string => {
    if (!models && !/^[^/\s]+\/\S+$/.test(name))
      throw new Fault(`Name a model as provider/id, which "${name}" is not. \`belay --list-models\` lists them.`);
    return knownModel(name, models);
  };
  if (namesModel(key) && typeof value === "string") return known(value);
  if (key.path.at(-1) !== "fallback" || !Array.isArray(value)) return value;
  return value.map((entry: string) => {
    const { model, thinking } = splitThinking(entry);
    return thinking ? `${known(model)}:${thinking}` : known(model);
  });
}

/** An undefined value removes the key. */
export async function savePreference(project: Project, place: Place, key: Key, value: unknown): Promise<Saved> {
  // If either file does not parse, nothing is written.
  const before = readPreferences(project, key);
  const path = settingsPath(project, place);
  changeSettings(path, [{ key: key.path, value }]);
  const theirs = place === "user" || (await unlessFault(() => claimSettings(project)));

  const after = readPreferences(project, key);
  const other = place === "user" ? "project" : "user";
  const overridden = after
    .filter((now) => now.from === other && !isDeepStrictEqual(now.value, now[place] ?? now.default))
    .map((now) => now.key);
  const unset = before.every((was) => was[place] === undefined) ? "was not set in" : "is removed from";
  const lines = [
    value === undefined ? `${key.name} ${unset} ${path}.` : `${key.name} is ${showValue(value)}, in ${path}.`,
    overridden.length > 0 && `Here it is overridden: ${settingsPath(project, other)} sets ${overridden.join(", ")}.`,
    key.name === "checks" &&
      !isDeepStrictEqual(before[0]?.value, after[0]?.value) &&
      "Confirm the checks with `belay trust`.",
    theirs === false &&
      "The agent has edited this file too, so it stays part of the agent's change. See `belay status`.",
    theirs instanceof Fault && `Belay could not record the change as yours: ${theirs.message}`,
  ];
  return { text: lines.filter(Boolean).join("\n"), overridden };
}
