/** What the model is told for each job. */

import { existsSync, readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { assertKnownFormat } from "../../memory/format.ts";
import { PROJECT_FILE, REFERENCE_FILES } from "../../memory/places.ts";
import { BUNDLED_FOLDER, SKILL_FILE } from "../../skills/places.ts";
import { plainText, splitRule } from "../../standards/frontmatter.ts";
import { lazily } from "../../system/lazily.ts";
import { type Project, relativePosix } from "../../system/project.ts";
import { prompt } from "../../system/prompts.ts";
import type { Actor } from "../../work/actor.ts";
import type { Job } from "./names.ts";

export interface Order {
  /** What the user typed after the job's name. */
  words: string;
  cwd: string;
  person: Actor;
}

/** `task` is for the model and `report` for the person. Nothing is changed unless the person agrees in a dialog. */
export async function promptFor(
  project: Project,
  job: Job,
  { words, cwd, person }: Order,
): Promise<{ task: string | undefined; report?: string }> {
  const said = words && `The user adds: ${words}`;
  const here = (path: string): string => relativePosix(realpathSync.native(cwd), join(project.root, path));
  const more = (paths: readonly string[]): string => {
    const found = paths.filter((path) => existsSync(join(project.root, path))).map(here);
    const there = `Already there: ${found.join(", ")}. Read first, change only what is wrong or missing, with \`edit\`, and keep the user's words.`;
    return [found.length > 0 ? there : "", said].join("\n");
  };
  if (job === "checkpoint" || job === "new-project" || job === "map-codebase") assertKnownFormat(project);

  switch (job) {
    case "grill-me": {
      const { body } = splitRule(plainText(readFileSync(join(BUNDLED_FOLDER, job, SKILL_FILE), "utf8")));
      return { task: `${body}${words && `\n\nThe task: ${words}`}` };
    }
    case "checkpoint":
      return { task: prompt("session/workflows/checkpoint", { said }).trim() };
    case "new-project":
      return {
        task: prompt("session/workflows/new-project", { path: here(PROJECT_FILE), more: more([PROJECT_FILE]) }).trim(),
      };
    case "map-codebase":
      return {
        task: prompt("session/workflows/map-codebase", { folder: here(".belay"), more: more(REFERENCE_FILES) }).trim(),
      };
    case "housekeeping": {
      const { keepHouse } = await lazily(() => import("../../work/records/housekeeping.ts"));
      const { report, task } = await keepHouse(project, person);
      return { report, task: task && `${task}\n${said}`.trim() };
    }
  }
}
