/** Briefs each conversation. It runs at every start, and loads memory only where there is some. */

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { mayHaveMemory } from "../../../memory/places.ts";
import { errorText } from "../../../system/fault.ts";
import { lazily } from "../../../system/lazily.ts";
import type { Project } from "../../../system/project.ts";
import type { Told } from "../../../work/records/recall.ts";
import { tell } from "../ui/display.ts";

const MEMORY_MESSAGE = "belay-memory";

export function registerMemory(
  pi: ExtensionAPI,
  projectOf: (ctx: ExtensionContext) => Promise<Project>,
  taskOf: (prompt: string) => string,
): void {
  const reported = new Set<string>();
  let task = "";
  let resumed = true;

  const brief = async (ctx: ExtensionContext) => {
    const project = await projectOf(ctx).catch(() => undefined);
    if (!project || !mayHaveMemory(project)) return undefined;
    const earlier = ctx.sessionManager
      .buildContextEntries()
      .flatMap((entry) =>
        entry.type === "custom_message" && entry.customType === MEMORY_MESSAGE ? (entry.details as Told) : [],
      );
    const told = {
      digest: earlier.findLast(({ digest }) => digest)?.digest,
      decisions: earlier.flatMap(({ decisions }) => decisions),
    };
    const found = await (await lazily(() => import("../../../work/records/recall.ts")))
      .recall(project, task, told, resumed)
      .catch((cause) => ({ text: "", told, problems: [errorText(cause)] }));
    resumed = false;
    for (const problem of found?.problems ?? []) {
      if (!reported.has(problem)) tell(pi, ctx, `Belay's memory was not read: ${problem}`, "warning");
      reported.add(problem);
    }
    return found?.text
      ? { customType: MEMORY_MESSAGE, content: found.text, display: false, details: found.told }
      : undefined;
  };

  pi.on("before_agent_start", async (event, ctx) => {
    if (event.messageType === "user") task = taskOf(event.prompt);
    const message = await brief(ctx);
    return message && { message };
  });
  // Between runs, the next request brings the briefing back.
  pi.on("session_compact", async (event, ctx) => {
    const message = event.willRetry || ctx.signal ? await brief(ctx) : undefined;
    if (message) pi.sendMessage(message);
  });
}
