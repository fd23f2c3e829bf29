/**
 * Which tests were seen to pass for which criterion. It is written in the slice's log entry, so it is committed with the
 * proof, survives a squash and moves to the archive with its work.
 */

import { join } from "node:path";
import { bodyOf, entriesOf } from "../../memory/entries.ts";
import { ARCHIVE_FOLDER, WORK_FOLDER } from "../../memory/places.ts";
import { readSources } from "../../memory/reading.ts";
import type { Project } from "../../system/project.ts";
import { redact } from "../../system/secrets/redact.ts";
import { listFolder } from "../../system/storage/files.ts";
import { codeSpan } from "../../system/text/markdown.ts";

export interface ProvingTest {
  criterion: string;
  /** A slice's own check speaks for a criterion when the slice serves no other. */
  kind: "test" | "check";
  name: string;
  /** It passed before the slice, too. */
  regressionOnly: boolean;
}

export interface Recorded extends ProvingTest {
  work: string;
  slice: string;
}

/** The rest of an entry needs room too. */
const MAX_CHARS = 11_000;
const LINE = /^[ \t]*(?:[-*+]|\d+[.)])\s+(Test|Check) of (\S+?)( \(regression-only\))?: (`+)(.+)\4[^\S\n]*$/gim;

/** A name or a command as its line in the log reads back. */
export function asRecorded(name: string): string {
  return redact(name)
    .slice(0, 500)
    .replace(/[\r\n]+/g, " ")
    .trim();
}

/** Each criterion gets its turn, so that one with a thousand tests does not crowd out the others. */
export function recordLines(provingTests: readonly ProvingTest[]): string[] {
  const ranked = [...Map.groupBy(provingTests, ({ criterion }) => criterion).values()].flatMap((ofOne) =>
    ofOne.toSorted((a, b) => Number(a.regressionOnly) - Number(b.regressionOnly)).map((test, turn) => ({ test, turn })),
  );
  const lineOf = ({ kind, criterion, regressionOnly, name }: ProvingTest): string =>
    `- ${kind === "test" ? "Test" : "Check"} of ${criterion}${regressionOnly ? " (regression-only)" : ""}: ${codeSpan(asRecorded(name))}`;
  const kept = new Set<string>();
  let chars = 0;
  for (const { test } of ranked.toSorted((a, b) => a.turn - b.turn)) {
    chars += lineOf(test).length + 1;
    if (chars <= MAX_CHARS) kept.add(lineOf(test));
  }
  return [...new Set(ranked.map(({ test }) => lineOf(test)))].filter((line) => kept.has(line));
}

export function parseRecord(body: string): ProvingTest[] {
  return [...body.matchAll(LINE)].map(([, kind = "", criterion = "", regression, , name = ""]) => ({
    criterion,
    kind: kind.toLowerCase() === "test" ? "test" : "check",
    name: redact(name.trim()),
    regressionOnly: regression !== undefined,
  }));
}

/** The folder of every work, the archived ones first. */
export function workFolders(project: Project): { id: string; folder: string }[] {
  return [ARCHIVE_FOLDER, WORK_FOLDER].flatMap((kind) =>
    listFolder(join(project.root, kind)).map((id) => ({ id, folder: `${kind}/${id}` })),
  );
}

/** The label of the proof is in the same entry, for when the commit's trailers are gone. */
export interface SliceRecord {
  work: string;
  slice: string;
  label: string | undefined;
  provingTests: Recorded[];
}

export function readRecords(project: Project): SliceRecord[] {
  return workFolders(project).flatMap(({ id: work, folder }) => {
    const entries = readSources(project, [`${folder}/LOG.md`]).sources.flatMap(entriesOf);
    const finishes = entries.filter(
      ({ type, task, title, closed }) => type === "EXEC" && task && title.startsWith("Finished") && !closed,
    );
    return [...new Map(finishes.map((entry) => [entry.task, entry])).values()].map((entry) => {
      // The model's summary comes first, and must not be able to speak for Belay.
      const body = bodyOf(entry);
      const proof = [...body.matchAll(/^[ \t]*(?:[-*+]|\d+[.)])\s+Proof: (\w+)/gim)].at(-1);
      const provingTests = proof ? parseRecord(body.slice(proof.index)) : [];
      return {
        work,
        slice: entry.task,
        label: proof?.[1],
        provingTests: provingTests.map((one) => ({ ...one, work, slice: entry.task })),
      };
    });
  });
}
