/** Brings over what other tools left. It only adds to `.belay`, and only what the record does not list. */
import { homedir } from "node:os";
import { assertKnownFormat, stampFormat } from "../memory/format.ts";
import { assertInside } from "../memory/reading.ts";
import { withMemory } from "../memory/writing.ts";
import { type Choices, recordStandards } from "../standards/record.ts";
import type { Project } from "../system/project.ts";
import { listOf } from "../system/text/wording.ts";
import { type Change, Changes } from "./changes.ts";
import { type Found, gather } from "./gather.ts";
import { keyOf } from "./pieces.ts";
import { placeCopies, placeSkills, placeWorks } from "./place-files.ts";
import { placeStandards } from "./place-standards.ts";
import { placeText } from "./place-text.ts";
import { RECORD_FILE, TOOL_FOLDERS, type Tool } from "./places.ts";
import { addProjectSettings, addUserSettings } from "./settings.ts";
import { importSpecPi } from "./specpi.ts";

export interface Report {
  tools: (Tool | "SpecPi")[];
  changes: Change[];
  remarks: string[];
  problems: string[];
}

export async function importAll(project: Project, { dryRun = false, home = homedir() } = {}): Promise<Report> {
  assertInside(project, RECORD_FILE);
  assertKnownFormat(project);
  const found = await gather(project);
  const { changes, choices } = changesFor(project, found, home);
  if (!dryRun && !changes.empty) {
    await recordStandards(project, choices);
    await withMemory(project, () => {
      if (found.originals.length > 0) stampFormat(project);
      // Another import may have written since, so it is worked out again under the lock.
      changesFor(project, found, home).changes.apply();
    });
  }
  const finished = found.finished.length > 0 ? [`Finished, so left where it is: ${listOf(found.finished, 5)}.`] : [];
  const ignored =
    found.ignored.length > 0
      ? [
          `Git ignores these, so they were left where they are: ${listOf(found.ignored, 5)}. To bring one, \`git add -f\` it and import again.`,
        ]
      : [];
  const specPi = await importSpecPi(project, dryRun);
  return {
    tools: [...found.tools, ...(specPi.found ? (["SpecPi"] as const) : [])],
    changes: [...changes.list, ...specPi.changes],
    remarks: [...changes.remarks, ...finished, ...ignored, ...specPi.remarks],
    problems: [...found.problems, ...changes.problems, ...specPi.problems],
  };
}

function changesFor(project: Project, found: Found, home: string): { changes: Changes; choices: Choices } {
  const changes = new Changes(project);
  placeCopies(project, changes, found.originals);
  const history = placeWorks(project, changes, found.works);
  placeText(project, changes, [...found.passages, ...history], found.notes);
  placeSkills(project, changes, found.skills, [...found.originals.map(({ path }) => path), ...found.binaries]);
  const choices = placeStandards(project, changes, found.standards);
  if (found.settings) addProjectSettings(project, changes, found.settings);
  if (!changes.empty) {
    for (const tool of found.tools) changes.record(TOOL_FOLDERS[tool], keyOf("tool", tool));
    const left = found.binaries.filter((path) => !found.skills.some(({ from }) => path.startsWith(`${from}/`)));
    if (left.length > 0) changes.remarks.push(`Not text, so not copied: ${listOf(left)}.`);
  }
  addUserSettings(project, changes, home);
  return { changes, choices };
}
