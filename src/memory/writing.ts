/** Changes memory files in place. Bytes that are not the change stay as they are, whatever their encoding. */
import { readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { checkOutBelayFolder } from "../system/git/sparse-checkout.ts";
import type { Project } from "../system/project.ts";
import { withLock } from "../system/storage/lock.ts";
import { appendWhole, writeWhole } from "../system/storage/whole-writes.ts";
import { assertKnownFormat, stampFormat } from "./format.ts";
import { readMemory } from "./reading.ts";

const ATTRIBUTES_FILE = ".belay/.gitattributes";
/** Both branches add at the end of these files, which git would otherwise call a conflict. */
const MERGED_WHOLE = ["LOG.md", "DECISIONS.md", "INBOX.md", "HISTORY.md", "IMPORTED.md"];

/** Runs a job while no other process changes memory. Not re-entrant. */
export async function withMemory<T>(project: Project, job: () => Promise<T> | T): Promise<T> {
  await checkOutBelayFolder(project.repo, project.gitDir, project.prefix);
  assertKnownFormat(project);
  return withLock(join(project.local, "memory"), job);
}

/** Takes back each change that the present `allOrNone` has made. */
let undos: (() => void)[] | undefined;

/** For a job that changes several files and does not wait: if one change fails, as on a full disk, none stays. */
export function allOrNone<T>(job: () => T): T {
  const made: (() => void)[] = [];
  undos = made;
  try {
    return job();
  } catch (cause) {
    for (const undo of made.reverse()) undo();
    throw cause;
  } finally {
    undos = undefined;
  }
}

/** Adds a block after a blank line, in the file's own line endings. A new file begins with `title`. */
export function appendBlock(project: Project, path: string, title: string, block: string): void {
  const old = readMemory(project, path) ?? "";
  stampFormat(project);
  if (project.hasGit && MERGED_WHOLE.some((name) => path.endsWith(`/${name}`))) declareMerges(project);
  const gap = old.trim() === "" ? `# ${title}\n\n` : "\n".repeat(2 - endingBreaks(old));
  // One more item of a list goes straight under the last.
  const continues = block.startsWith("- ") && /(?:^|\n)- .*(?:\r?\n)?$/.test(old.slice(-2_000));
  append(project, path, old, `${continues ? gap.slice(1) : gap}${block.trimEnd()}\n`);
}

function endingBreaks(text: string): number {
  return /(?:\r\n|\r(?!\n)|\n){0,2}$/.exec(text.slice(-4))?.[0].replaceAll("\r\n", "\n").length ?? 0;
}

function append(project: Project, path: string, old: string, text: string): void {
  const undo = appendWhole(join(project.root, path), text.replaceAll("\n", lineEndingOf(old)));
  undos?.push(undo);
}

function lineEndingOf(text: string): string {
  return /\r\n?|\n/.exec(text)?.[0] ?? "\n";
}

function declareMerges(project: Project): void {
  const old = readMemory(project, ATTRIBUTES_FILE) ?? "";
  const named = new Set(old.match(/^\S+/gm));
  const lines = MERGED_WHOLE.filter((name) => !named.has(name)).map((name) => `${name} merge=union\n`);
  if (lines.length > 0)
    append(project, ATTRIBUTES_FILE, old, (old && endingBreaks(old) === 0 ? "\n" : "") + lines.join(""));
}

/** Replaces `count` lines, from the line numbered `line`. */
export function replaceLines(
  project: Project,
  path: string,
  line: number,
  count: number,
  lines: readonly string[],
): void {
  const file = join(project.root, path);
  // Latin-1 has one character for each byte, so the other lines come back exactly.
  const old = readFileSync(file, "latin1");
  const all = old.split(/(?<=\n|\r(?!\n))/);
  const unended = lines.length > 0 && line - 1 + count >= all.length && endingBreaks(old) === 0;
  const text = lines.join(lineEndingOf(old)) + (lines.length === 0 || unended ? "" : lineEndingOf(old));
  all.splice(line - 1, count, Buffer.from(text).toString("latin1"));
  writeWhole(file, Buffer.from(all.join(""), "latin1"));
  undos?.push(() => {
    // In place, since there may be no room for a second copy.
    writeFileSync(file, old, { encoding: "latin1", flag: "r+" });
    truncateSync(file, old.length);
  });
}
