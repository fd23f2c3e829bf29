/** Changes SKILLS.md in place. Callers that change it hold the memory lock. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import { readMemory } from "../memory/reading.ts";
import { appendBlock, replaceLines } from "../memory/writing.ts";
import type { Project } from "../system/project.ts";
import type { Use } from "./local.ts";
import { keyOf, SKILLS_RECORD } from "./places.ts";
import { type Entry, linesOf, parseRecord, renderEntry, renderUses, type Written } from "./record-format.ts";

const TITLE = "Skills";
const LABELS = { hash: "Hash", usedby: "Used by" } as const;

export function readRecord(project: Project): Written[] {
  return parseRecord(readMemory(project, SKILLS_RECORD) ?? "");
}

export function entryOf(project: Project, name: string): Written | undefined {
  return readRecord(project).find((entry) => keyOf(entry.name) === keyOf(name));
}

/** It goes after the last entry, or else above the first section, which is somebody else's. */
export function addEntry(project: Project, entry: Entry): void {
  removeEntry(project, entry.name);
  const text = readMemory(project, SKILLS_RECORD) ?? "";
  const lines = linesOf(text);
  const block = renderEntry(entry);
  const last = parseRecord(text).at(-1)?.end;
  const section = lines.findIndex((line, index) => index > 0 && /^#{1,6}\s/.test(line));
  if (last !== undefined && last < lines.length) replaceLines(project, SKILLS_RECORD, last + 1, 0, block);
  else if (last === undefined && section > 0) replaceLines(project, SKILLS_RECORD, section + 1, 0, [...block, ""]);
  else appendBlock(project, SKILLS_RECORD, TITLE, block.join("\n"));
}

export function setField(project: Project, name: string, field: keyof typeof LABELS, value: string): void {
  const entry = entryOf(project, name);
  if (!entry || entry.doubtful) return;
  const old = entry.fields[field];
  const line = `${old?.lead ?? `  - ${LABELS[field]}:`} ${value}`;
  replaceLines(project, SKILLS_RECORD, old?.line ?? entry.line + 1, old?.count ?? 0, [line]);
}

export function setUses(project: Project, entry: Entry, uses: readonly Use[]): void {
  if (renderUses(uses) !== renderUses(entry.uses)) setField(project, entry.name, "usedby", renderUses(uses));
}

/** Notes under the entry stay, with its name. A file left with only its title goes. */
export function removeEntry(project: Project, name: string): void {
  const entry = entryOf(project, name);
  if (!entry) return;
  const lines = linesOf(readMemory(project, SKILLS_RECORD) ?? "");
  const alone = lines[entry.line - 2] === "" && lines[entry.end] === "" && entry.end + 1 < lines.length;
  const whole = { line: entry.line, count: entry.end - entry.line + (alone ? 2 : 1) };
  const spans = entry.hasNotes ? Object.values(entry.fields).sort((a, b) => b.line - a.line) : [whole];
  for (const { line, count } of spans) replaceLines(project, SKILLS_RECORD, line, count, []);
  if (["", `# ${TITLE}`].includes(readMemory(project, SKILLS_RECORD)?.trim() ?? ""))
    rmSync(join(project.root, SKILLS_RECORD), { force: true });
}
