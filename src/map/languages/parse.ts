import { createRequire } from "node:module";
import { Language as Grammar, Parser } from "web-tree-sitter";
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

async function load(language: Language): Promise<Parser> {
  runtime ??= Parser.init();
  await runtime;
  const file = `@vscode/tree-sitter-wasm/wasm/tree-sitter-${language === "csharp" ? "c-sharp" : language}.wasm`;
  return new Parser().setLanguage(await Grammar.load(createRequire(import.meta.url).resolve(file)));
}

/** The definitions and imports of a file. Text that is broken or past a limit gives a partial outline. */
export async function outlineOf(language: Language, text: string): Promise<Outline> {
  const loading = parsers.get(language) ?? load(language);
  parsers.set(language, loading);
  const parser = await loading;
  const reader = READERS[language];
  const sheet = new Sheet(text.slice(0, MAX_TEXT_LENGTH).replace(/^\uFEFF|\r(?=\n)/g, ""));
  sheet.parsed = reader.shorten(sheet.text, sheet);
  const deadline = performance.now() + MAX_PARSE_MS;
  const tree = parser.parse(sheet.parsed, null, { progressCallback: () => performance.now() > deadline });
  if (!tree) {
    // Otherwise the next call would resume this parse.
    parser.reset();
    return sheet.outline(true);
  }
  try {
    reader.read(tree.rootNode, sheet);
    return sheet.outline(tree.rootNode.hasError || text.length > MAX_TEXT_LENGTH);
  } finally {
    tree.delete();
  }
}
