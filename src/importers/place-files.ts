/** Places the files that an import creates: copies, plans and skills. No file that exists is written to. */

import { existsSync, readFileSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import { ARCHIVE_FOLDER, HISTORY_FILE, WORK_FOLDER } from "../memory/places.ts";
import { assertInside, readMemory } from "../memory/reading.ts";
import { oneLine } from "../plan/normalise.ts";
import type { Project } from "../system/project.ts";
import { listFolder } from "../system/storage/files.ts";
import { codeBlock } from "../system/text/markdown.ts";
import { listOf, plural, shorten } from "../system/text/wording.ts";
import { IMPORTED } from "../work/journal/places.ts";
import { type Changes, createFile } from "./changes.ts";
import { type Harvest, isFinished, keyOf, type OldWork, type Passage } from "./pieces.ts";
import { copyPath } from "./places.ts";
import { planOf } from "./plan.ts";

export function placeCopies(project: Project, changes: Changes, originals: Harvest["originals"]): void {
  const copied: string[] = [];
  for (const { path, text, rest = text } of originals) {
    const [name, version] = [keyOf("file", path), keyOf("file", path, text)];
    if (changes.known.has(version) || text.trim() === "") continue;
    changes.attempt(() => {
      const first = path.endsWith(".md") ? copyPath(path) : `${copyPath(path)}.md`;
      const there = readMemory(project, first);
      const changed = changes.known.has(name);
      const later = changed || (there !== undefined && there !== asMarkdown(path, rest));
      const to = later ? first.replace(/\.md$/, `.${version}.md`) : first;
      if (readMemory(project, to) === undefined) {
        changes.quietly(() => createFile(project, to, asMarkdown(path, later ? text : rest)));
        copied.push(to);
      }
      if (changed) {
        changes.remarks.push(
          `${path} has changed since it was imported. Only new entries are added; ${to} has its text.`,
        );
      }
      changes.record(path, name);
      changes.record(path, version);
    });
  }
  for (const [folder, paths] of Map.groupBy(copied, (path) => path.split("/", 3).join("/"))) {
    changes.add(`${folder}/`, `the text of ${plural(paths.length, "file")}`);
  }
}

function asMarkdown(path: string, text: string): string {
  if (/\.(?:md|markdown)$/i.test(path)) return text;
  return `${codeBlock(text.replace(/\n$/, ""), posix.extname(path).replace(/\W/g, ""))}\n`;
}

/** Gives the lines for HISTORY.md. */
export function placeWorks(project: Project, changes: Changes, works: readonly OldWork[]): Passage[] {
  const exists = (path: string): boolean => existsSync(join(project.root, path));
  const placed = [WORK_FOLDER, ARCHIVE_FOLDER].flatMap((kind) =>
    listFolder(join(project.root, kind)).filter((id) => exists(`${kind}/${id}/PLAN.md`)),
  );
  const history: Passage[] = [];
  for (const work of works) {
    const key = keyOf("work", work.from);
    if (changes.known.has(key)) continue;
    const finished = isFinished(work);
    const slug = (work.name.toLowerCase().match(/[a-z\d]+/g) ?? []).join("-").slice(0, 32);
    const ending = `${slug}-${key.slice(0, 6)}`;
    const there = placed.find((id) => id.endsWith(ending));
    const id = there ?? IMPORTED + ending;
    const path = `${finished ? ARCHIVE_FOLDER : WORK_FOLDER}/${id}/PLAN.md`;
    changes.attempt(() => {
      assertInside(project, path);
      if (!there) {
        const { text, slices, unscoped } = planOf(work, exists);
        const scope = unscoped.length > 0 ? `; no files named for ${listOf(unscoped, 5)}` : "";
        const what = finished
          ? "finished, and not proven"
          : `${plural(slices, "open slice")}${work.current ? `, active in ${work.tool}` : ""}${scope}`;
        changes.add(path, `${what} (${work.from})`, () => createFile(project, path, text));
      }
      if (!finished) return changes.record(work.from, key);
      const title = shorten(oneLine(work.title), 200).replace(/[[\]<]/g, "\\$&");
      const text = `- [${title}](archive/${id}/): finished in ${work.tool}, and not proven.`;
      history.push({ key, from: work.from, to: HISTORY_FILE, title: "History", text });
    });
  }
  return history;
}

/** `files` are all the paths that were found, text or not. */
export function placeSkills(
  project: Project,
  changes: Changes,
  skills: Harvest["skills"],
  files: readonly string[],
): void {
  for (const { name, from } of skills) {
    const [key, to] = [keyOf("skill", from), `.belay/skills/${name}`];
    if (changes.known.has(key)) continue;
    changes.attempt(() => {
      const there = readMemory(project, `${to}/SKILL.md`);
      const isMain = (path: string): boolean => path.slice(from.length).toUpperCase() === "/SKILL.MD";
      // SKILL.md comes last, so a skill is there whole or not at all.
      const own = files
        .filter((path) => path.startsWith(`${from}/`))
        .sort((a, b) => Number(isMain(a)) - Number(isMain(b)));
      const pairs = own.map((path) => [path, to + (isMain(path) ? "/SKILL.md" : path.slice(from.length))] as const);
      for (const [, target] of pairs) assertInside(project, target);
      if (there === undefined) {
        changes.add(`${to}/`, "a skill", () => {
          for (const [path, target] of pairs.filter((pair) => !existsSync(join(project.root, pair[1])))) {
            const file = join(project.root, path);
            createFile(project, target, readFileSync(file), statSync(file).mode & 0o777);
          }
        });
      } else if (there !== readMemory(project, own.at(-1) ?? from)) {
        changes.remarks.push(`${to}/ is yours and stays. GedPi's skill of that name is in ${copyPath(from)}/.`);
      }
      changes.record(from, key);
    });
  }
}
