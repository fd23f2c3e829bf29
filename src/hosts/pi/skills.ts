/** Hands Pi the bundled skills and the project's. It runs at every start, so the rest is loaded only when needed. */
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { BUNDLED_FOLDER, type KnownSkill, SKILL_FILE, SKILLS_FOLDER } from "../../skills/places.ts";
import { errorText } from "../../system/fault.ts";
import { listFolder } from "../../system/files.ts";
import { type Project, relativePosix } from "../../system/project.ts";
import { tell } from "./display.ts";

export function knownSkills(pi: ExtensionAPI): KnownSkill[] {
  return pi
    .getCommands()
    .filter(({ source }) => source === "skill")
    .map(({ name, description = "", sourceInfo }) => ({
      name: name.replace(/^skill:/, ""),
      description,
      path: sourceInfo.path,
    }));
}

export function registerSkills(pi: ExtensionAPI, projectOf: (ctx: ExtensionContext) => Promise<Project>): void {
  const warn = (ctx: ExtensionContext, cause: unknown): undefined =>
    tell(pi, ctx, `Belay's skills: ${errorText(cause)}`, "warning");

  // Not the manifest's `skills` key: Pi warns of two skills with one name, and only here can ours give way.
  pi.on("resources_discover", async (_event, ctx) => {
    // Pi applies this flag to its own search only.
    if (process.argv.includes("--no-skills") || process.argv.includes("-ns")) return undefined;
    // The workflow reports a project that cannot be opened.
    const project = await projectOf(ctx).catch(() => undefined);
    const own =
      project && existsSync(join(project.root, SKILLS_FOLDER))
        ? await import("./skills-project.ts")
            .then(({ trustedSkills }) => trustedSkills(pi, ctx, project))
            .catch((cause) => warn(ctx, cause))
        : [];
    const bundled = listFolder(BUNDLED_FOLDER)
      .filter((name) => !name.startsWith("."))
      .map((name) => ({ name, path: join(BUNDLED_FOLDER, name, SKILL_FILE) }));
    const taken = new Set(knownSkills(pi).map(({ name }) => name));
    const free = [...(own ?? []), ...bundled].filter(({ name }) => !taken.has(name) && taken.add(name));
    return { skillPaths: free.map(({ path }) => path) };
  });

  /** For each running edit of a skill that is the agent's own, the skill's folder. */
  const creating = new Map<string, string>();
  pi.on("tool_call", async ({ toolName, toolCallId, input }, ctx) => {
    const path = (toolName === "write" || toolName === "edit") && "path" in input ? String(input.path) : "";
    if (!/\.belay[\\/]skills[\\/]/.test(path)) return undefined;
    try {
      const [project, { isAgentsOwn }] = await Promise.all([projectOf(ctx), import("../../skills/lifetime.ts")]);
      const [folder = ""] = relativePosix(join(project.root, SKILLS_FOLDER), resolve(ctx.cwd, path)).split("/");
      if (isAgentsOwn(project, folder)) creating.set(toolCallId, folder);
    } catch (cause) {
      warn(ctx, cause);
    }
    return undefined;
  });
  pi.on("tool_result", async ({ toolCallId }, ctx) => {
    const folder = creating.get(toolCallId);
    if (folder === undefined) return undefined;
    creating.delete(toolCallId);
    const { stampCreated } = await import("../../skills/lifetime.ts");
    await stampCreated(await projectOf(ctx), folder).catch((cause) => warn(ctx, cause));
    return undefined;
  });
}
