/** GedPi's project memory: its documents, decisions, ideas, standards and skills. */

import { dateIn } from "../memory/dates.ts";
import { entriesOf } from "../memory/entries.ts";
import { plainLine } from "../memory/prose.ts";
import { Fault } from "../system/fault.ts";
import type { Folder } from "./folder.ts";
import { gedWork } from "./gedpi-work.ts";
import { noteOf } from "./handoff.ts";
import { jsonIn } from "./json.ts";
import { withoutFrontMatter } from "./outline.ts";
import { type Harvest, harvestOf, keyOf, type OldNote, type Original } from "./pieces.ts";
import { documentOf, isStarter } from "./templates.ts";

/** A cache of the source tree, which Belay's map replaces. */
export const GED_SKIPPED = /^\.ged\/REPO-MAP\.(?:md|json)$/;
const NEWEST_VERSION = 2;

export function fromGedPi(folder: Folder, branch: string): Harvest {
  assertKnownVersion(folder);
  const documents = ["PROJECT.md", "ARCHITECTURE.md", "PATTERNS.md", "GLOSSARY.md"];
  return harvestOf(
    {
      originals: folder.originals,
      passages: documents.flatMap((name) => documentOf(folder.file(`.ged/${name}`), name)),
      notes: [
        ...notesIn(folder.file(".ged/DECISIONS.md"), "DECISION"),
        ...notesIn(folder.file(".ged/IDEAS.md"), "INBOX"),
      ],
    },
    gedWork(folder, branch),
    standardsIn(folder.file(".ged/IMPORT-STATE.json")),
    skillsIn(folder),
  );
}

function assertKnownVersion(folder: Folder): void {
  if (folder.anyUnreadable(".ged/VERSION")) throw new Fault(".ged/VERSION cannot be read, so nothing was imported.");
  const written = folder.text(".ged/VERSION").trim() || "1";
  if (!/^\d+$/.test(written)) throw new Fault(".ged/VERSION:1: expected 1 or 2. Nothing was imported.");
  if (Number(written) <= NEWEST_VERSION) return;
  throw new Fault(
    `.ged/VERSION:1: this folder uses GedPi's format ${written}, and this Belay reads formats 1 and 2. Nothing was imported. Update Belay.`,
  );
}

function notesIn(original: Original | undefined, type: "DECISION" | "INBOX"): OldNote[] {
  if (!original) return [];
  const lines = withoutFrontMatter(original.text).split("\n");
  const text = lines.map((line) => (isStarter(line) ? "" : line)).join("\n");
  return entriesOf({ path: original.path, text })
    .filter(({ closed }) => !closed)
    .map((entry) => {
      const own = text.slice(entry.start, entry.end);
      // A list item is one line here, however it was wrapped.
      const parts = own.split(/\n(?=[ \t]*(?:[-*+•] |#|\n|$))|(?<=^#.*)\n/);
      const decision = parts.find((part) => /^\W*decision\W*:/i.test(part) && !own.startsWith("#"));
      const title = decision ? plainLine(decision).replace(/^decision\W*:\s*/i, "") : entry.title;
      const isSaid = (part: string): boolean =>
        part === decision ||
        plainLine(part.replace(/^#+/, "")) === title ||
        /^\W*date\W*:\W*\d{4}-\d\d-\d\d\s*$/i.test(part);
      const body = parts
        .filter((part) => !isSaid(part))
        .join("\n")
        .replace(/^(?: {1,4}|\t)(?=[-*+] )/gm, "");
      // A date in an idea is seldom the day it was written, unless it leads.
      const at = type === "DECISION" ? entry.at : dateIn(title.slice(0, 12));
      return noteOf({ key: keyOf(type, at, title), from: original.path, type, at }, title, body.trim());
    });
}

function standardsIn(original: Original | undefined): Partial<Harvest> {
  if (!original) return {};
  const problems: string[] = [];
  const { accepted, rejected } = jsonIn(original, problems);
  const decided = (paths: unknown, keep: boolean): Harvest["standards"] =>
    [paths].flat().flatMap((path) => (typeof path === "string" ? [{ path, keep, from: original.path }] : []));
  return { standards: [...decided(accepted, true), ...decided(rejected, false)], problems };
}

function skillsIn(folder: Folder): Partial<Harvest> {
  const problems: string[] = [];
  const state = folder.file(".ged/SKILLS-STATE.json");
  const managed = [state && jsonIn(state, problems).managed].flat().map((skill) => Object(skill));
  // GedPi's own skills teach its workflow, which Belay's replace.
  const bundled = managed.filter(({ source }) => source === "bundled").map(({ name }) => name);
  const skills = folder
    .foldersIn(".ged/project-skills")
    .map((name) => ({ name, from: `.ged/project-skills/${name}` }))
    .filter(
      ({ name, from }) => folder.file(`${from}/SKILL.md`) && !bundled.includes(name) && !folder.anyUnreadable(from),
    );
  return { skills, problems };
}
