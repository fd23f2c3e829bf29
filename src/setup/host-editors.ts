/** The kinds of part that other agents' files have. */
import { isDeepStrictEqual } from "node:util";
import { Fault } from "../system/fault.ts";
import { isRecord } from "../system/json.ts";
import { isBlankJson, memberAt, parseObject, withoutEmpty, withoutValue, withValue } from "./json-text.ts";
import type { Editor, Part } from "./part.ts";
import { parseToml, withTable, withTopKey } from "./toml-text.ts";

type Fields = Record<string, unknown>;

/** Hosts store these in a server's entry when the user allows a tool or switches the server. */
const HOSTS_OWN = ["tools", "enabled", "disabled"];

/** Only the fields that `shape` has. */
function within(found: unknown, shape: unknown): unknown {
  if (!isRecord(found) || !isRecord(shape)) return found;
  const shared = Object.keys(shape).filter((name) => name in found);
  return Object.fromEntries(shared.map((name) => [name, within(found[name], shape[name])]));
}

/** `next`, with the fields that were added to `old`. */
function merged(found: unknown, old: unknown, next: unknown): unknown {
  if (!isRecord(found) || !isRecord(next)) return next;
  const ours = Object.entries(next).map(([name, value]) => [name, merged(found[name], Object(old)[name], value)]);
  const added = Object.entries(found).filter(([name]) => !(name in next || name in Object(old)));
  return Object.fromEntries([...ours, ...added]);
}

/** An MCP server's entry. Fields that the user adds, such as `env`, are theirs. */
export function serverEditor({ at, value, syntax }: Part, path: string): Editor {
  const entryIn = (text: string): unknown =>
    memberAt(syntax === "toml" ? parseToml(text, path) : parseObject(text, path, syntax), at, path);
  return {
    label: `the MCP server ${at.at(-1)}`,
    find: (text) => within(entryIn(text), value),
    isAdorned(text) {
      const fields = Object.entries(Object(entryIn(text))).filter(([name]) => !HOSTS_OWN.includes(name));
      return !isDeepStrictEqual(Object.fromEntries(fields), within(entryIn(text), value));
    },
    put(text, old) {
      const found = entryIn(text);
      const next = merged(found, old?.value, value) as Fields;
      if (syntax === "toml") return withTable(text, at, next, path);
      if (!isRecord(found)) return withValue(text, at, next);
      return Object.keys({ ...next, ...found })
        .filter((name) => !isDeepStrictEqual(found[name], next[name]))
        .reduce(
          (rest, name) =>
            name in next ? withValue(rest, [...at, name], next[name]) : withoutValue(rest, [...at, name]),
          text,
        );
    },
    take: (text, original) =>
      syntax === "toml"
        ? withTable(text, at, undefined, path)
        : withoutEmpty(withoutValue(text, at), at.slice(0, -1), original),
    isBlank: syntax === "toml" ? (text) => !text.trim() : isBlankJson,
  };
}

export function tomlKeyEditor({ at: [name = ""], value }: Part, path: string): Editor {
  return {
    label: `the key ${name}`,
    find: (text) => parseToml(text, path)[name],
    put: (text) => withTopKey(text, name, value),
    take: (text) => withTopKey(text, name, undefined),
    isBlank: (text) => !text.trim(),
  };
}

function listAt(text: string, key: readonly string[], path: string): unknown[] {
  const list = memberAt(parseObject(text, path), key, path);
  if (list === undefined || Array.isArray(list)) return list ?? [];
  throw new Fault(`${path}: "${key.join(".")}" must be a list. Repair it first.`);
}

/** One string in a list. `at` is the list's key, and then the string. */
export function itemEditor({ at }: Part, path: string): Editor {
  const [key, item] = [at.slice(0, -1), at.at(-1)];
  return {
    label: `${item} in ${key.join(".")}`,
    find: (text) => listAt(text, key, path).find((one) => one === item),
    put(text) {
      const list = listAt(text, key, path);
      return list.includes(item) ? text : withValue(text, [...key, list.length], item);
    },
    take: (text, original) =>
      withoutEmpty(withoutValue(text, [...key, listAt(text, key, path).indexOf(item)]), key, original),
    isBlank: isBlankJson,
  };
}

function isBelaysHook(handler: unknown): boolean {
  const { command, args = [] } = Object(handler);
  return /(?:^|[\s/\\"'])belay(?:\.js|\.cmd)?["']?\s(?:.*\s)?hook claude(?!\S)/.test([command, args].flat().join(" "));
}

/**
 * Belay's handler for one event of Claude Code. It is known by its command, since its position may change. The value is
 * a group with that one handler; in the file, the user's handlers may have joined the group.
 */
export function hookEditor({ at, value }: Part, path: string): Editor {
  const locate = (text: string): { index: number; group?: Fields; handlers: unknown[]; position: number } => {
    const groups = listAt(text, at, path);
    const handlersOf = (group: unknown): unknown[] => (Array.isArray(Object(group).hooks) ? Object(group).hooks : []);
    const index = groups.findIndex((group) => handlersOf(group).some(isBelaysHook));
    if (index < 0) return { index: groups.length, handlers: [], position: -1 };
    const handlers = handlersOf(groups[index]);
    return { index, group: Object(groups[index]), handlers, position: handlers.findIndex(isBelaysHook) };
  };
  const without = (text: string): string => {
    const { index, handlers, position } = locate(text);
    return withoutValue(text, handlers.length > 1 ? [...at, index, "hooks", position] : [...at, index]);
  };
  return {
    label: `the hook ${at.at(-1)}`,
    find(text) {
      const { group, handlers, position } = locate(text);
      return group && { ...group, hooks: [handlers[position]] };
    },
    put(text) {
      const rest = locate(text).handlers.length > 1 ? without(text) : text;
      return withValue(rest, [...at, locate(rest).index], value);
    },
    take: (text, original) => withoutEmpty(without(text), at, original),
    isBlank: isBlankJson,
  };
}

/** A whole file. `at` says what it is. Git may change its line endings, which is no edit. */
export function fileEditor({ at, value }: Part): Editor {
  return {
    label: `the ${at.join(" ")}`,
    find: (text) => text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n") || undefined,
    put: (text) => (text.includes("\r\n") ? String(value).replaceAll("\n", "\r\n") : String(value)),
    take: () => "",
    isBlank: (text) => !text,
  };
}
