/** Records which rule files are kept: references in STANDARDS.md, and consent on this machine. */
import { Type } from "typebox";
import { readMemory } from "../memory/reading.ts";
import { appendBlock, replaceLines, withMemory } from "../memory/writing.ts";
import { Fault } from "../system/fault.ts";
import type { Project } from "../system/project.ts";
import { readCache, writeCache } from "../system/storage/cache-file.ts";
import { changedLine, newLine, parseList, plainPath } from "./list.ts";
import { consentPath, STANDARDS_FILE } from "./places.ts";

export interface Choices {
  keep: readonly string[];
  skip: readonly string[];
}

const TITLE = `Standards

Belay passes the ticked rule files on to the model. Clear a box to skip a file, or delete its line to be asked again.`;

/** Paths are relative to the project's root, and one in both lists is skipped. A choice that stands writes nothing. */
export async function recordStandards(project: Project, { keep, skip }: Choices): Promise<void> {
  const wanted = new Map([
    ...keep.map((path) => [plainPath(path), true] as const),
    ...skip.map((path) => [plainPath(path), false] as const),
  ]);
  if (wanted.size === 0) return;
  const unfit = [...wanted.keys()].find((path) => /\p{Cc}|<!--|-->/u.test(path));
  if (unfit) throw new Fault(`${JSON.stringify(unfit)} cannot be listed in ${STANDARDS_FILE}. Rename it.`);
  await withMemory(project, () => {
    const listed = parseList(readMemory(project, STANDARDS_FILE) ?? "");
    for (const { path, keep, line, text } of listed) {
      if (wanted.get(path) === !keep) replaceLines(project, STANDARDS_FILE, line, 1, [changedLine(text, !keep)]);
    }
    for (const { path } of listed) wanted.delete(path);
    const lines = [...wanted].map(([path, keep]) => newLine(path, keep));
    if (lines.length > 0) appendBlock(project, STANDARDS_FILE, TITLE, lines.join("\n"));
  });
}

/** By real path, so that a link which is pointed elsewhere needs consent again. */
export function readConsent(project: Project): Map<string, boolean> {
  return new Map(Object.entries(readCache(consentPath(project), Type.Record(Type.String(), Type.Boolean())) ?? {}));
}

export async function recordConsent(project: Project, realPaths: readonly string[], given: boolean): Promise<void> {
  if (realPaths.length === 0) return;
  await withMemory(project, () => {
    const consent = readConsent(project);
    for (const path of realPaths) consent.set(path, given);
    writeCache(consentPath(project), Object.fromEntries(consent));
  });
}
