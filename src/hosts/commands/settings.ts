/** `belay settings`. */

import { editPreferences } from "../../preferences/editor.ts";
import { ALL_SETTINGS, choicesOf, type Key, keyNamed, showValue } from "../../preferences/keys.ts";
import { readPreferences, savePreference, typedValue } from "../../preferences/preferences.ts";
import { settingsPath } from "../../roles/configure.ts";
import { inModelShell, needPerson } from "../../system/package.ts";
import type { Project } from "../../system/project.ts";
import type { Answer, Console, Invocation } from "./console.ts";

export async function settings({ words: [name, ...rest], options }: Invocation, io: Console): Promise<Answer> {
  const project = await io.project();
  const place = options.project ? "project" : "user";
  const { dialog } = io.actor;
  // `belay settings | grep` wants the list.
  const piped = io.name === "belay" && !process.stdout.isTTY;
  if (name === undefined && dialog && !options.json && !piped && !inModelShell()) {
    const saved = await editPreferences({ project, dialog, models: io.models?.(), place });
    return { code: 0, text: saved.join("\n") || "Nothing was changed.", json: { ok: true } };
  }
  const key = name === undefined ? ALL_SETTINGS : keyNamed(name);
  if (rest.length === 0) return { code: 0, text: describe(project, key), json: jsonOf(project, key) };
  needPerson("Changing a setting", "Use your own terminal, or /belay settings inside Pi.");

  const { text, overridden } = await savePreference(
    project,
    place,
    key,
    typedValue(key, rest.join(" "), io.models?.()),
  );
  const remedy = overridden.length > 0 ? `\n${options.project ? "Leave out" : "Add"} --project to change that.` : "";
  return { code: 0, text: text + remedy, json: { ...jsonOf(project, key), savedIn: place, overridden } };
}

function filesOf(project: Project): { user: string; project: string } {
  return { user: settingsPath(project, "user"), project: settingsPath(project, "project") };
}

function jsonOf(project: Project, key: Key): object {
  const rows = readPreferences(project, key).map((row) =>
    Object.fromEntries(Object.entries(row).map(([field, value]) => [field, value ?? null])),
  );
  return { ok: true, settings: rows, files: filesOf(project) };
}

function describe(project: Project, key: Key): string {
  const rows = readPreferences(project, key);
  const [first] = rows;
  if (first && !key.schema.properties) {
    const choices = choicesOf(key);
    return [
      `${first.key} is ${showValue(first.value)} (${first.from}).`,
      first.description,
      choices && `One of: ${choices.join(", ")}.`,
      first.from !== "default" && `Default: ${showValue(first.default)}.`,
    ]
      .filter(Boolean)
      .join("\n");
  }
  const width = Math.max(...rows.map((row) => row.key.length));
  const lines = rows.map(
    (row) => `${row.key.padEnd(width)}  ${showValue(row.value)}${row.from === "default" ? "" : `  (${row.from})`}`,
  );
  const files = filesOf(project);
  return [...lines, "", `user: ${files.user}`, `project: ${files.project}`].join("\n");
}
