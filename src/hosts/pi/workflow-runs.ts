/** What each of the workflow commands does before the model hears of it. */

import { existsSync, readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { type ExtensionContext, stripFrontmatter } from "@earendil-works/pi-coding-agent";
import { assertKnownFormat } from "../../memory/format.ts";
import { PROJECT_FILE, REFERENCE_FILES } from "../../memory/places.ts";
import { BUNDLED_FOLDER, SKILL_FILE } from "../../skills/places.ts";
import { lazily } from "../../system/lazily.ts";
import { relativePosix } from "../../system/project.ts";
import { prompt } from "../../system/prompts.ts";
import type { Runtime } from "./runtime.ts";
import { runWords } from "./slash.ts";

export type Workflow =
  | "grill-me"
  | "discuss"
  | "pair"
  | "checkpoint"
  | "new-project"
  | "map-codebase"
  | "housekeeping"
  | "inbox"
  | "harness-improvement";

/** Returns the message for the model, if there is to be one. */
export async function prepare(
  runtime: Runtime,
  name: Workflow,
  words: string,
  ctx: ExtensionContext,
): Promise<string | undefined> {
  const { desk, manner } = runtime;
  const { project } = desk;
  const said = words && `The user adds: ${words}`;
  const here = (path: string): string => relativePosix(realpathSync.native(ctx.cwd), join(project.root, path));
  const there = (paths: readonly string[]): string => {
    const found = paths.filter((path) => existsSync(join(project.root, path))).map(here);
    return found.length > 0
      ? `Already there: ${found.join(", ")}. Read first, change only what is wrong or missing, with \`edit\`, and keep the user's words.`
      : "";
  };
  if (name === "checkpoint" || name === "new-project" || name === "map-codebase") assertKnownFormat(project);

  switch (name) {
    case "grill-me": {
      const skill = stripFrontmatter(readFileSync(join(BUNDLED_FOLDER, name, SKILL_FILE), "utf8"));
      return `${skill.trim()}${words && `\n\nThe task: ${words}`}`;
    }
    case "pair":
      return void (await manner.pair(ctx, words.toLowerCase()));
    case "discuss": {
      const ends = /^(?:off|end|stop|done)$/i.test(words);
      manner.discuss(ctx, !ends);
      desk.tell(
        ctx,
        ends
          ? "The discussion is over: the agent may edit again."
          : "Discussing: the agent reads and talks, and edits nothing until /discuss off.",
      );
      return ends ? undefined : words || undefined;
    }
    case "inbox":
      return void (await runWords(
        desk,
        /^--(?:resolve|json|help)\b/.test(words) ? ["inbox", ...words.split(/\s+/)] : ["inbox", "--", words],
        ctx,
      ));
    case "harness-improvement":
      return (await lazily(() => import("./improvement.ts"))).beginImprovement(desk, words, ctx);
    case "checkpoint":
      manner.checkpointWanted = true;
      return prompt("checkpoint", { said }).trim();
    case "new-project":
      return prompt("new-project", { path: here(PROJECT_FILE), more: [there([PROJECT_FILE]), said].join("\n") }).trim();
    case "map-codebase":
      return prompt("map-codebase", { folder: here(".belay"), more: [there(REFERENCE_FILES), said].join("\n") }).trim();
    case "housekeeping": {
      const { report, task } = await (await lazily(() => import("../../work/housekeeping.ts"))).keepHouse(
        project,
        desk.actor("person", ctx),
      );
      if (report) desk.tell(ctx, report);
      return task && `${task}\n${said}`.trim();
    }
  }
}
