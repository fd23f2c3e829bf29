/** Whether a finding's quote is really where it says. */

import { Fault, unlessFault } from "../system/fault.ts";
import type { Project } from "../system/project.ts";
import { REDACTED } from "../system/secrets/redact.ts";
import type { Finding } from "./findings.ts";
import { type Documents, readConfined } from "./reader-files.ts";

const bare = (text: string): string => text.replace(/\s+/g, "");

/** The line of the quote that is nearest to `near`, whatever the spacing; `near` itself when the quote covers it. */
export function findQuote(text: string, quote: string, near: number): number | undefined {
  const lines = text.split("\n").map(bare);
  const whole = lines.join("");
  // A quote may be copied with the line numbers of `read`, or the signs of a diff.
  const forms = [quote, quote.replace(/^ *\d+: ?/gm, ""), quote.replace(/^[+-]/gm, "")].map(bare);
  // Where a secret was withheld from the reader, the rest must be there, and its longest piece gives the place.
  const pieces = forms.map((form) => (whole.includes(form) ? [form] : form.split(REDACTED)));
  const [wanted] =
    pieces
      .find((all) => all.some(Boolean) && all.every((piece) => whole.includes(piece)))
      ?.sort((a, b) => b.length - a.length) ?? [];
  if (!wanted) return undefined;

  let length = 0;
  const ends = lines.map((line) => (length += line.length));
  const lineAt = (offset: number): number => ends.findIndex((end) => end > offset) + 1;
  const pivot = ends[Math.min(Math.max(near, 1), ends.length) - 1] ?? 0;
  const [before, after] = [whole.lastIndexOf(wanted, pivot - 1), whole.indexOf(wanted, pivot)];
  if (before >= 0 && lineAt(before) <= near && near <= lineAt(before + wanted.length - 1)) return near;
  const starts = [before, after].filter((offset) => offset >= 0).map(lineAt);
  return starts.sort((a, b) => Math.abs(a - near) - Math.abs(b - near))[0];
}

/** Each finding with its path and line put right, or what is wrong with it. */
export async function checkCitations(
  project: Project,
  findings: readonly Finding[],
  documents: Documents = new Map(),
): Promise<(Finding | { finding: Finding; problem: string })[]> {
  const files = new Map<string, { path: string; text: string } | Fault>();
  const check = async (finding: Finding): Promise<Finding | string> => {
    const { path: written, quote, line: near } = finding;
    if (!written) return "it names no file";
    if (!bare(quote)) return "it has no quote";
    let problem: string | undefined;
    for (const name of new Set([written, written.replace(/^(?:[ab]|\.)\/|:\d+(?:-\d+)?$/g, "")])) {
      const file = files.get(name) ?? (await unlessFault(() => readConfined(project, name)));
      files.set(name, file);
      const document = documents.get(name);
      const sources = [file instanceof Fault ? [] : file, document === undefined ? [] : { path: name, text: document }];
      for (const { path, text } of sources.flat()) {
        const line = findQuote(text, quote, near);
        if (line) return { ...finding, path, line };
        problem = `the quote is not in ${path}`;
      }
      if (file instanceof Fault) problem ??= file.message.replace(/\.$/, "");
    }
    return problem ?? "";
  };
  const checked = [];
  for (const finding of findings) {
    const result = await check(finding);
    checked.push(typeof result === "string" ? { finding, problem: result } : result);
  }
  return checked;
}
