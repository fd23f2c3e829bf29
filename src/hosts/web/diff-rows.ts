/** A changed file as one list of rows that holds both of its versions whole, and where a finding stands in it. */
import { type Hunk, numberedLines } from "../../proof/snapshot/file-diffs.ts";
import { findQuote } from "../../roles/citations.ts";

export type Side = "old" | "new";

/** A number is absent on the side that lacks the line. */
export interface Row {
  text: string;
  old?: number;
  new?: number;
}

export interface Spot {
  side: Side;
  line: number;
}

/** `after` fills in what lies between the hunks. */
export function rowsOf(hunks: readonly Hunk[], after: string | undefined): Row[] {
  const lines = after ? after.replace(/\r?\n$/, "").split(/\r?\n/) : [];
  const rows: Row[] = [];
  let [old, now] = [1, 1];
  const fillTo = (end: number): void => {
    while (now < end && now <= lines.length) rows.push({ text: lines[now - 1] ?? "", old: old++, new: now++ });
  };
  for (const { sign, text, oldLine, newLine } of numberedLines(hunks)) {
    fillTo(newLine);
    rows.push({ text, ...(sign !== "+" && { old: oldLine }), ...(sign !== "-" && { new: newLine }) });
    [old, now] = [oldLine + Number(sign !== "+"), newLine + Number(sign !== "-")];
  }
  fillTo(Number.POSITIVE_INFINITY);
  return rows;
}

export function textOf(rows: readonly Row[], side: Side): string {
  return rows.flatMap((row) => (row[side] ? row.text : [])).join("\n");
}

/** Changes that the rows cannot show, since a row has no line ending. */
export function unseenChanges(before: string | undefined, after: string | undefined): string[] {
  if (!before || !after) return [];
  const [was, is] = [before, after].map((text) =>
    !text.includes("\r\n") ? text.includes("\n") && "LF" : /(?<!\r)\n/.test(text) ? "mixed" : "CRLF",
  );
  const last = after.endsWith("\n") ? "now ends" : "no longer ends";
  return [
    ...(was && is && was !== is ? [`Line endings changed from ${was} to ${is}.`] : []),
    ...(before.endsWith("\n") === after.endsWith("\n") ? [] : [`The file ${last} with a newline.`]),
  ];
}

/**
 * A quote counts where it was cited. Elsewhere it counts only if it cannot be another copy of the same code: it must
 * be the only one, and have been so in `seen`, the text that was reviewed, or failing that be part of this change.
 */
export function spotOf(
  rows: readonly Row[],
  { quote, line, oldLine }: { quote: string; line: number; oldLine?: number },
  seen?: string,
): Spot | undefined {
  const [before, after] = [textOf(rows, "old"), textOf(rows, "new")];
  const rowAt = (side: Side, number?: number): Row | undefined => rows.find((row) => number && row[side] === number);
  const spot = (row?: Row): Spot | undefined =>
    row && (row.new ? { side: "new", line: row.new } : { side: "old", line: row.old ?? 0 });
  const sole = (text: string): number | undefined => {
    const first = findQuote(text, quote, 0);
    return first === findQuote(text, quote, text.length + 1) ? first : undefined;
  };

  if (oldLine === undefined && findQuote(after, quote, line) === line) return { side: "new", line };
  const inSeen = seen !== undefined && findQuote(seen, quote, line) !== undefined;
  if (inSeen && oldLine === undefined) return sole(seen) ? spot(rowAt("new", sole(after))) : undefined;
  const cited = oldLine ?? line;
  if (findQuote(before, quote, cited) === cited) {
    const row = rowAt("old", cited);
    if (!row?.new || findQuote(after, quote, row.new) === row.new) return spot(row);
  }
  if (!findQuote(before, quote, cited)) return spot(rowAt("new", sole(after)));
  const removed = findQuote(after, quote, line) ? undefined : sole(before);
  return removed ? { side: "old", line: removed } : undefined;
}
