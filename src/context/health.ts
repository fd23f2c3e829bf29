/** What is wrong with the module notes, and how to put it right. */
import { Fault, unlessFault } from "../system/fault.ts";
import type { Project } from "../system/project.ts";
import { listOf, plural } from "../system/text/wording.ts";
import { readInside } from "./confined.ts";
import type { Notes } from "./notes.ts";
import { manifestPath } from "./places.ts";
import type { Freshness, Standing } from "./staleness.ts";

export interface Ailment {
  status: "warning" | "error";
  detail: string;
  fix: string;
}

const UPDATE = "Run `belay context update`.";

export async function ailmentsOf(project: Project, notes: Notes, standing: Standing): Promise<Ailment[]> {
  const manifest = manifestPath(notes.folder);
  const found: Ailment[] = [];
  const add = (status: Ailment["status"], what: string, items: readonly string[], fix: string): void => {
    if (items.length > 0) found.push({ status, detail: `${what}: ${listOf(items, 8)}`, fix });
  };
  const named = (state: Freshness): string[] =>
    standing.modules.flatMap((one) => (one.state === state ? one.name : []));

  for (const path of [notes.indexPath, ...notes.docs.values()]) {
    const read = await unlessFault(() => readInside(project, path));
    if (read instanceof Fault)
      found.push({ status: "error", detail: read.message, fix: "Put a Markdown file in its place." });
  }
  add("error", "missing index", notes.index() ? [] : [notes.indexPath], UPDATE);
  add("error", "missing notes", named("missing"), UPDATE);
  add(
    "error",
    plural(standing.ambiguous.length, "ambiguous path"),
    standing.ambiguous,
    `\`belay context route <path>\` shows the tie. Raise one module's priority in ${manifest}.`,
  );
  add(
    notes.manifest.policy?.unmatchedPathPolicy === "fail" ? "error" : "warning",
    `${plural(standing.orphans.length, "orphan path")}, in no module`,
    standing.orphans,
    `\`belay context update\` gives new code a module. List other files under unmapped.allowedGlobs in ${manifest}, or in .edcignore.`,
  );
  add("warning", "stale notes", named("stale"), UPDATE);
  add("warning", "perhaps stale, since this repository lacks the manifest's sourceCommit", named("unknown"), UPDATE);
  add("warning", "modules with no files", named("empty"), `Remove them from ${manifest}, or correct their rules.`);
  return found;
}
