/** Putting text from a person, a model or a file into Markdown, so that it stays text. */

/** One line, in which no tag or comment can open and hide the lines after it. */
export function markdownLine(words: string): string {
  return words
    .replace(/\s+/g, " ")
    .replace(/(`+)[^`]+\1|<|^[#>]|^(?:`{3}|~{3})/g, (found, ticks) => (ticks ? found : `\\${found}`));
}

/** As `markdownLine`, and no link or image can form either. For words that nobody has vouched for. */
export function inertLine(words: string): string {
  return markdownLine(words).replace(/(`+)[^`]+\1|\[/g, (found, ticks) => (ticks ? found : "\\["));
}

/** More backticks in a row than the text holds. */
export function fenceFor(text: string, atLeast: number): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), atLeast));
}

export function codeSpan(value: string): string {
  const fence = fenceFor(value, 1);
  const padding = value.includes("`") ? " " : "";
  return fence + padding + value.replace(/[\r\n]+/g, " ") + padding + fence;
}

export function codeBlock(text: string): string {
  const fence = fenceFor(text, 3);
  return `${fence}\n${text}\n${fence}`;
}

/** The cells are Markdown already, each on one line. */
export function markdownTable(header: readonly string[], rows: readonly (readonly string[])[]): string {
  return [header, header.map(() => "---"), ...rows]
    .map((row) => `| ${row.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`)
    .join("\n");
}
