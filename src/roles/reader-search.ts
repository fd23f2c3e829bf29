/** A reader's search. It is git's, so it needs no ripgrep, and it is cut off at the source, so a wide one costs little. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { Type } from "typebox";
import { Fault, unlessFault } from "../system/fault.ts";
import type { Project } from "../system/project.ts";
import type { Redact } from "../system/secrets/redact.ts";
import { shorten } from "../system/text/wording.ts";
import { confine, needRepository } from "./confine.ts";
import type { Tool } from "./models.ts";
import { type Redactor, readConfined } from "./reader-files.ts";

const MAX_MATCHES = 80;
const MAX_LINE_CHARS = 300;
const GREP = [
  ...["-c", "core.quotePath=false", "grep", "--untracked", "-I", "--line-number", "--null", "--threads=1"],
  ...["--no-color", "--no-column", "--no-full-name", "--no-recurse-submodules"],
];
/** Git may be built without Perl's expressions, and a pattern such as `parse(` is meant as plain text. */
const SYNTAXES = ["--perl-regexp", "--extended-regexp", "--fixed-strings"];

interface Search {
  pattern: string;
  path?: string;
  ignoreCase?: boolean;
}

export function searchTool(project: Project, redactor: Redactor): Tool {
  return {
    name: "search",
    description: "Find the lines that match a regular expression. `path` is a file, a folder or a glob such as `*.py`.",
    parameters: Type.Object({
      pattern: Type.String({ minLength: 1, maxLength: 1_000 }),
      path: Type.Optional(Type.String()),
      ignoreCase: Type.Optional(Type.Boolean()),
    }),
    async run({ pattern, path: asked = ".", ignoreCase }: Search, signal) {
      const path = await confine(project, asked);
      await needRepository(project);
      const exists = existsSync(join(project.root, path));
      if (!exists && !/[*?[]/.test(path)) throw new Fault(`There is no file or folder ${asked}.`);
      const where = exists ? `:(literal)./${path}` : `:(glob)${path.includes("/") ? "" : "**/"}${path}`;
      let complaint = "";
      for (const syntax of SYNTAXES) {
        const found = await grep(project, [syntax, ...(ignoreCase ? ["-i"] : []), "-e", pattern, "--", where], signal);
        if (Array.isArray(found))
          return (await describeMatches(project, found, await redactor())) || "No line matches.";
        complaint = found;
      }
      throw new Fault(`The search failed: ${shorten(complaint, MAX_LINE_CHARS)}`);
    },
  };
}

/** Each line is taken from its whole file, redacted, since a line alone may not show that it is part of a key. */
async function describeMatches(project: Project, matches: readonly string[], redact: Redact): Promise<string> {
  const files = new Map<string, string[]>();
  const shown: string[] = [];
  for (const match of matches.slice(0, MAX_MATCHES)) {
    const [path = "", number, line = ""] = match.split("\0");
    if (!files.has(path)) {
      const file = await unlessFault(() => readConfined(project, path));
      files.set(path, file instanceof Fault ? [] : redact(file.text, path).split(/\r?\n/));
    }
    shown.push(
      shorten(`${path}:${number}:${files.get(path)?.[Number(number) - 1] ?? redact(line, path)}`, MAX_LINE_CHARS),
    );
  }
  if (matches.length > MAX_MATCHES) shown.push("[There are more. Narrow the pattern or the path.]");
  return shown.join("\n");
}

/** The matches, one more than are shown, or git's complaint. */
async function grep({ root, repo }: Project, args: string[], signal: AbortSignal): Promise<string[] | string> {
  const env = { ...process.env, ...repo.env };
  const git = spawn("git", [...GREP, ...args], { cwd: root, env, signal, stdio: "pipe", windowsHide: true });
  const lines: string[] = [];
  createInterface(git.stdout).on("line", (line) => {
    // What follows a lone CR arrives as a line of its own, with no path.
    if (lines.length > MAX_MATCHES || !line.includes("\0")) return;
    if (lines.push(line) > MAX_MATCHES) {
      git.stdout.destroy();
      git.kill();
    }
  });
  const [[code], complaint] = await Promise.all([once(git, "close"), text(git.stderr)]);
  return lines.length > 0 || code === 1 ? lines : complaint.trim();
}
