/** The files that a shell command names. A guess is enough: a miss only delays a rule until the file is read. */
import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";

const MAX_COMMAND_CHARS = 8_000;
const WORD = /"([^"\n]*)"|'([^'\n]*)'|(?:\\ |[^\s"'`;&|<>()=,])+/g;

/** Absolute paths, looked for after the command has run, so that a file it made counts. */
export function pathsNamedIn(command: string, cwd: string): string[] {
  const paths = new Set<string>();
  let folder = cwd;
  let before = "";
  for (const written of wordsOf(command.slice(0, MAX_COMMAND_CHARS))) {
    const word = written.replace(/::.*|:\d[\d:]*$/, "");
    const path = [resolve(folder, word), resolve(cwd, word)].find(existsSync);
    // The `test` of `npm test` does not name the folder of that name.
    if (word && path && (before === "cd" || word.includes("/") || statSync(path).isFile())) paths.add(path);
    if (path && before === "cd") folder = path;
    before = word;
  }
  return [...paths];
}

/** Quoted text is one name, or a script that holds several. */
function wordsOf(text: string): string[] {
  return [...text.matchAll(WORD)].flatMap(([whole, double, single]) => {
    const quoted = double ?? single;
    return quoted === undefined ? whole.replaceAll("\\ ", " ") : [...new Set([quoted, ...wordsOf(quoted)])];
  });
}
