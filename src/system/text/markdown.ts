/** Putting text from a person, a model or a file into Markdown, so that it stays text. */

/** A code span, unless it follows a bare address, which takes in its opening backtick. Else an escape, or one sign. */
const MARKUP = /(?=`)(?<!`|(?::\/\/|www\.)\S{0,2000})(`+)(?!`).*?(?<!`)\1(?!`)|\\.|[\\`<[]|^[#>]|^~(?=~~)/g;

/**
 * One line, in which no tag, comment, link or image can form. For words that nobody has vouched for.
 * Every backtick that is not seen to open a code span is escaped, so that a renderer finds the same spans.
 */
export function inertLine(words: string): string {
  return words.replace(/\s+/g, " ").replace(MARKUP, (found) => (found.length > 1 ? found : `\\${found}`));
}

/** More backticks in a row than the text holds. */
function fenceFor(text: string, atLeast: number): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), atLeast));
}

export function codeSpan(value: string): string {
  const fence = fenceFor(value, 1);
  const padding = value.includes("`") ? " " : "";
  return fence + padding + value.replace(/[\r\n]+/g, " ") + padding + fence;
}

export function codeBlock(text: string, language = ""): string {
  const fence = fenceFor(text, 3);
  return `${fence}${language}\n${text}\n${fence}`;
}

/** The cells are Markdown already, each on one line. */
export function markdownTable(header: readonly string[], rows: readonly (readonly string[])[]): string {
  return [header, header.map(() => "---"), ...rows]
    .map((row) => `| ${row.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`)
    .join("\n");
}
