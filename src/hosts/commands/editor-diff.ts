/** `belay diff --files` and `--text`: a change as data, for an editor that draws its own diff. */

import { type FileDiff, readFileDiffs } from "../../proof/snapshot/file-diffs.ts";
import { readTexts } from "../../proof/snapshot/texts.ts";
import { Fault } from "../../system/fault.ts";
import type { Project } from "../../system/project.ts";
import { workSliceChange } from "../../work/records/slice-change.ts";
import type { Answer } from "./console.ts";

export interface FileList {
  /** The two sides, as `--text` takes them. */
  from: string;
  to: string;
  files: ListedFile[];
}

export interface ListedFile extends Pick<FileDiff, "path" | "oldPath" | "kind" | "added" | "deleted"> {
  opaque: NonNullable<FileDiff["opaque"]> | null;
}

export interface Texts {
  /** Null for a file that is absent, binary or too large. */
  texts: { path: string; text: string | null }[];
}

export async function fileList(project: Project, from: string, to: string): Promise<FileList> {
  const files = (await readFileDiffs(project, from, to, 0)).map(({ path, oldPath, kind, added, deleted, opaque }) => {
    return { path, oldPath, kind, added, deleted, opaque: opaque ?? null };
  });
  return { from, to, files };
}

export async function sliceFiles(project: Project, slice: string | undefined, work?: string): Promise<Answer> {
  if (!slice) throw new Fault("--files takes a slice's id, as in `belay diff S1 --files`.");
  const { description, from, to } = await workSliceChange(project, slice, work);
  const list = await fileList(project, from, to);
  const lines = list.files.map(({ path, oldPath, kind, added, deleted, opaque }) => {
    return `  ${kind} ${kind === "renamed" ? `${oldPath} → ` : ""}${path} (${opaque ?? `+${added} -${deleted}`})`;
  });
  return { code: 0, text: [description, ...lines].join("\n"), json: { description, ...list } };
}

export async function sideTexts(project: Project, side: string | undefined, paths: string[]): Promise<Answer> {
  if (!side || !/^[0-9a-f]{40,64}$/.test(side))
    throw new Fault("With --text the target is the `from` or `to` that `belay diff --files --json` gives.");
  const read = await readTexts(project, side, paths);
  const json: Texts = { texts: paths.map((path) => ({ path, text: read.get(path) ?? null })) };
  return { code: 0, text: json.texts.map(({ path, text }) => text ?? `${path}: no text\n`).join(""), json };
}
