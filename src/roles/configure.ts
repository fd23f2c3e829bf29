/** The roles' settings as a person reads and changes them. */
import { join } from "node:path";
import { Fault } from "../system/fault.ts";
import { type Project, SETTINGS_PATH } from "../system/project.ts";
import { changeSettings, valueAt } from "../system/settings/edit.ts";
import { mergeRoles, ROLES, type Role, type RolesSettings } from "../system/settings/roles.ts";
import { readSettingsFile } from "../system/settings/settings.ts";
import { listOf } from "../system/text/wording.ts";
import { splitThinking } from "./models.ts";

export type Place = "user" | "project";

/** `key` is below `roles`, and an undefined value removes it. */
export interface Change {
  key: string[];
  value: unknown;
}

export interface Configuration {
  roles: RolesSettings;
  /** What each file says under `roles`. */
  files: Record<Place, NonNullable<Parameters<typeof mergeRoles>[0]>>;
}

const CRITIQUES = ["off", "risk-based", "always"] as const;

export function settingsPath(project: Project, place: Place): string {
  return place === "user" ? project.userSettings : join(project.root, SETTINGS_PATH);
}

export function readConfiguration(project: Project): Configuration {
  const read = (place: Place): Configuration["files"][Place] =>
    readSettingsFile(settingsPath(project, place)).roles ?? {};
  const files = { user: read("user"), project: read("project") };
  return { roles: mergeRoles(files.user, files.project), files };
}

/** `models` are those that can be named, where that is known. */
export function changesFor(words: readonly string[], models: readonly string[] | undefined): Change[] {
  const [first = "", second, ...extra] = words;
  const [subject, action] = [first.toLowerCase().replace(/^ged-/, ""), second?.toLowerCase()];
  const role = ROLES.find((one) => one === subject);
  if (extra.length === 0 && second === undefined && (subject === "on" || subject === "off"))
    return [{ key: ["enabled"], value: subject === "on" }];
  if (subject === "critique") {
    if (extra.length === 0 && CRITIQUES.some((mode) => mode === action)) return [{ key: ["critique"], value: action }];
    throw new Fault(`critique takes one of ${CRITIQUES.join(", ")}.`);
  }
  if (!role)
    throw new Fault(
      `Say on, off, setup, \`critique <mode>\`, or a role and then on, off or a model. The roles are ${ROLES.join(", ")}.`,
    );
  if (second === undefined || extra.length > 0)
    throw new Fault(`${role} takes one word: on, off, default, or a model as provider/id[:thinking].`);
  if (action === "on" || action === "off") return [{ key: [role, "enabled"], value: action === "on" }];
  if (action === "default") return ["model", "thinking"].map((key) => ({ key: [role, key], value: undefined }));
  const { model, thinking } = splitThinking(second);
  const level = thinking ? [{ key: [role, "thinking"], value: thinking }] : [];
  return [{ key: [role, "model"], value: knownModel(model, models) }, ...level];
}

export function modelsLike(text: string, models: readonly string[]): string[] {
  const words = text.toLowerCase().split(/\s+/);
  return models.filter((model) => words.every((word) => model.toLowerCase().includes(word)));
}

export function knownModel(name: string, models: readonly string[] | undefined): string {
  if (!models) {
    if (/^[^/\s]+\/\S+$/.test(name)) return name;
    throw new Fault(
      `"${name}" is not on, off or a model. Name a model as provider/id; \`belay --list-models\` lists them.`,
    );
  }
  const like = modelsLike(name, models);
  const named = (part: (model: string) => string): string[] =>
    like.filter((model) => part(model).toLowerCase() === name.toLowerCase());
  const byId = named((model) => model.slice(model.indexOf("/") + 1));
  const found = named((model) => model)[0] ?? (byId.length === 1 ? byId[0] : undefined);
  if (found) return found;
  const others = listOf(like.length > 0 ? like : models, 8);
  throw new Fault(
    `"${name}" is not a model that Pi can use. ${others ? `Choose from ${others}.` : "Use /login first."}`,
  );
}

/** Writes all the changes or none, and returns the keys for which the other file has the last word. */
export function applyChanges(project: Project, place: Place, changes: readonly Change[]): string[] {
  readConfiguration(project);
  changeSettings(
    settingsPath(project, place),
    changes.map(({ key, value }) => ({ key: ["roles", ...key], value })),
  );

  const { files } = readConfiguration(project);
  const overridden = changes.filter(({ key, value }) => {
    const other = valueAt(files[place === "user" ? "project" : "user"], key);
    const wins = place === "user" || value === undefined;
    return wins && other !== undefined && JSON.stringify(other) !== JSON.stringify(value);
  });
  return overridden.map(({ key }) => ["roles", ...key].join("."));
}

/** The files that have a say in a role. */
export function placesOf({ files }: Configuration, role: Role): Place[] {
  return (["user", "project"] as const).filter(
    (place) => Object.keys(files[place][role] ?? {}).length > 0 || files[place].model !== undefined,
  );
}
