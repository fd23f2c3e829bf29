/** What was imported. It is committed, so that no edit, archive or clone makes anything arrive twice. */
import { readMemory } from "../memory/reading.ts";
import { appendBlock } from "../memory/writing.ts";
import { Fault } from "../system/fault.ts";
import type { Project } from "../system/project.ts";
import { RECORD_FILE } from "./places.ts";

const FORMAT = 1;
const PREFACE = `Format: ${FORMAT}\n\n\`belay import\` skips each piece whose key is listed here.`;

export function readRecord(project: Project): Set<string> {
  const text = readMemory(project, RECORD_FILE) ?? "";
  const format = Number(/^[^\w\n]*format\W+(\d+)/im.exec(text)?.[1] ?? FORMAT);
  if (format > FORMAT) {
    throw new Fault(`${RECORD_FILE} uses format ${format}, and this Belay reads format ${FORMAT}. Update Belay.`);
  }
  return new Set(text.match(/\b[\da-f]{12}\b/g));
}

export function addToRecord(project: Project, pieces: readonly { from: string; key: string }[]): void {
  if (pieces.length === 0) return;
  const lines = [...Map.groupBy(pieces, ({ from }) => from)].map(
    ([from, own]) => `- \`${from.replace(/[`\p{Cc}]/gu, "?")}\`: ${[...new Set(own.map(({ key }) => key))].join(" ")}`,
  );
  const preface = readMemory(project, RECORD_FILE)?.trim() ? "" : `${PREFACE}\n\n`;
  appendBlock(project, RECORD_FILE, "Imported", preface + lines.join("\n"));
}
