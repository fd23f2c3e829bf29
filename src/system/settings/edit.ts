import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { applyEdits, findNodeAtLocation, modify, type Node, parseTree } from "jsonc-parser";
import { Fault } from "../fault.ts";
import { readOptional } from "../storage/files.ts";
import { writeWhole } from "../storage/whole-writes.ts";
import type { Check } from "./schema.ts";
import { BOM, MAX_SETTINGS_BYTES, parseSettings } from "./settings.ts";

const COMMENTS = /\/\/.*|\/\*[\s\S]*?\*\//g;
const END_OF_LINE_COMMENT = /^([ \t]*,)?([ \t]*(?:\/\/.*|\/\*(?:(?!\*\/).)*\*\/[ \t]*(?=[\r\n])))/;

export function valueAt(settings: unknown, key: readonly string[]): unknown {
  return key.reduce((value, step) => Object(value)[step], settings);
}

/** The text with one setting changed, or removed for undefined, and its comments, line endings and BOM kept. */
export function withSetting(source: string, key: string[], value: unknown): string {
  const text = source.replace(BOM, "");
  return (source.startsWith(BOM) ? BOM : "") + (value === undefined ? without(text, key) : withValue(text, key, value));
}

function nodeAt(text: string, key: string[]): Node | undefined {
  const tree = parseTree(text);
  return tree && findNodeAtLocation(tree, key);
}

const endOf = ({ offset, length }: Node): number => offset + length;

function withValue(text: string, key: string[], value: unknown): string {
  const eol = /\r\n?|\n/.exec(text)?.[0] ?? "\n";
  if (!parseTree(text)) return withValue(`${text.trim() && text.trimEnd() + eol}{}${eol}`, key, value);
  const tabSize = /^ +(?=")/m.exec(text)?.[0].length ?? 2;
  const formattingOptions = { insertSpaces: !text.includes("\n\t"), tabSize };
  const edit = (before: string): string => applyEdits(before, modify(before, key, value, { formattingOptions }));

  // jsonc-parser adds a key right after the last value, which would hand that value's comment to the new key.
  const missing = key.findIndex((_, depth) => !nodeAt(text, key.slice(0, depth + 1)));
  const parent = key.slice(0, missing);
  const last = missing < 0 ? undefined : nodeAt(text, parent)?.children?.at(-1);
  const [whole, comma = "", comment = ""] = (last && END_OF_LINE_COMMENT.exec(text.slice(endOf(last)))) ?? [];
  if (!last || !whole) return edit(text);
  const edited = edit(text.slice(0, endOf(last)) + comma + text.slice(endOf(last) + whole.length));
  const afterComma = endOf(nodeAt(edited, parent)?.children?.at(-2) ?? last) + 1;
  return edited.slice(0, afterComma) + comment + edited.slice(afterComma);
}

/** jsonc-parser would remove the comments on either side of the key with it. */
function without(text: string, key: string[]): string {
  const property = nodeAt(text, key)?.parent;
  if (!property) return text;
  const commaAfter = (node: Node): number | undefined => {
    const rest = text.slice(endOf(node)).replace(COMMENTS, (comment) => " ".repeat(comment.length));
    const gap = /^\s*,/.exec(rest)?.[0].length;
    return gap && endOf(node) + gap - 1;
  };
  const previous = property.parent?.children?.findLast(({ offset }) => offset < property.offset);
  const comma = commaAfter(property) ?? (previous && commaAfter(previous));
  const part = (from: number, to?: number): string =>
    comma !== undefined && comma >= from && comma < (to ?? text.length)
      ? text.slice(from, comma) + text.slice(comma + 1, to)
      : text.slice(from, to);
  const before = part(0, property.offset);
  const after = part(endOf(property)).replace(/^[ \t]+/, "");
  return (/^[\r\n]/.test(after) ? before.replace(/(\r\n?|\n)[ \t]*$/, "") : before) + after;
}

/** Writes all the changes or none. A file that does not parse, before or after, is left alone. */
export function changeSettings(path: string, changes: readonly { key: string[]; value: unknown }[]): void {
  const source = readOptional(path, MAX_SETTINGS_BYTES) ?? "{}\n";
  let text = source;
  for (const { key, value } of changes)
    if (!isDeepStrictEqual(valueAt(parseSettings(text, path), key), value)) text = withSetting(text, key, value);
  parseSettings(text, path);
  if (Buffer.byteLength(text) > MAX_SETTINGS_BYTES)
    throw new Fault(`${path} would be larger than the limit of ${MAX_SETTINGS_BYTES / 1024} KB.`);
  if (text !== source) writeSettings(path, text);
}

export function writeSettings(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeWhole(path, text);
}

/** A file that does not parse is left alone. */
export function writeChecks(path: string, checks: readonly Check[] | undefined): void {
  const source = readOptional(path, MAX_SETTINGS_BYTES) ?? "{}\n";
  parseSettings(source, path);
  writeSettings(path, withSetting(source, ["checks"], checks));
}
