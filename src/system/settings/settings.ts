import { join } from "node:path";
import { findNodeAtLocation, type Node, type ParseError, parse, parseTree, printParseErrorCode } from "jsonc-parser";
import { Fault } from "../fault.ts";
import { type Project, SETTINGS_PATH } from "../project.ts";
import { firstProblem } from "../schema.ts";
import { readOptional } from "../storage/files.ts";
import { mergeRoles } from "./roles.ts";
import { DEFAULT_SETTINGS, type Settings, type SettingsFile, SettingsFileSchema } from "./schema.ts";

export const MAX_SETTINGS_BYTES = 256 * 1024;
export const BOM = "\uFEFF";
const LENIENT = { allowTrailingComma: true, allowEmptyContent: true };

export function readSettingsFile(path: string): SettingsFile {
  return parseSettings(readOptional(path, MAX_SETTINGS_BYTES) ?? "", path);
}

export function parseSettings(source: string, path: string): SettingsFile {
  const text = source.replace(BOM, "");
  const fault = (offset: number, cause: string): Fault =>
    new Fault(`${path}:${text.slice(0, offset).split(/\r\n?|\n/).length}: ${cause}.`);

  // Bytes in another encoding would reach the shell changed, and be lost when the file is next written.
  const garbled = text.search(/[\uFFFD\0]/);
  if (garbled >= 0) throw fault(garbled, "not UTF-8 text. Save the file as UTF-8");

  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, LENIENT);
  if (errors[0]) {
    const words = printParseErrorCode(errors[0].error).replace(/(?<=.)[A-Z]/g, " $&");
    throw fault(errors[0].offset, `not valid JSON: ${words.toLowerCase()}`);
  }
  if (!tree) return {};
  const doubt = doubtfulKey(tree, Object.keys(SettingsFileSchema.properties));
  if (doubt) throw fault(doubt.offset, doubt.cause);

  const value: unknown = parse(text, [], LENIENT);
  const problem = firstProblem(SettingsFileSchema, value);
  if (problem) throw fault(findNodeAtLocation(tree, problem.path)?.offset ?? 0, problem.cause);
  const settings = value as SettingsFile;
  const names = (settings.checks ?? []).map(({ name }) => name);
  const twice = names.findIndex((name, index) => names.indexOf(name) !== index);
  if (twice >= 0) {
    throw fault(findNodeAtLocation(tree, ["checks", twice])?.offset ?? 0, `two checks are named "${names[twice]}"`);
  }
  return settings;
}

/** A repeated key, or a known one in another spelling, would otherwise be ignored without a word. */
function doubtfulKey(node: Node, known: readonly string[]): { offset: number; cause: string } | undefined {
  const plain = (key: string): string => key.toLowerCase().replace(/[^a-z]|s$/g, "");
  const seen = new Set<string>();
  for (const child of node.children ?? []) {
    if (child.type === "property") {
      const key = String(child.children?.[0]?.value);
      const meant = known.find((name) => name !== key && plain(name) === plain(key));
      if (meant) return { offset: child.offset, cause: `"${key}" must be spelt "${meant}"` };
      if (seen.has(key)) return { offset: child.offset, cause: `"${key}" is set twice` };
      seen.add(key);
    }
    const inner = doubtfulKey(child, []);
    if (inner) return inner;
  }
  return undefined;
}

export function mergeSettings(user: SettingsFile, project: SettingsFile): Settings {
  return {
    ...DEFAULT_SETTINGS,
    ...user,
    ...project,
    evidence: { ...DEFAULT_SETTINGS.evidence, ...user.evidence, ...project.evidence },
    smallChange: { ...DEFAULT_SETTINGS.smallChange, ...user.smallChange, ...project.smallChange },
    map: { ...DEFAULT_SETTINGS.map, ...user.map, ...project.map },
    memory: { ...DEFAULT_SETTINGS.memory, ...user.memory, ...project.memory },
    commands: {
      commit: { ...user.commands?.commit, ...project.commands?.commit },
      push: { ...user.commands?.push, ...project.commands?.push },
    },
    roles: mergeRoles(user.roles, project.roles),
    readers: { ...DEFAULT_SETTINGS.readers, ...user.readers, ...project.readers },
    run: { ...DEFAULT_SETTINGS.run, ...user.run, ...project.run },
  };
}

/** The user's settings, overridden by the project's. */
export function readSettings(project: Project): Settings {
  return mergeSettings(readSettingsFile(project.userSettings), readSettingsFile(join(project.root, SETTINGS_PATH)));
}
