/** Adds skills to `.belay/skills`, and takes them out. */
import { lstatSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { stampFormat } from "../memory/format.ts";
import { assertInside } from "../memory/reading.ts";
import { withMemory } from "../memory/writing.ts";
import type { Question } from "../system/dialog.ts";
import { Fault } from "../system/fault.ts";
import { type Project, relativePosix } from "../system/project.ts";
import { listFolder } from "../system/storage/files.ts";
import { bullets, listOf, shorten } from "../system/text/wording.ts";
import { findSkillFiles, isNamed, projectSkills } from "./catalogue.ts";
import { assertInSource, hashOf, readContents, type SkillFile, writeContents } from "./contents.ts";
import { parseSource, type Source, withFetched } from "./fetch.ts";
import { changeLocal, readLocal, removedCopyOf, trustKeys, type Use } from "./local.ts";
import { type Manifest, readManifest } from "./manifest.ts";
import { keyOf, SKILLS_FOLDER, slugOf } from "./places.ts";
import { addEntry, readRecord, removeEntry } from "./record.ts";

export interface Candidate {
  name: string;
  description: string;
  source: string;
  files: SkillFile[];
}

export interface Wanted {
  source: string;
  cwd: string;
  name?: string | undefined;
  signal?: AbortSignal | undefined;
}

/** Reads a skill from its source, and changes nothing in the project. */
export async function fetchSkill(project: Project, wanted: Wanted): Promise<Candidate> {
  const source = parseSource(wanted.source, wanted.cwd);
  const label = labelOf(project, source);
  const candidate = await withFetched(source, wanted.signal, async (top) => {
    const topName = basename(label.replace(/#.*$|(?<=[^:/])@[^/]*$/, "").replace(/^npm:|\.(?:git|tgz)\/?$/g, ""));
    const { name, description, path } = pick(top, topName, wanted.name);
    if (!slugOf(name)) throw new Fault(`The skill's name, "${name}", needs letters a to z or digits.`);
    return { name: slugOf(name), description, source: label, files: readContents(dirname(path), top) };
  });
  assertFree(project, candidate.name);
  return candidate;
}

/** Repositories keep skills in hidden folders too. A linked folder is either found where it really is, or not theirs. */
function isSearched(path: string): boolean {
  return !/^(?:\.git|node_modules)$/i.test(basename(path)) && lstatSync(path).isDirectory();
}

function pick(top: string, topName: string, name: string | undefined): Manifest {
  const skills: Manifest[] = [];
  const problems: string[] = [];
  for (const path of findSkillFiles(top, isSearched)) {
    assertInSource(top, path);
    const manifest = readManifest(path, dirname(path) === top ? topName : undefined);
    if ("problem" in manifest) problems.push(`${relativePosix(top, path)}: ${manifest.problem}`);
    else skills.push(manifest);
  }
  const fits = ({ name: own, path }: Manifest): boolean =>
    [own, basename(dirname(path))].some((text) => keyOf(text) === keyOf(name ?? ""));
  const names = [...new Set(skills.map((skill) => skill.name))];
  const chosen = name === undefined ? names.length === 1 && skills[0] : skills.find(fits);
  if (chosen) return chosen;
  const has = names.length === 0 ? "no usable SKILL.md" : listOf(names, 30);
  const ask = name === undefined ? (names.length > 1 ? " Name the one you want." : "") : ` It has no "${name}".`;
  throw new Fault([`The source has ${has}.${ask}`, ...problems.slice(0, 5)].join("\n"));
}

/** The record is committed, so it gets no password and no home folder. */
function labelOf(project: Project, source: Source): string {
  if (source.kind === "npm") return `npm:${source.spec}`;
  const place = source.kind === "git" ? source.url : source.path;
  const under = (base: string, sign: string): string | false =>
    place.startsWith(join(base, "/")) && `${sign}/${relativePosix(base, place)}`;
  const label = under(project.root, ".") || under(homedir(), "~") || place.replace(/^(https?:\/\/)[^/]*@/i, "$1");
  return source.kind === "git" && source.ref ? `${label}#${source.ref}` : label;
}

export function describeCandidate({ name, description, source, files }: Candidate): string {
  const lines = files.map(
    ({ path, bytes, executable }) =>
      `${path.replace(/\s/g, " ")} (${bytes.length} bytes${executable ? ", executable" : ""})`,
  );
  return `${name}: ${shorten(description, 1024)}\nFrom ${source}\n${bullets(lines, lines.length)}`;
}

export function installQuestion({ name }: Candidate): Question<"install" | "cancel"> {
  return {
    title: `Install ${name} in ${SKILLS_FOLDER}?`,
    body: "A skill tells the agent what to do, and may have it run the skill's scripts.",
    options: { install: "Install it", cancel: "Do not install it" },
  };
}

/** The name of the entry in `.belay/skills` that answers to this name, whether or not it loads. */
export function folderNamed(project: Project, name: string): string | undefined {
  assertInside(project, SKILLS_FOLDER);
  const names = listFolder(join(project.root, SKILLS_FOLDER)).filter((entry) => !entry.startsWith("."));
  return (
    names.find((entry) => entry === name) ??
    names.find((entry) => keyOf(name) !== "" && keyOf(entry) === keyOf(name)) ??
    projectSkills(project).skills.find((skill) => isNamed(skill, name))?.folder
  );
}

export function skillFolder(project: Project, folder: string): string {
  return join(project.root, SKILLS_FOLDER, folder);
}

function assertFree(project: Project, name: string): void {
  const taken = folderNamed(project, name);
  if (taken)
    throw new Fault(`${SKILLS_FOLDER}/${taken} exists. To replace it, first run \`belay skills remove ${taken}\`.`);
}

/** A skill that is installed for a slice is managed; one without a use stays until a person removes it. */
export function installSkill(project: Project, { name, source, files }: Candidate, use?: Use): Promise<void> {
  return withMemory(project, () => {
    assertFree(project, name);
    readRecord(project);
    stampFormat(project);
    writeContents(skillFolder(project, name), files);
    try {
      trustKeys(project, [keyOf(name)]);
      addEntry(project, { name, source, hash: hashOf(files), managed: use !== undefined, uses: use ? [use] : [] });
    } catch (cause) {
      rmSync(skillFolder(project, name), { recursive: true });
      throw cause;
    }
  });
}

/** Returns the folder's name, or undefined when there is no such skill. */
export async function removeSkill(project: Project, name: string): Promise<string | undefined> {
  const isIt = (other: { name: string }): boolean => keyOf(other.name) === keyOf(name);
  const folder = folderNamed(project, name) ?? [...readRecord(project), ...readLocal(project).shelved].find(isIt)?.name;
  if (folder === undefined) return undefined;
  await withMemory(project, () => {
    const keys = [
      keyOf(folder),
      ...projectSkills(project)
        .skills.filter((skill) => skill.folder === folder)
        .map((skill) => keyOf(skill.name)),
    ];
    removeEntry(project, folder);
    rmSync(skillFolder(project, folder), { recursive: true, force: true });
    rmSync(removedCopyOf(project, folder), { recursive: true, force: true });
    changeLocal(project, ({ trusted, shelved }) => ({
      trusted: trusted.filter((key) => !keys.includes(key)),
      shelved: shelved.filter((copy) => copy.name !== folder),
    }));
  });
  return folder;
}
