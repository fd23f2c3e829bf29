/** Where skills live. Light enough to load at every start. */
import { join } from "node:path";
import { PACKAGE_ROOT } from "../system/package.ts";

export const SKILLS_FOLDER = ".belay/skills";
export const SKILLS_RECORD = ".belay/SKILLS.md";
export const SKILL_FILE = "SKILL.md";
export const BUNDLED_FOLDER = join(PACKAGE_ROOT, "skills");

export interface KnownSkill {
  name: string;
  description: string;
  /** The absolute path of its SKILL.md. */
  path: string;
}

/** A slice, and the skills that it names. */
export interface Wanting {
  id: string;
  skills?: readonly string[] | undefined;
}

/** Equal for names that differ only in letter case and separators. */
export function keyOf(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}+#]/gu, "");
}

/** The name as Pi wants it, which is also safe as a folder's. Empty when nothing of it can be used. */
export function slugOf(name: string): string {
  const words = name.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  return words.join("-").slice(0, 64).replace(/-$/, "");
}
