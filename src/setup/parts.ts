/** A part is a piece of someone else's file that setup owns. Each kind says how it is found, put in and taken out. */
import { isDeepStrictEqual } from "node:util";
import { type Static, Type } from "typebox";
import { Fault } from "../system/fault.ts";
import { valueAt } from "../system/settings-edit.ts";
import type { Content } from "./disk.ts";
import { isObject, parseObject, withoutValue, withValue } from "./json-text.ts";
import { entriesIn, isPackage, sourceIn } from "./sources.ts";

export const PartSchema = Type.Object({
  kind: Type.Enum(["package", "key", "block"]),
  /** What it belongs to: `belay`, or a pack. */
  owner: Type.String(),
  /** Its place in the file: a package's name, a path of keys, or a block's two markers. */
  at: Type.Array(Type.String(), { minItems: 1 }),
  value: Type.Unknown(),
});
export type Part = Static<typeof PartSchema>;

export interface Editor {
  label: string;
  /** What is in the part's place; undefined for nothing. */
  find(text: string): unknown;
  /** Whether the user has added something that `put` keeps and `take` would lose. */
  isAdorned?(text: string): boolean;
  /** `old` is the part that this one replaces. */
  put(text: string, old?: Part): string;
  /** `original` is the file without any part, which shows what was made only to hold this one. */
  take(text: string, original: Content): string;
  /** Whether the text says nothing at all. */
  isBlank(text: string): boolean;
}

export const isSamePlace = (a: Part, b: Part): boolean => a.kind === b.kind && isDeepStrictEqual(a.at, b.at);

export function editorOf(part: Part, path: string): Editor {
  return { package: packageEditor, key: keyEditor, block: blockEditor }[part.kind](part, path);
}

function withoutEmpty(text: string, key: readonly string[], original: Content, path: string): string {
  const value = valueAt(parseObject(text, path), key);
  const isOurs = key.length > 0 && valueAt(parseObject(original, path), key) === undefined;
  return isOurs && value && Object.keys(value).length === 0
    ? withoutEmpty(withoutValue(text, key), key.slice(0, -1), original, path)
    : text;
}

const isBlankJson = (text: string): boolean => /^\s*(?:\{\s*\}\s*)?$/.test(text);

function packageEditor({ at: [name = ""], value }: Part, path: string): Editor {
  const locate = (text: string, known = value): { index: number; entry: unknown } => {
    const entries = entriesIn(text, path);
    const sources = entries.map(sourceIn);
    const exact = sources.indexOf(String(known));
    const index = exact >= 0 ? exact : sources.findIndex((source) => isPackage(source, name, path));
    return { index: index < 0 ? entries.length : index, entry: entries[index] };
  };
  return {
    label: `the package ${value}`,
    find: (text) => sourceIn(locate(text).entry) || undefined,
    isAdorned: (text) => isObject(locate(text).entry),
    put(text, old) {
      // A copy of Belay that has been moved is known only by its old path.
      const { index, entry } = locate(text, old?.value);
      return withValue(text, ["packages", index, ...(isObject(entry) ? ["source"] : [])], value);
    },
    take: (text, original) =>
      withoutEmpty(withoutValue(text, ["packages", locate(text).index]), ["packages"], original, path),
    isBlank: isBlankJson,
  };
}

function keyEditor({ at, value }: Part, path: string): Editor {
  return {
    label: `the key ${at.join(".")}`,
    find: (text) =>
      at.reduce<unknown>(
        (holder, step, depth) => {
          if (holder === undefined || isObject(holder)) return holder?.[step];
          throw new Fault(`${path}: "${at.slice(0, depth).join(".")}" must be an object. Repair it first.`);
        },
        parseObject(text, path),
      ),
    put: (text) => withValue(text, at, value),
    take: (text, original) => withoutEmpty(withoutValue(text, at), at.slice(0, -1), original, path),
    isBlank: isBlankJson,
  };
}

function blockEditor({ at: [start = "", end = ""], value }: Part, path: string): Editor {
  // A marker counts only on a line of its own, so prose may mention it.
  const offsets = (text: string, marker: string): number[] =>
    [...text.matchAll(/^.+$/gm)].flatMap((line) =>
      line[0].trim() === marker ? line.index + line[0].indexOf(marker) : [],
    );
  const locate = (text: string): [from: number, to: number] | undefined => {
    const [starts, ends] = [offsets(text, start), offsets(text, end)];
    const [from = 0, to = 0] = [starts[0], ends[0]];
    if (starts.length + ends.length === 0) return undefined;
    if (starts.length === 1 && ends.length === 1 && from < to) return [from, to + end.length];
    throw new Fault(`${path} must hold one ${start} and then one ${end}, or neither. Repair it first.`);
  };
  return {
    label: `the block ${start}`,
    find(text) {
      const span = locate(text);
      // Formatters add blank lines and change line endings, and neither is an edit.
      return (
        span &&
        text
          .slice(span[0] + start.length, span[1] - end.length)
          .trim()
          .replace(/\s*\n/g, "\n")
      );
    },
    put(text) {
      const eol = text.includes("\r\n") ? "\r\n" : "\n";
      const block = `${start}\n${value}\n${end}`.replaceAll("\n", eol);
      const span = locate(text);
      return span ? text.slice(0, span[0]) + block + text.slice(span[1]) : text + (text && eol) + block + eol;
    },
    take(text) {
      const [from, to] = locate(text) ?? [];
      if (from === undefined) return text;
      const [before, after] = [text.slice(0, from), text.slice(to).replace(/^\r?\n/, "")];
      const shorter = before.replace(/\r?\n$/, "");
      // The line break that came with the block stays if it now parts two of the user's lines.
      return (after && shorter && !shorter.endsWith("\n") ? before : shorter) + after;
    },
    isBlank: (text) => !text.trim(),
  };
}
