/** What makes a plan the contract of an improvement. These rules are pure. */
import { posix } from "node:path";
import type { Plan } from "../plan/schema.ts";
import { isTestFile } from "../proof/file-kinds.ts";
import { pathMatcher } from "../system/globs.ts";
import { SETTINGS_PATH } from "../system/project.ts";
import { listOf } from "../system/text/wording.ts";

/** Belay's own checkout, where any file may change, or any other project. */
export type Venue = "belay" | "project";

/** The skills and rules among Belay's own files. No snapshot holds them. */
export const OWN_HARNESS = [".belay/skills", ".belay/SKILLS.md", ".belay/STANDARDS.md", ".belay/PATTERNS.md"];

export const CHECK_SCRIPTS = ["checks", "scripts/check*"];

export const HARNESS = [
  ...OWN_HARNESS,
  SETTINGS_PATH,
  "**/AGENTS.md",
  "**/CLAUDE.md",
  ".pi/skills",
  ".pi/prompts",
  ".agents/skills",
  ".claude/skills",
  ".claude/rules",
  ".cursor/rules",
  ".github/instructions",
  ".github/copilot-instructions.md",
  ...CHECK_SCRIPTS,
];

export function beyondHarness(venue: Venue, paths: readonly string[]): string[] {
  const inHarness = pathMatcher(HARNESS);
  const allowed = (path: string): boolean => inHarness(path) || isTestFile(path) || isTestFile(posix.join(path, "x"));
  return venue === "belay" ? [] : paths.filter((path) => !path.startsWith("!") && !allowed(posix.normalize(path)));
}

function labelled({ goal, constraints, assumptions }: Plan, label: string): string | undefined {
  const line = new RegExp(String.raw`^[\s*_]*${label}[*_]*\s*:[\s*_]*(\S.*)`, "im");
  return line.exec([...constraints, ...assumptions, goal].join("\n\0\n"))?.[1]?.replace("\0", "") || undefined;
}

export function gapNamedIn(plan: Plan): string | undefined {
  return labelled(plan, "gap")
    ?.toLowerCase()
    .match(/[\p{L}\p{M}\p{N}-]+/u)?.[0];
}

export function acceptanceChecks({ slices }: Plan): string[] {
  return [...new Set(slices.flatMap(({ checks }) => checks))];
}

/** What any slice may touch. One slice's exclusion does not bind another that names the path. */
export function pathsOf({ slices }: Plan): string[] {
  const wanted = (pattern: string): boolean => slices.some(({ files }) => pathMatcher(files)(pattern.slice(1)));
  return [...new Set(slices.flatMap(({ files }) => files))].filter((path) => !path.startsWith("!") || !wanted(path));
}

/** Each thing that the plan lacks, to follow "The plan". */
export function contractFaults(plan: Plan, gap: string, venue: Venue): string[] {
  const beyond = beyondHarness(venue, pathsOf(plan));
  return [
    gapNamedIn(plan) !== gap && `has no constraint "Gap: ${gap}"`,
    !labelled(plan, "hypothesis") && 'has no assumption that begins "Hypothesis:"',
    !labelled(plan, "rollback") && 'has no constraint that begins "Rollback:"',
    acceptanceChecks(plan).length === 0 && "has no slice with an acceptance check of its own",
    beyond.length > 0 && `goes beyond this project's skills, rules and checks: ${listOf(beyond, 5)}`,
  ].filter((fault) => fault !== false);
}
