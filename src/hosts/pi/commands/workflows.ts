/** The commands that set the agent a job, or change how it works. */

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { JOBS } from "../../../session/workflows/names.ts";
import { errorText } from "../../../system/fault.ts";
import { lazily } from "../../../system/lazily.ts";
import type { Runtime } from "../session/runtime.ts";
import { tell } from "../ui/display.ts";
import type { Workflow } from "./workflow-runs.ts";

const WORKFLOWS: Record<Workflow, string> = {
  ...JOBS,
  discuss: "Explore, learn or get unstuck, with no edits; /discuss off ends it",
  pair: "Switch pairing on or off: you drive, and the agent navigates",
  inbox: "List the parked ideas, or park one",
  "harness-improvement": "Pick a gap from the wishlist, for the agent to close as proven work",
};

/** Returns a function that gives the user's own words in a prompt that one of the commands sent. */
export function registerWorkflows(
  pi: ExtensionAPI,
  load: (ctx: ExtensionContext) => Promise<Runtime>,
): (prompt: string) => string {
  let last = { prompt: "", words: "" };
  for (const [name, description] of Object.entries(WORKFLOWS)) {
    const handler = async (args: string, ctx: ExtensionContext): Promise<void> => {
      try {
        const words = args.trim();
        const prompt = await (await lazily(() => import("./workflow-runs.ts"))).prepare(
          await load(ctx),
          name as Workflow,
          words,
          ctx,
        );
        if (!prompt) return;
        last = { prompt, words };
        // In print mode Pi would exit before the run that this message starts.
        const settled = ctx.hasUI ? undefined : new Promise<unknown>((resolve) => pi.on("agent_settled", resolve));
        pi.sendUserMessage(prompt, { deliverAs: "followUp" });
        await settled;
      } catch (cause) {
        tell(pi, ctx, errorText(cause), "error");
        if (!ctx.hasUI) process.exitCode = 2;
      }
    };
    pi.registerCommand(name, { description, handler });
  }
  return (prompt) => (prompt === last.prompt ? last.words : prompt);
}
