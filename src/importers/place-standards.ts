/** Carries over which rule files were accepted and rejected. A choice already made in Belay stands. */
import { readMemory } from "../memory/reading.ts";
import { parseList, plainPath } from "../standards/list.ts";
import { STANDARDS_FILE } from "../standards/places.ts";
import type { Choices } from "../standards/record.ts";
import type { Project } from "../system/project.ts";
import type { Changes } from "./changes.ts";
import { type Harvest, keyOf } from "./pieces.ts";

/** Gives the choices to record. */
export function placeStandards(project: Project, changes: Changes, standards: Harvest["standards"]): Choices {
  const choices = { keep: [] as string[], skip: [] as string[] };
  const fresh = standards.filter(({ path }) => !changes.known.has(keyOf("standard", path)));
  if (fresh.length === 0) return choices;
  changes.attempt(() => {
    const listed = new Set(parseList(readMemory(project, STANDARDS_FILE) ?? "").map(({ path }) => path));
    for (const { path, keep, from } of fresh) {
      if (/^$|\p{Cc}/u.test(path)) changes.remarks.push(`${from}: ${JSON.stringify(path)} is not a path.`);
      else if (!listed.has(plainPath(path))) choices[keep ? "keep" : "skip"].push(path);
      changes.record(from, keyOf("standard", path));
    }
    const parts = Object.entries(choices).flatMap(([verb, paths]) =>
      paths.length > 0 ? `${verb} ${paths.join(", ")}` : [],
    );
    if (parts.length > 0) changes.add(STANDARDS_FILE, parts.join("; "));
  });
  return choices;
}
