/** How a file takes what it imports: the index knows only that it does. */
import type { Import } from "../map/outline.ts";
import type { Inventory, Source } from "./inventory.ts";
import { isScript, type Token } from "./tokens.ts";

export type Resolver = (path: string, imported: Import) => string[];

export interface Link {
  target: string;
  names: readonly string[];
  /** Where it is loaded as the file itself loads. Types and imports inside functions have none. */
  line: number | undefined;
  /** `export … from`. */
  passedOn: boolean;
  /** The module is handled as a value, so any of its names may be used. */
  whole: boolean;
}

const STATEMENT =
  /(?<=^|;)[ \t]*(import|export)\b\s*(?:([^;'"`()=]{1,5000}?)\bfrom\s*)?["']([^"'\n]+)["']|^(?:const|let|var) ([^;=()]{1,500})= require\(["']([^"'\n]+)["']\)/gm;
const AT_THE_TOP: Record<string, RegExp> = {
  python: /^(?:from +([\w.]+) +import\b(?: *(\([^)]{0,5000}\)|.*))|import +([\w.]+))/gm,
  ruby: /^require(?:_relative)?[ (]+["']([^"'\n]+)/gm,
  cpp: /^# *include *["<]([^">\n]+)/gm,
};

export function linksOf(file: Source, text: string, tokens: Token[], files: Inventory, resolve: Resolver): Link[] {
  let [counted, line] = [0, 1];
  const lineAt = (index: number): number => {
    for (; counted < index; counted++) if (text.charCodeAt(counted) === 10) line++;
    return line;
  };
  if (isScript(file.language)) {
    const statements = [...text.matchAll(STATEMENT)].map((match) => ({
      from: match[3] ?? match[5],
      clause: (match[2] ?? match[4] ?? "").trim(),
      keyword: match[1],
      line: lineAt(match.index),
    }));
    const written = Map.groupBy(statements, ({ from }) => from);
    return file.imports.flatMap((imported) =>
      resolve(file.path, imported).map((target) => {
        const own = written.get(imported.from) ?? [];
        const escapes = own.length === 0 || own.some((one) => one.keyword !== "export" && isHandled(one, tokens));
        return {
          target,
          names: imported.names,
          line: own.find(({ clause }) => takesValue(clause, files.get(target)))?.line,
          passedOn: own.some(({ keyword }) => keyword === "export"),
          whole:
            imported.names.includes("*") &&
            (escapes || own.some(({ clause }) => /^\*\s*as\b/.test(clause) && own[0]?.keyword === "export")),
        };
      }),
    );
  }
  const pattern = AT_THE_TOP[file.language ?? ""];
  if (!pattern) return [];
  const code = new Set(tokens.map((token) => token.line));
  const eager = [...text.matchAll(pattern)]
    .map((match) => ({ from: match[1] ?? match[3] ?? "", names: match[2], line: lineAt(match.index) }))
    .filter((one) => code.has(one.line));
  return file.imports.flatMap(({ from, names }) => {
    const own = eager.filter((one) => bare(one.from) === bare(from));
    const lines = new Map<string, number>();
    for (const one of own) {
      const targets = resolve(file.path, { from, names: one.names?.match(/\w+|\*/g) ?? names });
      // `from . import sibling` passes through the package, and needs nothing of it.
      for (const target of targets)
        if (targets.length === 1 || !target.endsWith("__init__.py")) lines.set(target, one.line);
    }
    const link = { names, passedOn: false, whole: false };
    return resolve(file.path, { from, names }).map((target) => ({ ...link, target, line: lines.get(target) }));
  });
}

const bare = (from: string): string => from.replace(/^\.\/|^["<]|[">]$/g, "");

function takesValue(clause: string, target: Source | undefined): boolean {
  if (/^type\s+[^,\s]|^type\{/.test(clause)) return false;
  const list = /^\{([^{}]*)\}$/.exec(clause)?.[1];
  if (list === undefined) return true;
  return list.split(",").some((item) => {
    const [name, second] = item.trim().split(/\s+/);
    if (!name || (name === "type" && second)) return false;
    const found = target?.symbols.filter((symbol) => symbol.name === name && !symbol.owner) ?? [];
    return found.length === 0 || found.some(({ kind }) => kind !== "type");
  });
}

/** Whether a namespace is used in any way but `space.member`. */
function isHandled({ clause, line }: { clause: string; line: number }, tokens: readonly Token[]): boolean {
  const space = /(?:^|\*\s*as\s+)([\w$]+)$/.exec(clause)?.[1];
  if (space === undefined) return false;
  return tokens.some((token, at) => token.text === space && token.line !== line && tokens[at + 1]?.text !== ".");
}
