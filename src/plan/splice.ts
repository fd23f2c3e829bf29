import { LINE_BREAK } from "./limits.ts";

export interface Splice {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

/** Replaces ranges that do not overlap. New text takes the file's line ending; every other byte stays. */
export function splice(text: string, changes: readonly Splice[]): string {
  const ending = LINE_BREAK.exec(text)?.[0] ?? "\n";
  let result = "";
  let from = 0;
  for (const change of changes.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    result += text.slice(from, change.start) + change.text.split(LINE_BREAK).join(ending);
    from = change.end;
  }
  return result + text.slice(from);
}

export function insertion(at: number, text: string): Splice {
  return { start: at, end: at, text };
}
