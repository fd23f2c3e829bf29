/** Times two briefings and a note. Loading the code is left out. */
import assert from "node:assert/strict";
import { addNote } from "../../src/memory/notes.ts";
import { findProject } from "../../src/system/project.ts";
import { recall } from "../../src/work/records/recall.ts";

const project = await findProject(process.cwd());

async function timed(job: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  assert(await job());
  return performance.now() - began;
}

const brief = (): Promise<unknown> => recall(project, "Let the clerk correct an invoice", { decisions: [] }, false);
const [first, again] = [await timed(brief), await timed(brief)];
const note = await timed(() => addNote(project, { type: "BUG", title: "It drips", body: "" }));
console.log(JSON.stringify({ first, again, note }));
