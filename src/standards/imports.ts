/** The `@path` imports and the comments of a CLAUDE.md or GEMINI.md. Neither counts inside code. */
import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";

const IMPORT = /(?<=^|[\s(*_])@((?:\\ |[^\s)*])+)/g;

export function readImports(text: string): { text: string; imports: string[] } {
  if (!/@|<!--/.test(text)) return { text, imports: [] };
  const imports: string[] = [];
  let kept = "";
  let from = 0;
  const pending: Nodes[] = [fromMarkdown(text)];
  for (let node = pending.pop(); node; node = pending.pop()) {
    const start = node.position?.start.offset ?? 0;
    const end = node.position?.end.offset ?? 0;
    if ("children" in node) for (const child of node.children.toReversed()) pending.push(child);
    else if (node.type === "text") {
      for (const [, path = ""] of text.slice(start, end).matchAll(IMPORT)) imports.push(plainImport(path));
    } else if (node.type === "html" && node.position?.start.column === 1 && node.value.startsWith("<!--")) {
      const close = text.slice(start, end).indexOf("-->");
      if (close < 0) continue;
      kept += text.slice(from, start);
      from = start + close + 3;
    }
  }
  const said = (kept + text.slice(from)).trim();
  // A file of nothing but imports, as CLAUDE.md often is, says nothing itself.
  const onlyImports = said.split(/\s+/).every((word) => word.startsWith("@"));
  return { text: onlyImports ? "" : said, imports: [...new Set(imports.filter(Boolean))] };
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
