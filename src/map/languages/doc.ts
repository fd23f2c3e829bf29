const MAX_LENGTH = 160;
const MAX_COMMENT_LINES = 400;

const ANNOTATION = /^\s*(?:@\w|#\[|\[[A-Z].*\]\s*$|template\s*<.*>\s*$)/;
const LINE_COMMENT = /^\s*(?:\/\/(?!!)|#(?:[\s#]|$))/;
const MARKS = /^\s*(?:\/\*+!?|\/\/+|#+|\*+(?!\/))|\*\/\s*$|<\/?(?:summary|para|p|inheritdoc ?)\/?>|[@\\]brief\b/g;
const REFERENCE = /<(?:see|\w*paramref) \w+="([^"]*)" ?\/>|\{@(?:link|linkplain|code) ([^{}]*)\}/g;
const FOR_TOOLS = /^(?:eslint|biome-|prettier-|go:|nolint|rubocop:|frozen_string|noqa|Copyright|SPDX-|:nodoc:)/;

export function oneLine(text: string): string {
  const line = text.trim();
  return line.length > MAX_LENGTH ? `${line.slice(0, MAX_LENGTH - 1).toWellFormed()}…` : line;
}

/** The first line of prose in a comment or docstring. Tags such as `@param` end the prose. */
export function firstLine(lines: string[]): string | undefined {
  for (const raw of lines) {
    const line = raw.slice(0, 400).replace(MARKS, "").replace(REFERENCE, "$1$2").trim();
    if (line.startsWith("@")) return undefined;
    if (/[\p{L}\p{N}]/u.test(line) && !FOR_TOOLS.test(line)) return oneLine(line);
  }
  return undefined;
}

/** Reads the comment that ends just above a row. Comments are gone from the tree, so this goes by lines. */
export function docAbove(lines: string[], row: number): string | undefined {
  const at = (index: number): string => (index < row - MAX_COMMENT_LINES ? "" : (lines[index] ?? ""));
  let end = row;
  while (ANNOTATION.test(at(end - 1))) end--;
  let start = end;
  if (
    at(end - 1)
      .trimEnd()
      .endsWith("*/")
  ) {
    do start--;
    while (start > 0 && start > row - MAX_COMMENT_LINES && !at(start).includes("/*"));
    if (!at(start).trimStart().startsWith("/*")) return undefined;
  } else {
    while (LINE_COMMENT.test(at(start - 1))) start--;
  }
  return firstLine(lines.slice(start, end));
}
