/** Which files name which definitions and files. Strings and configuration count, since reflection reads them. */
import { posix } from "node:path";
import type { Inventory, Source } from "./inventory.ts";
import { isScript, type Token } from "./tokens.ts";

const WORDS = /[\p{L}_$][\p{L}\p{N}_$]*/gu;
const PATHS = /(?<![\w@$-])[\w@$-]*[./][\w@$./-]+/g;
const PROSE = /\.(?:md|txt|rst|adoc)$/i;
/** A record of what once was, or of what was found unused, says nothing of use. */
const RECORD =
  /(?:^|\/)(?:(?:change(?:s|log)|history|news)[^/]*|edc-context\/.*|review-[^/]*\.md|audit[^/]*\.(?:json|txt))$/i;
const COMPUTED_IMPORT =
  /\b(?:import|require|glob|context)\(\s*\[?\s*["'`](\.{1,2}\/[^"'`$*\n]*)(?:\$\{|\*|["']\s*[+,])/g;

export class Mentions {
  readonly #users = new Map<string, Source[]>();
  /** The last two parts of each path or dotted name that some text gives, without an extension. */
  readonly #paths = new Set<string>();
  readonly #stems: Set<string>;
  /** The starts of paths that are completed at run time. */
  readonly #computed = new Set<string>();

  constructor(files: Inventory) {
    const judged = [...files.values()].filter((file) => file.judged);
    for (const { symbols } of judged) for (const { name, exported } of symbols) if (exported) this.#users.set(name, []);
    this.#stems = new Set(judged.map(({ path }) => posix.parse(path).name));
  }

  /** A file in no parsed language has no tokens. */
  add(file: Source, text: string, tokens: readonly Token[] | undefined): void {
    if (!tokens && RECORD.test(file.path)) return;
    const specifiers = new Set(file.imports.map(({ from }) => from));
    const strings = tokens
      ?.filter((token) => token.kind === "literal" && !specifiers.has(token.text.slice(1, -1)))
      .map((token) => token.text)
      .join("\n");
    // In a module, another's name arrives only by an import.
    const loose = tokens && isScript(file.language) ? [] : ((strings ?? text).match(WORDS) ?? []);
    const note = (word: string): void => {
      const users = this.#users.get(word);
      if (users && users.at(-1) !== file) users.push(file);
    };
    for (const word of [...loose, ...file.imports.flatMap(({ names }) => names)]) note(word);
    for (const token of tokens ?? []) if (token.kind === "word") note(token.text);
    for (const path of new Set((strings ?? text).match(PATHS))) this.#notePath(path);
    if (!isScript(file.language)) return;
    for (const [, start = ""] of text.matchAll(COMPUTED_IMPORT))
      this.#computed.add(posix.join(posix.dirname(file.path), start).replace(/^\.\/$/, ""));
  }

  #notePath(written: string): void {
    if (written.length > 300) return;
    const path = written.replace(/\.+$/, "");
    const parts = path.replace(/\.(?:[cm]?[jt]sx?|py)$/, "").split(path.includes("/") ? "/" : ".");
    // `module.handler` and `package.module.Class` name a module before their end.
    for (const [at, part] of parts.entries()) {
      const stem = this.#stems.has(part) ? part : (part.split(".")[0] ?? "");
      if (!this.#stems.has(stem)) continue;
      const folder = parts[at - 1] ?? "";
      this.#paths.add(/^(?:\.*|dist|build|lib|out)$/.test(folder) ? stem : `${folder}/${stem}`);
    }
  }

  usersOf(name: string): readonly Source[] {
    return this.#users.get(name) ?? [];
  }

  /** Whether something other than an import names the file, as a script, a worker or a plugin is named. */
  namesFile(path: string): boolean {
    const { dir, name } = posix.parse(path);
    return this.#paths.has(name) || this.#paths.has(`${posix.basename(dir)}/${name}`);
  }

  mayBeComputed(path: string): boolean {
    for (const start of this.#computed) if (path.startsWith(start)) return true;
    return false;
  }
}

export function isProse(path: string): boolean {
  return PROSE.test(path);
}
