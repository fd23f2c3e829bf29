/** A module's changed files, cut into parts that each fit one reviewer. These rules are pure. */

import { describeFlag, type Flag } from "../proof/flags/flag.ts";
import type { FileDiff, Hunk } from "../proof/snapshot/file-diffs.ts";
import { listOf, plural, shorten, tokensOf } from "../system/text/wording.ts";
import type { FileEvidence } from "./evidence.ts";
import { highestRisk, RISKS, type Risk } from "./risk.ts";

export interface Part {
  paths: string[];
  risk: Risk;
  text: string;
}

/** More than this, and a reviewer has too few turns for each. */
const MAX_FILES = 60;

/** The riskiest files come first, so that they share the part that is read most deeply. */
export function splitIntoParts(files: readonly FileEvidence[], flags: readonly Flag[], tokens: number): Part[] {
  const flagsOf = Map.groupBy(flags, ({ path }) => path);
  const parts: (Part & { tokens: number })[] = [];
  for (const file of files.toSorted((a, b) => RISKS.indexOf(a.risk) - RISKS.indexOf(b.risk))) {
    const { path } = file.diff;
    for (const text of piecesOf(file, flagsOf.get(path) ?? [], tokens)) {
      const size = tokensOf(text) + 1;
      const last = parts.at(-1);
      if (last && last.tokens + size <= tokens && last.paths.length < MAX_FILES) {
        if (last.paths.at(-1) !== path) last.paths.push(path);
        Object.assign(last, { text: `${last.text}\n\n${text}`, tokens: last.tokens + size });
        last.risk = highestRisk([last.risk, file.risk]);
      } else parts.push({ paths: [path], risk: file.risk, text, tokens: size });
    }
  }
  return parts.map(({ paths, risk, text }) => ({ paths, risk, text }));
}

export function describeChange({ kind, oldPath, added, deleted, mode }: FileDiff): string {
  return [kind === "renamed" ? `renamed from ${oldPath}` : kind, `+${added} -${deleted}`, mode && `mode ${mode}`]
    .filter(Boolean)
    .join(", ");
}

export function describeEvidence({ risk, reasons, symbols, callers, tests, origins }: FileEvidence): string[] {
  return [
    reasons.length > 0 && `Risk ${risk}: ${reasons.join("; ")}.`,
    symbols.length > 0 && `Changes: ${listOf(symbols)}`,
    callers.length > 0 && `Used by: ${listOf(callers, 8)}`,
    tests.length > 0 && `Tests: ${listOf(tests, 4)}`,
    ...origins.map(({ commit, subject, lines }) => `Removes ${plural(lines, "line")} from ${commit}: ${subject}`),
  ].filter((line) => line !== false);
}

/** One piece, or several where the file's diff is larger than a part. Each repeats the evidence. */
function piecesOf(file: FileEvidence, flags: readonly Flag[], tokens: number): string[] {
  const facts = [...describeEvidence(file), ...flags.slice(0, 5).map((flag) => `Flag: ${describeFlag(flag)}`)];
  const heading = shorten([`## ${file.diff.path} (${describeChange(file.diff)})`, ...facts].join("\n"), tokens);
  const wrap = (lines: string[], more = ""): string => `${heading}${more}\n<diff>\n${lines.join("\n")}\n</diff>`;
  const room = tokens - tokensOf(wrap([], "\nThe rest of this file's diff is in other parts.")) - 20;
  const pieces: string[][] = [[]];
  let used = 0;
  for (const hunk of file.diff.hunks) {
    for (const [index, { line, header }] of [...withHeaders(hunk, room)].entries()) {
      const size = tokensOf(line) + 1;
      const overflows = used > 0 && used + size + tokensOf(header) > room;
      if (overflows) pieces.push([]);
      const opens = overflows || index === 0;
      pieces.at(-1)?.push(...(opens ? [header] : []), line);
      used = (overflows ? 0 : used) + size + (opens ? tokensOf(header) + 1 : 0);
    }
  }
  if (used === 0) return [heading];
  return pieces.map((lines) =>
    wrap(lines, pieces.length > 1 ? "\nThe rest of this file's diff is in other parts." : ""),
  );
}

/** Each line, with the header that a hunk beginning there would have. A line longer than a part is wrapped. */
function* withHeaders({ oldLine, newLine, lines }: Hunk, room: number): Generator<{ line: string; header: string }> {
  const longest = Math.max(100, room - 20);
  for (const whole of lines) {
    const header = `@@ -${oldLine} +${newLine} @@`;
    const step = tokensOf(whole) > longest ? longest : whole.length;
    for (let at = 0; at < whole.length; at += step)
      yield { line: (at > 0 ? whole.charAt(0) : "") + whole.slice(at, at + step).toWellFormed(), header };
    if (!whole.startsWith("+")) oldLine++;
    if (!whole.startsWith("-")) newLine++;
  }
}
