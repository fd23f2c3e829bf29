/** The pointer in AGENTS.md, which leads other agents to the index. Only the marked block is ever touched. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import { Type } from "typebox";
import type { Dialog } from "../system/dialog.ts";
import { Fault, unlessFault } from "../system/fault.ts";
import type { Project } from "../system/project.ts";
import { prompt } from "../system/prompts.ts";
import { readCache, writeCache } from "../system/storage/cache-file.ts";
import { readInside } from "./confined.ts";
import { modeOf } from "./manifest.ts";
import type { Notes } from "./notes.ts";
import { localFolder, writeInside } from "./storing.ts";

const FILE = "AGENTS.md";
const START = "<!-- belay:context:start -->";
const END = "<!-- belay:context:end -->";

/** `wanted` is the answer of a flag. Without one, a person is asked once. Gives what to tell them. */
export async function settlePointer(
  project: Project,
  notes: Notes,
  wanted: boolean | undefined,
  dialog?: Dialog,
): Promise<string> {
  const declined = join(localFolder(project), "pointer-declined.json");
  const body = prompt("context/agents", { index: notes.indexPath });
  if (wanted === undefined) {
    const text = await unlessFault(() => readInside(project, FILE) ?? "");
    if (text instanceof Fault || text.includes(notes.indexPath) || text.includes(START)) return "";
    if (modeOf(notes.manifest) !== "advisory" || readCache(declined, Type.Boolean())) return "";
    const title = `Add a pointer to the module notes in ${FILE}, for other agents?`;
    const answer = await dialog?.choose({ title, body, options: { add: "Add it", leave: `Leave ${FILE} alone` } });
    if (!answer) return `For other agents, \`belay context --pointer\` adds a pointer to the index in ${FILE}.`;
    if (answer === "add") return settlePointer(project, notes, true);
  }
  writeCache(declined, !wanted);
  const old = readInside(project, FILE);
  if (old === undefined && wanted && readInside(project, "CLAUDE.md") !== undefined) {
    // Pi loads one such file for each folder, so a new AGENTS.md hides CLAUDE.md from it.
    writeInside(project, FILE, withPointer("", `${body}\nThe project's instructions are in CLAUDE.md: read it first.`));
    return `Added the pointer to a new ${FILE}. Pi loads that in place of CLAUDE.md, so it points there too.`;
  }
  if (wanted && old?.includes(START) && old.includes(END) && old.includes(notes.indexPath)) return "";
  const text = withPointer(old ?? "", wanted ? body : undefined);
  if (text === (old ?? "")) return "";
  if (text) writeInside(project, FILE, text);
  else rmSync(join(project.root, FILE));
  return wanted ? `Added the pointer to ${FILE}.` : `Removed the pointer from ${FILE}.`;
}

export function withPointer(text: string, body: string | undefined): string {
  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  const block = body === undefined ? "" : `${START}\n${body}\n${END}`.replaceAll("\n", eol);
  const [start, end] = [text.indexOf(START), text.indexOf(END)];
  if (start < 0 && end < 0) return block ? `${text}${text ? eol : ""}${block}${eol}` : text;
  if (start < 0 || end < start || text.lastIndexOf(START) !== start)
    throw new Fault(`${FILE} must hold one ${START} and then one ${END}, or neither. It was not changed.`);
  const [before, after] = [text.slice(0, start), text.slice(end + END.length)];
  return block ? before + block + after : before.replace(/\r?\n$/, "") + (after === eol ? "" : after);
}
