/** The exports of one file that could be unused, going by its own text. */
import type { Definition } from "../map/outline.ts";
import type { Source } from "./inventory.ts";
import { isScript, type Token } from "./tokens.ts";

export interface Offer {
  file: Source;
  exports: { symbol: Definition; usedHere: boolean; isDefault: boolean }[];
  /** It can be run, or registers something by being loaded. */
  runs: boolean;
}

const RUNS = /^#!|^if __name__\b|\brequire\.main\b|\bimport\.meta\.main\b|^(?:await )?[\w$.]+\(|^@|^declare /m;
const REGISTERS = /= (?:[\w$.]+\.)?register\w*[<(]/;
const LISTS = /\bexport\s*(?:type\s*)?\{|\bexports\b|\bexport default \{/;
/** A definition that may be exported under another name. */
const RENAMED = /(?<![\w$])(?:[\w$]+(?= as [\w$]+\s*[,}])|(?<=[\w$]: |exports\.[\w$]+ = )[\w$]+(?=\s*[,};\n]))/g;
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
  const renamed = new Set(script && LISTS.test(text) ? text.match(RENAMED) : []);
  const listsItself = (line: number): boolean =>
    /^(?:export \{|export default \w+;?$|module\.exports)/.test(lines[line - 1] ?? "");
  const holdsMain = new Set(file.symbols.filter(({ name }) => /^main$/i.test(name)).map(({ owner }) => owner));
  const exports = file.symbols.flatMap((symbol) => {
    const { name, line, endLine, signature } = symbol;
    if (!isFreeStanding(file, symbol) || holdsMain.has(name) || isAnnotated(symbol, lines)) return [];
    if (REGISTERS.test(signature) || (renamed.has(name) && !signature.startsWith("export "))) return [];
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
  // Python keeps an old name alive for outside callers by assigning the new one to it.
  if (language === "python" && /^[a-z_]\w* = [a-z_][\w.]*$/.test(signature)) return false;
  if (language === "go" && kind === "constant") return /^(?:const|var) /.test(signature);
  if (kind === "class" && /\w ?[(:<] ?\w|\b(?:extends|implements)\b/.test(signature)) return false;
  if (language === "java" || language === "csharp")
    return kind === "method" ? /\bstatic\b/.test(signature) : kind !== "constant";
  return !owner && kind !== "method";
}
