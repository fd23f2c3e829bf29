/** Connects the module notes to Pi's events. It runs at every start, and loads them only in a project that has some. */
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { notesFolder } from "../../../context/places.ts";
import { lazily } from "../../../system/lazily.ts";
import type { Project } from "../../../system/project.ts";
import type { ContextFeed } from "./context-feed.ts";

export function registerContext(pi: ExtensionAPI, projectOf: (ctx: ExtensionContext) => Promise<Project>): void {
  let feed: ContextFeed | undefined;

  pi.on("before_agent_start", async (_event, ctx) => {
    const project = await projectOf(ctx).catch(() => undefined);
    if (!project || !(feed || notesFolder(project))) return undefined;
    feed ??= new (await lazily(() => import("./context-feed.ts"))).ContextFeed(pi, project);
    const message = await feed.beginRequest(ctx);
    return message && { message };
  });
  pi.on("tool_result", (event) => feed?.noteCall(event));
  pi.on("turn_end", async (event, ctx) => {
    const message = event.toolResults.length > 0 ? await feed?.afterTurn(ctx) : undefined;
    return message && { entries: [...event.entries, { type: "custom_message", ...message }] };
  });
}
