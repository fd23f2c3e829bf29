/** Exports and files that nothing uses. Any doubt counts as a use. */
import { posix } from "node:path";
import type { Definition } from "../map/outline.ts";
import { listOf } from "../system/wording.ts";
import { withPassedOn } from "./entries.ts";
import type { Finding } from "./finding.ts";
import { fullName, type Source } from "./inventory.ts";
import type { Link } from "./links.ts";
import { isProse, type Mentions } from "./mentions.ts";
import type { Reach } from "./reach.ts";
import { isScript, type Token } from "./tokens.ts";

/** What one file offers, going by its own text. */
export interface Offer {
  file: Source;
  exports: { symbol: Definition; usedHere: boolean; isDefault: boolean }[];
  /** It can be run, or registers something by being loaded. */
  runs: boolean;
}

const RUNS = /^#!|^if __name__\b|\brequire\.main\b|\bimport\.meta\.main\b|^(?:await )?[\w$.]+\(|^@|^declare /m;
const MARKED = /@(?:public|api|deprecated)\b|\/\/ ?export |\/\/go:/;
const DEFAULT =
  /(?:\bexport\s+default|\bmodule\.exports\s*=|\bexport\s*=)\s*(?:async\s+)?(?:function\W+|class\s+)?([\w$(, )]+)/g;

/** An annotation may register what it marks. */
export function isAnnotated({ line, name }: Definition, lines: readonly string[]): boolean {
  let top = line - 1;
  while (top > line - 30 && lines[top - 1]?.trim() && !/[;{}:]\s*$/.test(lines[top - 1] ?? "")) top--;
  const head = lines.slice(Math.max(0, top), line).join("\n");
  const annotations = head.slice(0, head.lastIndexOf(name) >>> 0).replace(/#\[(?:derive|inline|allow|must_use)\b/g, "");
  return MARKED.test(head) || /^\s*(?:@\w|#\[|\[[A-Z])/m.test(head.includes(name) ? annotations : head);
}

export function offerOf(file: Source, text: string, tokens: readonly Token[]): Offer {
  const script = isScript(file.language);
  const lines = text.split("\n");
  const seen = new Map<string, number[]>(file.symbols.map(({ name }) => [name, []]));
  for (const { text: written, kind, line } of tokens) {
    if (kind === "word") seen.get(written)?.push(line);
    else if (kind === "literal" && !script) for (const word of written.match(/\w+/g) ?? []) seen.get(word)?.push(line);
  }
  const defaults = new Set(
    script ? [...text.matchAll(DEFAULT)].flatMap(([, names = ""]) => names.split(/[(, )]+/)) : [],
  );
  const renamed = new Set(
    script
      ? text.match(/(?<![\w$])[\w$]+(?= as [\w$]+\s*[,}])|(?<=[\w$]: |exports\.[\w$]+ = )[\w$]+(?=\s*[,};])/g)
      : [],
  );
  const listsItself = (line: number): boolean =>
    /^(?:export \{|export default \w+;?$|module\.exports)/.test(lines[line - 1] ?? "");
  const holdsMain = new Set(file.symbols.filter(({ name }) => /^main$/i.test(name)).map(({ owner }) => owner));
  const exports = file.symbols.flatMap((symbol) => {
    const { name, line, endLine, signature } = symbol;
    if (!isFreeStanding(file, symbol) || holdsMain.has(name) || isAnnotated(symbol, lines)) return [];
    if (renamed.has(name) && !signature.startsWith("export ")) return [];
    const usedHere = seen.get(name)?.some((at) => (at < line || at > endLine) && !listsItself(at)) ?? false;
    return { symbol, usedHere, isDefault: name === "default" || defaults.has(name) };
  });
  return { file, exports, runs: RUNS.test(text) };
}

/** Methods may answer an interface, subclasses may be found through their base, and Go's grouped constants count up. */
function isFreeStanding({ language }: Source, { name, exported, owner, kind, signature }: Definition): boolean {
  // An operator, or a Ruby name that ends in a sign, is not one token, so its uses are not seen.
  if (!exported || kind === "module" || /[^\p{L}\p{N}_$]/u.test(name)) return false;
  if (isScript(language)) return !owner;
  if (language === "go" && kind === "constant") return /^(?:const|var) /.test(signature);
  if (kind === "class" && /\w ?[(:<] ?\w|\b(?:extends|implements)\b/.test(signature)) return false;
  if (language === "java" || language === "csharp")
    return kind === "method" ? /\bstatic\b/.test(signature) : kind !== "constant";
  return !owner && kind !== "method";
}

export interface Usage {
  links: ReadonlyMap<string, readonly Link[]>;
  mentions: Mentions;
  entries: ReadonlySet<string>;
  reach: Reach;
}

export class Uses {
  readonly #usage: Usage;
  readonly #incoming = new Map<string, (Link & { from: string })[]>();
  /** Scripts of which every export is public, and those of which it may be used unseen. */
  readonly #public: Set<string>;
  readonly #open: Set<string>;

  constructor(usage: Usage, offers: readonly Offer[]) {
    this.#usage = usage;
    const { links, entries, mentions } = usage;
    for (const [from, all] of links)
      for (const link of all) {
        const known = this.#incoming.get(link.target) ?? [];
        known.push({ ...link, from });
        this.#incoming.set(link.target, known);
      }
    const paths = offers.map(({ file }) => file.path);
    const alone = (path: string): boolean => !this.#incoming.has(path);
    // Where nearly nothing in a folder is imported, something loads the folder.
    const loaded = [...Map.groupBy(paths, posix.dirname).values()]
      .filter((all) => all.length >= 5 && all.filter(alone).length > 0.8 * all.length)
      .flat();
    const unseen = paths.filter(
      (path) =>
        mentions.mayBeComputed(path) ||
        (this.#incoming.get(path)?.some(({ whole }) => whole) ?? mentions.namesFile(path)),
    );
    this.#public = withPassedOn(entries, links);
    const byConvention = loaded.filter((path) => /\.(?:[cm]?[jt]sx?|py)$/.test(path));
    this.#open = withPassedOn([...entries, ...unseen, ...byConvention], links);
  }

  isPublic(file: Source, symbol: Definition): boolean {
    if (!symbol.exported) return false;
    const byName = this.#incoming
      .get(file.path)
      ?.some(({ from, names, passedOn }) => (passedOn || from.endsWith("__init__.py")) && names.includes(symbol.name));
    return byName || (isScript(file.language) ? this.#public.has(file.path) : this.#usage.reach(file, symbol));
  }

  findings({ file, exports, runs }: Offer): Finding[] {
    const { path } = file;
    const script = isScript(file.language);
    const incoming = this.#incoming.get(path) ?? [];
    const starred = incoming.some(({ from, names }) => from.endsWith("__init__.py") && names.includes("*"));
    if (this.#open.has(path) || starred) return [];
    const unused = exports.filter(({ symbol, isDefault }) => {
      if (isDefault && incoming.some(({ names }) => names.includes("default") || names.includes("*"))) return false;
      return !this.#isNamedElsewhere(file, symbol.name) && !this.isPublic(file, symbol);
    });
    const findings = unused.flatMap(({ symbol, usedHere }): Finding | [] => {
      // A type that its own file uses is usually part of a signature that others need.
      if (usedHere && (!script || symbol.kind === "type" || symbol.kind === "class")) return [];
      const name = fullName(symbol);
      const message = `${name} is exported, but ${usedHere ? "used only in its own file" : "nothing uses it"}`;
      const { line, endLine } = symbol;
      return {
        kind: "unused-export",
        path,
        line,
        endLine,
        symbol: name,
        message,
        size: usedHere ? 0 : endLine - line + 1,
      };
    });
    const offered = file.symbols.filter(({ exported, owner }) => exported && !owner);
    const allUnused = unused.length > 0 && unused.filter(({ symbol }) => !symbol.owner).length === offered.length;
    // In other languages a file needs no import to be used, and may hold more than its outline shows.
    const mayStandAlone = script || file.language === "python" || file.language === "java";
    if (!mayStandAlone || !allUnused || incoming.length > 0 || runs) return findings;
    const message = `Nothing imports this file or uses ${listOf(offered.map(fullName), 3)}`;
    return [{ kind: "unused-file", path, line: 1, message, size: offered.length }, ...findings];
  }

  #isNamedElsewhere(file: Source, name: string): boolean {
    const script = isScript(file.language);
    const incoming = this.#incoming.get(file.path) ?? [];
    if (name === "default") return false;
    return this.#usage.mentions.usersOf(name).some((user) => {
      // A package's manifest says what is public. Elsewhere, the documentation does.
      if (user === file || (script && isProse(user.path))) return false;
      if (!script || !isScript(user.language) || incoming.some(({ from }) => from === user.path)) return true;
      // The import may pass through a file that re-exports it, or an alias that cannot be followed.
      const imported = user.imports.some(({ names }) => names.includes(name));
      return imported || !user.symbols.some((other) => other.name === name);
    });
  }
}
