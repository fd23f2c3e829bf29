/** The skills that exist here: the project's, the user's and the bundled ones, in that order. */
import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { assertInside } from "../memory/reading.ts";
import { catchFault, Fault } from "../system/fault.ts";
import { type Project, relativePosix } from "../system/project.ts";
import { listFolder } from "../system/storage/files.ts";
import { readLocal } from "./local.ts";
import { type Manifest, readManifest } from "./manifest.ts";
import { BUNDLED_FOLDER, type KnownSkill, keyOf, SKILL_FILE, SKILLS_FOLDER } from "./places.ts";

const MAX_DEPTH = 6;
const MAX_FOLDERS = 5_000;

export interface Skill extends KnownSkill {
  origin: "project" | "user" | "bundled";
  trusted: boolean;
  /** Its folder's name, when that is directly in `.belay/skills`. */
  folder?: string;
}

export interface Catalogue {
  skills: Skill[];
  problems: string[];
}

function piEnters(path: string): boolean {
  return !/^(?:\.|node_modules$)/.test(basename(path)) && existsSync(path) && statSync(path).isDirectory();
}

/** Every SKILL.md at or under a folder. As in Pi, a skill holds no further skills. */
export function findSkillFiles(top: string, enters: (path: string) => boolean = piEnters): string[] {
  const found: string[] = [];
  const queue = [{ folder: top, depth: 0 }];
  for (const { folder, depth } of queue) {
    const names = listFolder(folder);
    if (names.includes(SKILL_FILE)) found.push(join(folder, SKILL_FILE));
    else if (depth < MAX_DEPTH) {
      for (const path of names.map((name) => join(folder, name)))
        if (enters(path)) queue.push({ folder: path, depth: depth + 1 });
      if (queue.length > MAX_FOLDERS) throw new Fault(`${top} has over ${MAX_FOLDERS} folders to search for skills.`);
    }
  }
  return found;
}

function scan(top: string, base: string, guard: (path: string) => void): { found: Manifest[]; problems: string[] } {
  const found: Manifest[] = [];
  const problems: string[] = [];
  const attempt = (job: () => void): void => {
    catchFault(job, ({ message }) => problems.push(message));
  };
  const read = (path: string): void => {
    guard(path);
    const manifest = readManifest(path);
    if ("problem" in manifest) problems.push(`${base ? relativePosix(base, path) : path}: ${manifest.problem}`);
    else found.push(manifest);
  };
  attempt(() => {
    guard(top);
    for (const path of findSkillFiles(top)) attempt(() => read(path));
  });
  return { found, problems };
}

export function projectSkills(project: Project, place: string = SKILLS_FOLDER): Catalogue {
  const top = join(project.root, place);
  const { found, problems } = scan(top, project.root, (path) =>
    assertInside(project, relativePosix(project.root, path)),
  );
  const { trusted } = readLocal(project);
  const skills = found.map(({ name, description, path }): Skill => {
    const own = place === SKILLS_FOLDER && dirname(dirname(path)) === top;
    const folder = own && { folder: basename(dirname(path)) };
    return { name, description, path, origin: "project", trusted: trusted.includes(keyOf(name)), ...folder };
  });
  return { skills, problems };
}

/** `known` are those that Pi has loaded, which it does only for a user or a project that is trusted. */
export function readCatalogue(project: Project, known: readonly KnownSkill[] = []): Catalogue {
  const outside = (top: string, origin: Skill["origin"]): Catalogue => {
    const { found, problems } = scan(top, "", () => {});
    return { skills: found.map(({ hidden: _, ...skill }) => ({ ...skill, origin, trusted: true })), problems };
  };
  const loaded = new Set(known.map(({ path }) => path));
  const parts = [
    ...[SKILLS_FOLDER, ".pi/skills", ".agents/skills"].map((place) => projectSkills(project, place)),
    outside(join(dirname(dirname(project.userSettings)), "skills"), "user"),
    outside(join(homedir(), ".agents", "skills"), "user"),
    outside(BUNDLED_FOLDER, "bundled"),
  ];
  const found = parts.flatMap(({ skills }) => skills);
  for (const skill of found) skill.trusted ||= loaded.has(skill.path);
  const seen = new Set(found.map(({ path }) => path));
  const others = known
    .filter(({ path }) => !seen.has(path) && existsSync(path))
    .map((skill): Skill => ({ ...skill, origin: "user", trusted: true }));
  const bundledFrom = found.findIndex(({ origin }) => origin === "bundled");
  return { skills: found.toSpliced(bundledFrom, 0, ...others), problems: parts.flatMap(({ problems }) => problems) };
}

export function isNamed(skill: Skill, name: string): boolean {
  return [skill.name, skill.folder].some((own) => own !== undefined && keyOf(own) === keyOf(name));
}
