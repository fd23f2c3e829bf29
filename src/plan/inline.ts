/** Text inside a line: code spans, comments and backslash escapes. Emphasis is left alone, so `__init__.py` survives. */

export interface Token {
  readonly kind: "code" | "comment" | "escape" | "open-code" | "open-comment";
  readonly start: number;
  readonly end: number;
}

export function scanInline(text: string): Token[] {
  // Knowing where the last closer is keeps a search for one that never comes from being repeated.
  const lastRun = new Map([...text.matchAll(/`+/g)].map((run) => [run[0].length, run.index]));
  const lastCommentEnd = text.lastIndexOf("-->");
  const opener = /\\[!-/:-@[-`{-~•]|`+|<!--/g;
  const tokens: Token[] = [];
  for (let match = opener.exec(text); match; match = opener.exec(text)) {
    const start = match.index;
    let kind: Token["kind"] = "escape";
    if (match[0] === "<!--") {
      kind = lastCommentEnd > start ? "comment" : "open-comment";
      if (kind === "comment") opener.lastIndex = text.indexOf("-->", start) + 3;
    } else if (match[0].startsWith("`")) {
      kind = (lastRun.get(match[0].length) ?? -1) > start ? "code" : "open-code";
      if (kind === "code") opener.lastIndex = endOfRun(text, opener.lastIndex, match[0].length);
    }
    tokens.push({ kind, start, end: opener.lastIndex });
  }
  return tokens;
}

function endOfRun(text: string, from: number, length: number): number {
  const runs = /`+/g;
  runs.lastIndex = from;
  for (let run = runs.exec(text); run; run = runs.exec(text)) {
    if (run[0].length === length) return runs.lastIndex;
  }
  return text.length;
}

export function unescapeText(text: string): string {
  let result = "";
  let from = 0;
  for (const token of scanInline(text)) {
    if (token.kind !== "escape") continue;
    result += text.slice(from, token.start);
    from = token.start + 1;
  }
  return result + text.slice(from);
}

/** Makes one line of text inert after a label. Plain code spans stay readable. */
export function escapeText(line: string): string {
  return line.replace(
    /((?<!`)`[^`]+`(?!`))|`|\\(?=[!-/:-@[-`{-~•])|<(?=[A-Za-z/!?])/g,
    (match, span?: string) => span ?? `\\${match}`,
  );
}

/** Makes one line of text inert where a block could begin. */
export function escapeLine(line: string): string {
  return escapeText(line)
    .replace(/^(?=[#>|[•]|<<|~~~|[-+*](?:[ []|$)|[-=*_ ]+$)/, "\\")
    .replace(/^(\d{1,9})(?=[.)](?:[ []|$))/, "$1\\");
}

/** The value in a code span, with wrapping undone. */
export function spanValue(span: string): string {
  const fence = span.search(/[^`]/);
  return span
    .slice(fence, -fence)
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .join(" ")
    .trim();
}
