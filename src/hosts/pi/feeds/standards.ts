/** Connects standards to Pi's events. It runs at every start, and loads them only when there is someone to ask or a rule to send. */

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { mayHaveKeptRules } from "../../../standards/places.ts";
import { lazily } from "../../../system/lazily.ts";
import type { Project } from "../../../system/project.ts";
import type { StandardsFeed } from "./standards-feed.ts";

export function registerStandards(pi: ExtensionAPI, projectOf: (ctx: ExtensionContext) => Promise<Project>): void {
  let feed: StandardsFeed | undefined;

  pi.on("before_agent_start", async (event, ctx) => {
    const project = await projectOf(ctx).catch(() => undefined);
    if (!project || !(feed || ctx.hasUI || mayHaveKeptRules(project))) return undefined;
    feed ??= new (await lazily(() => import("./standards-feed.ts"))).StandardsFeed(pi, project);
    const message = await feed.beginRequest(event, ctx);
    return message && { message };
  });
  pi.on("tool_result", (event) => feed?.noteCall(event));
  pi.on("turn_end", (event, ctx) => {
    const message = event.toolResults.length > 0 ? feed?.afterTurn(ctx) : undefined;
    return message && { entries: [...event.entries, { type: "custom_message", ...message }] };
  });
}
