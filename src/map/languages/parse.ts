import { createRequire } from "node:module";
import { setFlagsFromString } from "node:v8";
import { Language as Grammar, type Node, Parser, type Tree } from "web-tree-sitter";
import type { Outline } from "../outline.ts";
import type { Language } from "./names.ts";
import { cpp } from "./readers/cpp.ts";
import { go } from "./readers/go.ts";
import { csharp, java, php } from "./readers/namespaced.ts";
import { python } from "./readers/python.ts";
import { ruby } from "./readers/ruby.ts";
import { rust } from "./readers/rust.ts";
import { script } from "./readers/script.ts";
import { type Reader, Sheet } from "./sheet.ts";

/** Tree-sitter reports progress every hundred steps. Its memory follows the steps and is never given back. */
const MAX_REPORTS = 2500;
/** For the rare text on which single steps are slow. */
const MAX_PARSE_MS = 2000;
const MAX_TEXT_LENGTH = 2_000_000;

const READERS: Record<Language, Reader> = {
  typescript: script,
  tsx: script,
  javascript: script,
  python,
  go,
  rust,
  java,
  csharp,
  cpp,
  ruby,
  php,
};

let runtime: Promise<void> | undefined;
const parsers = new Map<Language, Promise<Parser>>();

function start(): Promise<void> {
  // Optimising a grammar's huge lexer takes V8 up to 250 MB, and more time than it saves. This holds for the process.
  setFlagsFromString("--no-wasm-tier-up --no-wasm-dynamic-tiering");
  return Parser.init();
}

async function load(language: Language): Promise<Parser> {
  runtime ??= start();
  await runtime;
  const file = `@vscode/tree-sitter-wasm/wasm/tree-sitter-${language === "csharp" ? "c-sharp" : language}.wasm`;
  return new Parser().setLanguage(await Grammar.load(createRequire(import.meta.url).resolve(file)));
}

function parserFor(language: Language): Promise<Parser> {
  const loading = parsers.get(language) ?? load(language);
  parsers.set(language, loading);
  return loading;
}

/** Reads the whole syntax tree of a text. Undefined for one that is past a limit. No node outlives `read`. */
export async function withSyntaxTree<T>(
  language: Language,
  text: string,
  read: (root: Node) => T,
): Promise<T | undefined> {
  const tree = text.length > MAX_TEXT_LENGTH ? null : parseWithinLimits(await parserFor(language), text).tree;
  try {
    return tree ? read(tree.rootNode) : undefined;
  } finally {
    tree?.delete();
  }
}

/** Without a tree, `reached` is the offset at which the parser was stopped. */
function parseWithinLimits(parser: Parser, source: string): { tree: Tree | null; reached: number } {
  const deadline = performance.now() + MAX_PARSE_MS;
  const end = source.trimEnd().length - 1;
  let reports = 0;
  let reached = 0;
  const tree = parser.parse(source, null, {
    progressCallback({ currentOffset }) {
      // The offset is in bytes of UTF-16.
      reached = currentOffset / 2;
      // At the end it is only balancing the tree, which takes no more memory.
      return (++reports > MAX_REPORTS && reached < end) || performance.now() > deadline;
    },
  });
  // Otherwise the next call would resume this parse.
  if (!tree) parser.reset();
  return { tree, reached };
}

/** The definitions and imports of a file. Text that is broken or past a limit gives a partial outline. */
export async function outlineOf(language: Language, text: string): Promise<Outline> {
  const parser = await parserFor(language);
  const reader = READERS[language];
  const sheet = new Sheet(text.slice(0, MAX_TEXT_LENGTH).replace(/^\uFEFF|\r(?=\n)/g, ""));
  sheet.parsed = reader.shorten(sheet.text, sheet);
  const source = reader.respell?.(sheet.parsed) ?? sheet.parsed;
  const whole = parseWithinLimits(parser, source);
  const tree =
    whole.tree ?? parseWithinLimits(parser, source.slice(0, source.lastIndexOf("\n", whole.reached * 0.8) + 1)).tree;
  if (!tree) return sheet.outline(true);
  try {
    reader.read(tree.rootNode, sheet);
    return sheet.outline(!whole.tree || tree.rootNode.hasError || text.length > MAX_TEXT_LENGTH);
  } finally {
    tree.delete();
  }
}
