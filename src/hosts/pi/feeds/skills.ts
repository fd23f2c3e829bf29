/** Hands Pi the bundled skills and the project's. It runs at every start, so the rest is loaded only when needed. */

import { existsSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { type ExtensionAPI, type ExtensionContext, stripFrontmatter } from "@earendil-works/pi-coding-agent";
import { BUNDLED_FOLDER, type KnownSkill, SKILL_FILE, SKILLS_FOLDER } from "../../../skills/places.ts";
import { errorText } from "../../../system/fault.ts";
import { lazily } from "../../../system/lazily.ts";
import { type Project, relativePosix } from "../../../system/project.ts";
import { listFolder } from "../../../system/storage/files.ts";
import { tell } from "../ui/display.ts";

type Bundled = Pick<KnownSkill, "name" | "path">;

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

  /** Pi spends 15 ms on the bundled skills' YAML. A headless run lists no commands, so it is spared that. */
  let unloaded: Bundled[] = [];
  let offered: Bundled[] = [];

  // Not the manifest's `skills` key: Pi warns of two skills with one name, and only here can ours give way.
  pi.on("resources_discover", async (_event, ctx) => {
    // Pi applies this flag to its own search only.
    if (process.argv.includes("--no-skills") || process.argv.includes("-ns")) return undefined;
    // The workflow reports a project that cannot be opened.
    const project = await projectOf(ctx).catch(() => undefined);
    const own =
      project && existsSync(join(project.root, SKILLS_FOLDER))
        ? await lazily(() => import("./skills-project.ts"))
            .then(({ trustedSkills }) => trustedSkills(pi, ctx, project))
            .catch((cause) => warn(ctx, cause))
        : [];
    const bundled = listFolder(BUNDLED_FOLDER)
      .filter((name) => !name.startsWith("."))
      .map((name) => ({ name, path: join(BUNDLED_FOLDER, name, SKILL_FILE) }));
    const taken = new Set(knownSkills(pi).map(({ name }) => name));
    const free = [...(own ?? []), ...bundled].filter(({ name }) => !taken.has(name) && taken.add(name));
    offered = bundled.filter((skill) => free.includes(skill));
    unloaded = ctx.hasUI ? [] : offered;
    return { skillPaths: free.filter((skill) => !unloaded.includes(skill)).map(({ path }) => path) };
  });

  // Pi's own list takes three times the room, since it repeats the folder and the tags for each skill.
  let advertised: string | undefined;
  pi.on("before_agent_start", ({ systemPromptOptions: { skills, sections } }) => {
    skills.splice(0, Infinity, ...skills.filter(({ filePath }) => !offered.some(({ path }) => path === filePath)));
    advertised ??= offered.flatMap(advertise).join("\n");
    if (advertised)
      sections.belay_skills = `Read ${join(BUNDLED_FOLDER, "<name>", SKILL_FILE)} when one fits:\n${advertised}`;
  });
  // This does for a headless run what Pi does for a skill that it has loaded.
  pi.on("input", ({ text }) => {
    const [, wanted, request = ""] = /^\/skill:(\S+)(.*)/s.exec(text) ?? [];
    const skill = unloaded.find(({ name }) => name === wanted);
    if (!skill) return undefined;
    const body = stripFrontmatter(readFileSync(skill.path, "utf8")).trim();
    const head = `<skill name="${skill.name}" location="${skill.path}">\nReferences are relative to ${dirname(skill.path)}.`;
    return { action: "transform", text: `${head}\n\n${body}\n</skill>\n\n${request.trim()}`.trimEnd() };
  });

  /** For each running edit of a skill that is the agent's own, the skill's folder. */
  const creating = new Map<string, string>();
  pi.on("tool_call", async ({ toolName, toolCallId, input }, ctx) => {
    const path = (toolName === "write" || toolName === "edit") && "path" in input ? String(input.path) : "";
    if (!/\.belay[\\/]skills[\\/]/.test(path)) return undefined;
    try {
      const [project, { isAgentsOwn }] = await Promise.all([
        projectOf(ctx),
        lazily(() => import("../../../skills/lifetime.ts")),
      ]);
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
    const { stampCreated } = await lazily(() => import("../../../skills/lifetime.ts"));
    await stampCreated(await projectOf(ctx), folder).catch((cause) => warn(ctx, cause));
    return undefined;
  });
}

/** Each bundled description is one plain line. */
function advertise({ name, path }: Bundled): string[] {
  const text = readFileSync(path, "utf8");
  const description = /^description: (.*)/m.exec(text)?.[1];
  return !description || /^disable-model-invocation: true/m.test(text) ? [] : [`${name}: ${description}`];
}
