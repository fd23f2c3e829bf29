/**
 * The `@path` imports and the comments of a CLAUDE.md or GEMINI.md. Neither counts inside code.
 * These files are read before anyone has chosen them, and a full Markdown parser takes minutes on some.
 */
import { fenceAfter } from "../system/text/fences.ts";

const IMPORT = /(?<=^|[\s(*])@((?:\\ |[^\s)*])+)/g;
const BEFORE_FENCE = /^[\s>]*(?:[-*+]\s+|\d+[.)]\s+)?/;
const SPAN_OR_COMMENT = /(?<!`)(`{1,3})(?!`).{1,500}?(?<!`)\1(?!`)|<!--.{0,500}?-->/g;

export function readImports(text: string): { text: string; imports: string[] } {
  const lines = text.split("\n");
  const lastClose = lines.findLastIndex((line) => line.includes("-->"));
  const imports = new Set<string>();
  const kept: string[] = [];
  let fence: string | undefined;
  let inComment = false;
  for (const [index, whole] of lines.entries()) {
    let line = whole;
    inComment ||= !fence && index <= lastClose && /^ {0,3}<!--/.test(line);
    if (inComment) {
      const close = line.indexOf("-->");
      inComment = close < 0;
      line = inComment ? "" : line.slice(close + 3).trimStart();
      if (line === "") continue;
    }
    kept.push(line);
    const wasFenced = fence !== undefined;
    fence = fenceAfter(fence, line.slice(0, 200).replace(BEFORE_FENCE, ""));
    if (!wasFenced && !fence && line.includes("@")) {
      for (const [, path = ""] of line.replace(SPAN_OR_COMMENT, " ").matchAll(IMPORT)) imports.add(plainImport(path));
    }
  }
  imports.delete("");
  const said = kept.join("\n").trim();
  // A file of nothing but imports, as CLAUDE.md often is, says nothing itself.
  const onlyImports = said.split(/\s+/).every((word) => word.startsWith("@"));
  return { text: onlyImports ? "" : said, imports: [...imports] };
}

/** Without an anchor, or the punctuation of the sentence around it. */
function plainImport(written: string): string {
  return written
    .slice(0, 1_000)
    .replace(/\\([ _])/g, "$1")
    .replaceAll("\\", "/")
    .replace(/#.*|[.,;:!?]+$/, "");
}

/** Most words that start with `@` name a person or a package, and are not worth a warning. */
export function looksLikeFile(path: string): boolean {
  return /\.(?:mdc?|txt)$|^\.\.?\//i.test(path);
}
