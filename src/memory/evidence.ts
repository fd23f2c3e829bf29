/** Belay copies each excerpt from the file itself, so evidence cannot be made up. */
import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { Fault } from "../system/fault.ts";
import { isIgnored, type Project, relativePosix } from "../system/project.ts";
import type { Redact } from "../system/secrets/redact.ts";
import { redactFile } from "../system/secrets/redact-diff.ts";
import { plural, printable, shorten } from "../system/text/wording.ts";
import { readMemory } from "./reading.ts";
import type { Excerpt } from "./render-entry.ts";

const MAX_EXCERPT_LINES = 30;
const MAX_LINE_CHARS = 300;

/** `place` is `path:line` or `path:first-last`. A place that is not there is a fault. */
export async function excerptAt(project: Project, place: string, redact: Redact): Promise<Excerpt> {
  const [, written = "", first = "", last = first] =
    /^`?(.+?)(?::|#L)(\d+)(?:-L?(\d+))?(?::\d+)?`?$/.exec(place.trim()) ?? [];
  if (!written || /[`\n]/.test(written))
    throw new Fault(`Give evidence as path:line or path:first-last, not "${place}".`);
  const path = relativePosix(project.root, resolve(project.root, written));
  const text = readMemory(project, path);
  if (text === undefined) throw new Fault(`There is no file ${path}.`);
  if (project.hasGit && (await isIgnored(project, path))) {
    throw new Fault(`Git ignores ${path}, and the log is committed, so it is not quoted. Describe it in the body.`);
  }
  const plain = text.replace(/^\uFEFF|(?:\r\n?|\n)$/g, "").replace(/\r\n?/g, "\n");
  // A link is withheld by the name of the file that it leads to, too.
  const names = [path, relativePosix(project.root, realpathSync.native(resolve(project.root, path)))];
  const lines = redactFile(redact, plain, names).split("\n");
  const from = Number(first);
  if (from < 1 || from > lines.length || Number(last) < from) {
    throw new Fault(`${path} has ${plural(lines.length, "line")}, so ${place} is not in it.`);
  }
  const to = Math.min(Number(last), lines.length, from + MAX_EXCERPT_LINES - 1);
  const quoted = lines.slice(from - 1, to).map((line) => shorten(printable(line), MAX_LINE_CHARS));
  return { path, lines: to > from ? `${from}-${to}` : `${from}`, text: quoted.join("\n") };
}
