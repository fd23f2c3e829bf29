/** Follows Markdown's fences line by line, for files that are too long, or read too early, for a full parser. */

const FENCE = /^(`{3,}(?=[^`]*$)|~{3,})(.*)/;

/**
 * The fence that is open after a line, given the one that was open before it.
 * The caller takes off whatever may stand before a fence in its kind of file.
 */
export function fenceAfter(open: string | undefined, line: string): string | undefined {
  const [, run, info = ""] = FENCE.exec(line) ?? [];
  if (!open) return run;
  return run?.startsWith(open) && info.trim() === "" ? undefined : open;
}

/** For each line, whether a fence is open after it. A fence may have any indent. */
export function fencedLines(lines: readonly string[]): boolean[] {
  let open: string | undefined;
  return lines.map((line) => {
    open = fenceAfter(open, line.trimStart());
    return open !== undefined;
  });
}

/** What was fenced becomes plain text. */
export function withoutFences(text: string): string {
  return text.replace(/^[ \t]*(?:```|~~~).*/gm, "");
}
