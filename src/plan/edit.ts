/** Edits by position, so that every byte they do not concern survives. */
import { Fault } from "../system/fault.ts";
import { readSections, requireLayout } from "./layout.ts";
import { bodyStart, lineEnd } from "./markdown.ts";
import { idKey, normaliseFile } from "./normalise.ts";
import { renderFile } from "./render.ts";
import { isAbandonedLine } from "./sections.ts";
import type { SliceSource } from "./slices.ts";
import { insertion, type Splice, splice } from "./splice.ts";

export { rewritePlan } from "./rewrite.ts";
export { setTicks } from "./ticks.ts";

/** Adds the files a slice does not list yet. Throws a `Fault` if the text cannot be read or has no such slice. */
export function addSliceFiles(text: string, sliceId: string, files: readonly string[]): string {
  const source = requireLayout(text).slices.find(({ slice }) => idKey(slice.id) === idKey(sliceId));
  if (!source) throw new Fault(`The plan has no slice ${sliceId}.`);
  const listed = new Set(source.slice.files.map(normaliseFile));
  const added = [...new Set(files.map(normaliseFile))].filter((file) => file !== "" && !listed.has(file));
  return added.length === 0 ? text : splice(text, [filesInsertion(text, source, added.map(renderFile))]);
}

/** Works on any text, because a person can always abandon. */
export function markAbandoned(text: string): string {
  const outline = readSections(text);
  const status = "Status: abandoned";
  const marked = outline.ok ? outline.preamble.some(isAbandonedLine) : /^Status: abandoned$/m.test(text);
  if (marked) return text;
  const top = bodyStart(text);
  const titleEnd = outline.ok ? outline.title?.end : text.startsWith("# ", top) ? top : undefined;
  if (titleEnd === undefined) return splice(text, [insertion(top, `${status}\n\n`)]);
  const at = lineEnd(text, titleEnd);
  const spaced = /^(?:\r\n|\r(?!\n)|\n){2}/.test(text.slice(at, at + 4));
  return splice(text, [insertion(at, `\n\n${status}${spaced ? "" : "\n"}`)]);
}

function filesInsertion(text: string, source: SliceSource, files: readonly string[]): Splice {
  const field = source.fields.find(({ name }) => name === "files");
  if (!field) {
    const sibling = source.fields[0]?.label;
    const prefix = sibling ? text.slice(sibling.start, sibling.textStart) : `${" ".repeat(source.head.indent + 2)}- `;
    return insertion(lineEnd(text, source.head.end), `\n${prefix}Files: ${files.join(", ")}`);
  }
  const last = field.below.at(-1);
  if (last?.marker) {
    const prefix = text.slice(last.start, last.textStart);
    return insertion(lineEnd(text, last.end), files.map((file) => `\n${prefix}${file}`).join(""));
  }
  const { text: written, textEnd } = last ?? field.label;
  const comma = (field.bare && !last) || /[,;]$/.test(written) ? "" : ",";
  return insertion(textEnd, `${comma} ${files.join(", ")}`);
}
