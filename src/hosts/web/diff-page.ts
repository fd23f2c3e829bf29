/** A change, for a person to read and comment on. */
import { type Static, Type } from "typebox";
import { isGenerated, isLockFile } from "../../proof/file-kinds.ts";
import type { FileDiff } from "../../proof/snapshot/file-diffs.ts";
import { Fault } from "../../system/fault.ts";
import { prompt } from "../../system/prompts.ts";
import { codeBlock } from "../../system/text/markdown.ts";
import { shorten } from "../../system/text/wording.ts";
import { paintRows } from "./diff-paint.ts";
import type { Side } from "./diff-rows.ts";
import type { DiffSheet, Lines } from "./diff-sheet.ts";
import { type Page, parseAnswer } from "./page.ts";

const MAX_QUOTED_LINES = 20;
const MAX_QUOTED_CHARS = 300;

/** `id` names the file in requests, since the path is only as it is shown. */
export type FileData = Omit<FileDiff, "hunks"> & { id: number; generated: boolean };

export interface DiffData extends Pick<DiffSheet, "description" | "facts" | "notes"> {
  files: FileData[];
}

const Line = Type.Integer({ minimum: 1 });
const AnswerSchema = Type.Object({
  note: Type.String(),
  comments: Type.Array(
    Type.Object({
      file: Type.Integer(),
      /** Absent for a comment on the whole file. */
      range: Type.Optional(Type.Object({ side: Type.Enum(["old", "new"]), line: Line, endLine: Line })),
      text: Type.String(),
    }),
  ),
});

export type DiffAnswer = Static<typeof AnswerSchema>;

export interface Comment {
  path: string;
  /** Only after a rename. Lines on the old side are counted in this file. */
  oldPath?: string;
  line: number | null;
  endLine: number | null;
  side: Side | null;
  quote: string;
  text: string;
}

export interface Feedback {
  note: string;
  comments: Comment[];
}

/** Unlike `printable`, it drops nothing: in code, an escape sequence is something to review. */
function visible<T>(value: T): T {
  const show = (text: string): string => text.replace(/[^\P{Cc}\n\t]|\p{Bidi_Control}/gu, "\uFFFD");
  return JSON.parse(JSON.stringify(value, (_key, one) => (typeof one === "string" ? show(one) : one)));
}

export function diffPage(sheet: DiffSheet): Page<Feedback> {
  const { description, facts, notes } = sheet;
  const fileAt = (id: number): FileDiff => {
    const file = sheet.files[id];
    if (!file) throw new Fault("This diff has no such file.");
    return file;
  };
  const asked = (query: URLSearchParams): FileDiff => fileAt(Number(query.get("file")));
  const files = sheet.files.map(({ hunks: _, ...file }, id) => {
    return { ...file, id, generated: isLockFile(file.path) || isGenerated(file.path) };
  });

  const commentOf = async ({ file, range, text }: DiffAnswer["comments"][number]): Promise<Comment> => {
    const { path, oldPath } = fileAt(file);
    const names = { path, ...(oldPath !== path && { oldPath }) };
    if (!range) return { ...names, line: null, endLine: null, side: null, quote: "", text: text.trim() };
    const { side, line, endLine } = range;
    const { rows } = await sheet.linesOf(fileAt(file));
    const quoted = rows.filter(({ [side]: number = 0 }) => line <= number && number <= endLine);
    if (quoted.at(-1)?.[side] !== endLine) throw new Fault(`${path} has no lines ${line} to ${endLine} on that side.`);
    return { ...names, line, endLine, side, quote: quoted.map((row) => row.text).join("\n"), text: text.trim() };
  };
  return {
    name: "diff",
    title: visible(description),
    reads: {
      diff: (): DiffData => visible({ description, facts, notes, files }),
      lines: async (query): Promise<Lines> => visible(await sheet.linesOf(asked(query))),
      // Apart from the lines, which can be read and commented on while this is worked out.
      paint: async (query) => paintRows(asked(query).path, visible((await sheet.linesOf(asked(query))).rows)),
    },
    async answer(body) {
      const { note, comments } = parseAnswer(AnswerSchema, body);
      const said = comments
        .filter(({ text }) => text.trim())
        .sort((a, b) => a.file - b.file || (a.range?.line ?? 0) - (b.range?.line ?? 0));
      return { note: note.trim(), comments: await Promise.all(said.map(commentOf)) };
    },
  };
}

export function describeFeedback(description: string, { note, comments }: Feedback): string {
  const entries = comments.map((comment, at) =>
    [`${at + 1}. ${placeOf(comment)}`, comment.side && fenced(comment.quote), comment.text].filter(Boolean).join("\n"),
  );
  return prompt("hosts/web/diff-feedback", { description, comments: [note, ...entries].filter(Boolean).join("\n\n") });
}

function placeOf({ path, oldPath, line, endLine, side }: Comment): string {
  if (!side) return `${path} (the whole file)`;
  const place = `${path}:${line}${endLine === line ? "" : `-${endLine}`}`;
  return side === "new" ? `${place} (new side)` : `${place} (old side: ${oldPath ?? "the file"} before the change)`;
}

/** The fence is longer than any in the code, so the code cannot pass for the person's words. */
function fenced(quote: string): string {
  const lines = quote.split("\n");
  const code = lines.slice(0, MAX_QUOTED_LINES).map((line) => shorten(line, MAX_QUOTED_CHARS));
  if (lines.length > code.length) code.push(`… and ${lines.length - code.length} more`);
  return codeBlock(code.join("\n"));
}
