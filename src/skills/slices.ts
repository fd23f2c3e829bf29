/** What the workflow calls as slices open and close. Most slices name no skill, so the rest is loaded on demand. */

import { existsSync } from "node:fs";
import { join, sep } from "node:path";
import { errorCode, errorText, Fault } from "../system/fault.ts";
import { lazily } from "../system/lazily.ts";
import type { Project } from "../system/project.ts";
import { prompt } from "../system/prompts.ts";
import { bullets } from "../system/text/wording.ts";
import {
  BUNDLED_FOLDER,
  type KnownSkill,
  keyOf,
  SKILL_FILE,
  SKILLS_FOLDER,
  SKILLS_RECORD,
  type Wanting,
} from "./places.ts";
import type { Means, Provision } from "./provide.ts";
import { fitting } from "./suggest.ts";

const MAX_SUGGESTED = 2;

export interface OpenSlice {
  work: string;
  slice: Wanting & { title: string; files: readonly string[] };
}

/** Lines for the model, or "" when there is nothing to say. */
export async function equipSlice(project: Project, { work, slice }: OpenSlice, means: Means): Promise<string> {
  const named = new Map((slice.skills ?? []).filter(keyOf).map((name) => [keyOf(name), name]));
  const provisions: Provision[] = [];
  for (const name of named.values()) {
    const { provide } = await lazily(() => import("./provide.ts"));
    const provision = await provide(project, name, { work, slice: slice.id, done: false }, means).catch((cause) => {
      if (!isFileTrouble(cause)) throw cause;
      return { kind: "without", name: `${name} (${errorText(cause)})` } as const;
    });
    provisions.push(provision);
  }
  const read = provisions.flatMap((provision) => (provision.kind === "read" ? [provision.skill] : []));
  const namesOf = (kind: "create" | "without"): string[] =>
    provisions.flatMap((provision) => (provision.kind !== "read" && provision.kind === kind ? [provision.name] : []));
  const unnamed = means.known.filter(
    ({ name, path }) =>
      !named.has(keyOf(name)) && !path.startsWith(BUNDLED_FOLDER + sep) && !read.some((skill) => skill.path === path),
  );
  const suggested = await offerable(fitting(unnamed, slice.title, slice.files));

  const list = (skills: readonly KnownSkill[]): string =>
    bullets(
      skills.map(({ name, path }) => `${name}: ${path}`),
      skills.length,
    );
  const guide = join(BUNDLED_FOLDER, "skill-creator", SKILL_FILE);
  return [
    read.length > 0 && prompt("skills/read", { skills: list(read) }),
    ...namesOf("create").map((name) =>
      prompt("skills/create", { name, guide, path: join(project.root, SKILLS_FOLDER, name, SKILL_FILE) }),
    ),
    namesOf("without").length > 0 && prompt("skills/without", { names: namesOf("without").join(", ") }),
    suggested.length > 0 && prompt("skills/suggested", { skills: list(suggested) }),
  ]
    .filter(Boolean)
    .join("\n");
}

/** Leaves out a skill that is gone since Pi loaded it, or that is meant to be used only by name. */
async function offerable(skills: readonly KnownSkill[]): Promise<KnownSkill[]> {
  if (skills.length === 0) return [];
  const { readManifest } = await lazily(() => import("./manifest.ts"));
  const isOffered = ({ path }: KnownSkill): boolean => {
    const manifest = readManifest(path);
    return "hidden" in manifest && !manifest.hidden;
  };
  return skills.filter(isOffered).slice(0, MAX_SUGGESTED);
}

/** Makes `.belay/skills` agree with which of a work's slices are open. Trouble with a file leaves skills in place. */
export async function reconcileSkills(project: Project, work: string, openSlices: readonly Wanting[]): Promise<void> {
  if (!existsSync(join(project.root, SKILLS_RECORD)) && !existsSync(join(project.local, "skills"))) return;
  const { settle } = await lazily(() => import("./lifetime.ts"));
  await settle(project, work, openSlices).catch((cause) => {
    if (!isFileTrouble(cause)) throw cause;
  });
}

function isFileTrouble(cause: unknown): boolean {
  return cause instanceof Fault || /^E[A-Z]+$/.test(errorCode(cause) ?? "");
}
