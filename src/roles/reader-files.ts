/** A reader's `read` and `ls`. */

import { readdirSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import { Type } from "typebox";
import { Fault } from "../system/fault.ts";
import type { Project } from "../system/project.ts";
import type { Redact } from "../system/secrets/redact.ts";
import { readOptional } from "../system/storage/files.ts";
import { plural, shorten } from "../system/text/wording.ts";
import { confine, ignoredAmong, isGits } from "./confine.ts";
import type { Tool } from "./models.ts";

const MAX_FILE_BYTES = 4 * 1024 * 1024;
const MAX_LINES = 600;
const MAX_LINE_CHARS = 1_000;
const MAX_CHARS = 30_000;
const MAX_ENTRIES = 300;

export type Redactor = () => Promise<Redact>;

export type Documents = ReadonlyMap<string, string>;

/** Throws when a reader may not see the file, or there is none. */
export async function readConfined(project: Project, asked: string): Promise<{ path: string; text: string }> {
  const path = await confine(project, asked);
  const file = join(project.root, path);
  if (isFolder(file)) throw new Fault(`${asked || "."} is a folder.`);
  const text = readOptional(file, MAX_FILE_BYTES);
  if (text === undefined) throw new Fault(`There is no file ${asked}.`);
  if (text.includes("\0")) throw new Fault(`${asked} is not a text file.`);
  return { path, text };
}

export function readTool(project: Project, redactor: Redactor, documents: Documents = new Map()): Tool {
  return {
    name: "read",
    description: `Read a file, with line numbers, up to ${MAX_LINES} lines at a time. \`offset\` is the first line.`,
    parameters: Type.Object({
      path: Type.String(),
      offset: Type.Optional(Type.Integer()),
      limit: Type.Optional(Type.Integer()),
    }),
    async run({ path, offset = 1, limit = MAX_LINES }: { path: string; offset?: number; limit?: number }) {
      const file = await readConfined(project, path).catch((cause) => {
        const text = documents.get(path);
        if (text === undefined) throw cause;
        return { path, text };
      });
      const text = (await redactor())(file.text, file.path);
      return page(text, Math.max(1, offset), limit > 0 ? Math.min(limit, MAX_LINES) : MAX_LINES);
    },
  };
}

function page(text: string, first: number, most: number): string {
  if (text === "") return "The file is empty.";
  const lines = text.replace(/^\uFEFF|\r?\n$/g, "").split(/\r?\n/);
  if (first > lines.length) return `The file has only ${plural(lines.length, "line")}.`;
  let shown = "";
  let next = first;
  for (; next <= lines.length && next < first + most && shown.length < MAX_CHARS; next++)
    shown += `${next}: ${shorten(lines[next - 1] ?? "", MAX_LINE_CHARS)}\n`;
  return next > lines.length
    ? shown.slice(0, -1)
    : `${shown}[${lines.length} lines in all. Go on with offset ${next}.]`;
}

export function listTool(project: Project): Tool {
  return {
    name: "ls",
    description: "List a folder; by default the project's root.",
    parameters: Type.Object({ path: Type.Optional(Type.String()) }),
    async run({ path: asked = "." }: { path?: string }) {
      const path = await confine(project, asked);
      const folder = join(project.root, path);
      if (!isFolder(folder)) throw new Fault(`There is no folder ${asked}.`);
      const entries = readdirSync(folder, { withFileTypes: true }).filter(({ name }) => !isGits(name));
      const ignored = await ignoredAmong(
        project,
        entries.map(({ name }) => posix.join(path, name)),
      );
      const names = entries
        .filter(({ name }) => !ignored.has(posix.join(path, name)))
        .map((entry) => entry.name + (entry.isDirectory() ? "/" : ""))
        .sort();
      const rest = names.length > MAX_ENTRIES ? [`[and ${names.length - MAX_ENTRIES} more]`] : [];
      return [...names.slice(0, MAX_ENTRIES), ...rest].join("\n") || "The folder is empty.";
    },
  };
}

function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}
