import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface, type Interface } from "node:readline/promises";
import type { Dialog, Question } from "../../system/dialog.ts";
import { errorCode } from "../../system/fault.ts";
import { git } from "../../system/git/git.ts";
import { lazily } from "../../system/lazily.ts";
import { findBash } from "../../system/process/bash.ts";
import { printable } from "../../system/text/wording.ts";

const { stdin, stderr } = process;
let unfinishedLine = false;
let lastStep = "";
let asking: Interface | undefined;

/** At a terminal, one line that is rewritten. In a log, one line for each step. */
export function showProgress(line: string): void {
  const plain = printable(line).replace(/\s+/g, " ");
  if (stderr.isTTY) {
    stderr.write(`\r\x1b[K${plain.slice(0, (stderr.columns || 80) - 1)}`);
    unfinishedLine = true;
    return;
  }
  const step = plain.replace(/, \d+ s(: .*)?$/, "");
  if (step !== lastStep) stderr.write(`${step}\n`);
  lastStep = step;
}

/** Escape skips. Ctrl-C still cancels, though the terminal no longer turns it into a signal. */
export function onEscape(skip: () => void): () => void {
  if (!stdin.isTTY || !stderr.isTTY) return () => {};
  const onKey = (key: Buffer): void => {
    if (key.toString() === "\x1b") skip();
    if (key.includes(3)) process.kill(process.pid, "SIGINT");
  };
  stdin.setRawMode(true).on("data", onKey).resume();
  return () => stdin.setRawMode(false).off("data", onKey).pause();
}

export function writeLine(stream: NodeJS.WriteStream, text: string): void {
  if (unfinishedLine || asking) stderr.write("\r\x1b[K");
  unfinishedLine = false;
  stream.write(`${text}\n`);
  // A page's address arrives while the question is open, which must stay the last line.
  asking?.prompt(true);
}

/** Ctrl-C and Ctrl-D are no answer. */
async function readLine(query: string, signal?: AbortSignal): Promise<string | undefined> {
  const lines = createInterface({ input: stdin, output: stderr });
  asking = lines;
  try {
    return await lines.question(query, { signal });
  } catch (cause) {
    if (errorCode(cause) !== "ABORT_ERR") throw cause;
    stderr.write("\n");
    return undefined;
  } finally {
    asking = undefined;
    lines.close();
  }
}

/** The terminal's device, for a program that has to ask the person itself. Windows has none to name. */
export function terminalDevice(): string | undefined {
  if (!stdin.isTTY || process.platform === "win32") return undefined;
  const { status, stdout } = spawnSync("tty", { stdio: ["inherit", "pipe", "ignore"], encoding: "utf8" });
  return status === 0 ? stdout.trim() : undefined;
}

export function terminalDialog(): Dialog | undefined {
  if (!stdin.isTTY || !stderr.isTTY) return undefined;
  return {
    show: (text) => writeLine(stderr, `${printable(text)}\n`),
    async choose<T extends string>({ title, body, options, signal }: Question<T>): Promise<T | undefined> {
      const answers = Object.keys(options) as T[];
      const digits = String(answers.length).length;
      const list = answers.map((answer, index) => `  ${String(index + 1).padStart(digits)}) ${options[answer]}`);
      writeLine(stderr, printable([title, ...(body ? [body, ""] : []), ...list].join("\n")));
      for (;;) {
        const typed = await readLine(`Choose 1-${answers.length}: `, signal);
        const answer = answers[Number(typed) - 1];
        if (typed === undefined || answer) return answer;
      }
    },
    input: (title, signal) => readLine(`${printable(title)} `, signal),
    async edit(title, text) {
      writeLine(stderr, printable(title));
      const folder = mkdtempSync(join(tmpdir(), "belay-edit-"));
      const file = join(folder, "EDIT.md");
      try {
        writeFileSync(file, text);
        const editor = await git({ top: process.cwd(), env: {} }, ["var", "GIT_EDITOR"]);
        const { execa } = await lazily(() => import("execa"));
        const { failed } = await execa(findBash(), ["-c", `${editor} "$1"`, "belay", file], {
          stdio: "inherit",
          reject: false,
        });
        const edited = readFileSync(file, "utf8");
        return failed || edited === text ? undefined : edited;
      } finally {
        rmSync(folder, { recursive: true, force: true });
      }
    },
  };
}
