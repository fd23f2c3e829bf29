/** Connects the map to Pi's events. It runs at every start, and loads the map only when there is an index or a need for one. */

import { existsSync } from "node:fs";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { indexFolder } from "../../../map/places.ts";
import { TOOLS } from "../../../session/tools/specs.ts";
import { lazily } from "../../../system/lazily.ts";
import type { Project } from "../../../system/project.ts";
import { textOf } from "../session/messages.ts";
import type { Runtime } from "../session/runtime.ts";
import type { MapFeed } from "./map-feed.ts";

const WRITERS = new Set(["write", "edit", "belay_finish"]);

/** `taskOf` gives the user's own words where a command has wrapped them in a prompt. */
export function registerMap(
  pi: ExtensionAPI,
  projectOf: (ctx: ExtensionContext) => Promise<Project>,
  taskOf: (prompt: string) => string,
  runtimeOf: (ctx: ExtensionContext) => Promise<Runtime>,
): void {
  let loading: Promise<MapFeed> | undefined;
  let run = { task: "", freshened: false, writing: false, owed: false, heard: false };

  const load = async (ctx: ExtensionContext): Promise<MapFeed> => {
    const project = await projectOf(ctx);
    loading ??= lazily(() => import("./map-feed.ts")).then(({ MapFeed }) => new MapFeed(project));
    return loading;
  };
  // The map is a help and never a need, so its faults are told only to whoever asks for it.
  const quietly = <T>(ctx: ExtensionContext, use: (feed: MapFeed) => T): Promise<Awaited<T> | undefined> =>
    Promise.resolve(load(ctx).then(use)).catch(() => undefined) as Promise<Awaited<T> | undefined>;
  const freshen = (ctx: ExtensionContext): void => void quietly(ctx, (feed) => feed.freshen());

  pi.registerTool({
    ...TOOLS.map,
    annotations: { readOnlyHint: true },
    execute: async (id, input, signal, update, ctx) =>
      (await runtimeOf(ctx)).tools.other({ id, signal, update, ctx }, async () => (await load(ctx)).lookUp(ctx, input)),
  });

  pi.on("session_start", (_event, ctx) => {
    if (ctx.hasUI) freshen(ctx);
  });
  pi.on("before_agent_start", async (event, ctx) => {
    if (event.messageType !== "user") return undefined;
    run = { task: taskOf(event.prompt), freshened: ctx.hasUI, writing: false, owed: false, heard: false };
    if (ctx.hasUI) freshen(ctx);
    const project = await projectOf(ctx).catch(() => undefined);
    if (!project || !existsSync(indexFolder(project))) return undefined;
    const message = await quietly(ctx, (feed) => feed.offer(ctx, run.task));
    return message && { message };
  });
  pi.on("tool_call", async ({ toolName }, ctx) => {
    run.writing ||= WRITERS.has(toolName);
    if (toolName === "belay_plan") await quietly(ctx, (feed) => feed.beforePlan());
    // A headless run pays for an index only once its model starts to look around.
    else if (!run.freshened && !run.writing && !toolName.startsWith("belay_")) {
      run.freshened = true;
      freshen(ctx);
    }
    return undefined;
  });
  // A message that was typed while the agent worked joins the run that is under way.
  pi.on("message_end", ({ message }) => {
    if (message.role !== "user") return;
    if (run.heard) run = { ...run, task: taskOf(textOf(message.content)), owed: true, writing: false };
    run.heard = true;
  });
  pi.on("session_compact", () => {
    run.owed = true;
  });
  pi.on("turn_end", async (event, ctx) => {
    if (!loading || event.toolResults.length === 0) return undefined;
    // A model that has begun to write has found its files.
    const message = await quietly(ctx, (feed) =>
      run.owed || (feed.hasNews && !run.writing) ? feed.offer(ctx, run.task, !run.writing) : undefined,
    );
    run.owed = false;
    return message && { entries: [...event.entries, { type: "custom_message", ...message }] };
  });
  pi.on("agent_settled", (_event, ctx) => {
    if (ctx.hasUI) freshen(ctx);
  });
  pi.on("session_shutdown", async () => (await loading)?.close());
}
