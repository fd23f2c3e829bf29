import { applyEdits, modify } from "jsonc-parser";
import type { Watcher } from "../proof/checks/run.ts";
import { Fault } from "../system/fault.ts";
import type { Project } from "../system/project.ts";
import { readInside } from "./confined.ts";
import { MODES, modeOf } from "./manifest.ts";
import { needNotes } from "./notes.ts";
import { manifestPath } from "./places.ts";
import { asWriter, store } from "./storing.ts";

/** Changes that one value, and leaves the rest of the manifest as it was typed. */
export async function setMode(project: Project, asked: string, watcher: Watcher): Promise<void> {
  const mode = MODES.find((one) => one === asked.toLowerCase());
  if (!mode) throw new Fault(`"${asked}" is not a mode. Use ${MODES.join(" or ")}.`);
  if (modeOf(needNotes(project).manifest) === mode) return;
  await asWriter(project, watcher, async () => {
    const path = manifestPath(needNotes(project).folder);
    const text = readInside(project, path)?.replace(/^\uFEFF/, "") ?? "";
    const edits = modify(text, ["policy", "defaultMode"], mode, {
      formattingOptions: { insertSpaces: true, tabSize: 2 },
    });
    store(project, new Map([[path, applyEdits(text, edits)]]));
  });
}
