/** The common runners name their passing tests only when asked, so Belay asks. Nothing else in a command changes. */
import { join } from "node:path";
import { catchFault } from "../../system/fault.ts";
import { parseJson } from "../../system/json.ts";
import { quoteShell } from "../../system/shell/syntax.ts";
import { listFolder, readOptional } from "../../system/storage/files.ts";

const MAX_BYTES = 1024 * 1024;
const LAUNCHER =
  /^(?:\w+=\S* +)*(?:(?:npx|bunx|pnpm(?: exec)?|yarn|(?:uv|poetry|pdm) run|(?:\S*\/)?python[\d.]* -m) +)*(?:\S*\/)?/;
const SCRIPT = /^(npm|pnpm|yarn) +(?:run +([\w:.-]+)|(test))((?: +(?:--silent|-s))?(?: .*)?)$/;

export interface Asking {
  command: string;
  /** With the package script that it runs, to find the reports that they name. */
  text: string;
}

function read(path: string): string {
  return (
    catchFault(
      () => readOptional(path, MAX_BYTES),
      () => "",
    ) ?? ""
  );
}

export function scriptOf(cwd: string, name: string): string {
  const { scripts } = Object(parseJson(read(join(cwd, "package.json")).replace(/^\uFEFF/, "")));
  return String(scripts?.[name] ?? "");
}

/** The last command of a chain, if words added at the end are certain to reach it, in this folder. */
function lastCommand(text: string): string {
  if (/[|;<>#\n`(\\]|(?<!&)&(?!&)|\b(?:cd|pushd) /.test(text)) return "";
  const last = text.split("&&").at(-1)?.trim() ?? "";
  return /^(?:[^'"]|'[^']*'|"[^"]*")*$/.test(last)
    ? last.replace(LAUNCHER, (found) => (/^(?:pnpm|yarn) +$/.test(found) && SCRIPT.test(last) ? found : ""))
    : "";
}

/** `file` is where a report may be written. A runner that has reporters of its own is left as it is. */
export function askForNames(command: string, cwd: string, file: string): Asking {
  const last = lastCommand(command.trim());
  const [, manager, named, plain, rest = ""] = SCRIPT.exec(last) ?? [];
  const script = manager ? scriptOf(cwd, named ?? plain ?? "") : "";
  const text = `${command} ${script}`;
  const passed = rest.replace(/^ +(?:--silent|-s)\b/, "");
  // Any other option of the package manager may choose another package's script.
  const runner = !manager
    ? last
    : /^$|^ +-- |^ +[\w./]+$/.test(passed)
      ? `${lastCommand(script)}${passed.replace(/^ +-- /, " ")}`
      : "";
  const words = runner.includes(" -- ") ? "" : wordsFor(runner, cwd, quoteShell(file));
  const dashes = manager === "npm" && !/ -- /.test(passed) ? " --" : "";
  return { command: words ? `${command.trim()}${dashes} ${words}` : command, text };
}

function wordsFor(runner: string, cwd: string, file: string): string {
  if (
    /^vitest\b(?! +(?:bench|list|init))/.test(runner) &&
    !/--(?:reporter|outputFile|config|merge)|\s-c\b/.test(runner)
  ) {
    const configs = listFolder(cwd).filter((name) => /^vite(?:st)?\.config\./.test(name));
    const chosen = configs.some((name) => /\breporters\b/.test(read(join(cwd, name))));
    return chosen ? "" : `--reporter=default --reporter=junit --outputFile.junit=${file}`;
  }
  if (/^jest(?: |$)/.test(runner) && !/--(?:json|outputFile)/.test(runner)) return `--json --outputFile=${file}`;
  if (/^pytest(?: |$)/.test(runner) && !/junit/.test(runner)) return `--junitxml=${file}`;
  return /^go test(?: |$)/.test(runner) && !/ --?(?:v|json|args)\b/.test(runner) ? "-v" : "";
}
