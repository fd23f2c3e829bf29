/** The editor for each kind of part, and those for Pi's files. */
import { Fault } from "../system/fault.ts";
import { isRecord } from "../system/json.ts";
import { fileEditor, hookEditor, itemEditor, serverEditor, tomlKeyEditor } from "./host-editors.ts";
import { isBlankJson, memberAt, parseObject, withoutEmpty, withoutValue, withValue } from "./json-text.ts";
import type { Editor, Part } from "./part.ts";
import { entriesIn, isPackage, sourceIn } from "./sources.ts";

export function editorOf(part: Part, path: string): Editor {
  return {
    package: packageEditor,
    key: part.syntax === "toml" ? tomlKeyEditor : keyEditor,
    block: blockEditor,
    server: serverEditor,
    hook: hookEditor,
    item: itemEditor,
    file: fileEditor,
  }[part.kind](part, path);
}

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
    isAdorned: (text) => isRecord(locate(text).entry),
    put(text, old) {
      // A copy of Belay that has been moved is known only by its old path.
      const { index, entry } = locate(text, old?.value);
      return withValue(text, ["packages", index, ...(isRecord(entry) ? ["source"] : [])], value);
    },
    take: (text, original) =>
      withoutEmpty(withoutValue(text, ["packages", locate(text).index]), ["packages"], original),
    isBlank: isBlankJson,
  };
}

function keyEditor({ at, value, syntax }: Part, path: string): Editor {
  return {
    label: `the key ${at.join(".")}`,
    find: (text) => memberAt(parseObject(text, path, syntax && "jsonc"), at, path),
    put: (text) => withValue(text, at, value),
    take: (text, original) => withoutEmpty(withoutValue(text, at), at.slice(0, -1), original),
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
