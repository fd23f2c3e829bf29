/** What each of the workflow commands does before the model hears of it. */

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Job } from "../../../session/workflows/names.ts";
import { promptFor } from "../../../session/workflows/prompts.ts";
import { lazily } from "../../../system/lazily.ts";
import type { Runtime } from "../session/runtime.ts";
import { runWords } from "./slash.ts";

export type Workflow = Job | "discuss" | "pair" | "inbox" | "harness-improvement";

/** Returns the message for the model, if there is to be one. */
export async function prepare(
  runtime: Runtime,
  name: Workflow,
  words: string,
  ctx: ExtensionContext,
): Promise<string | undefined> {
  const { session, pairing } = runtime;
  switch (name) {
    case "pair":
      return void (await pairing.pair(ctx, words.toLowerCase()));
    case "discuss": {
      const ends = /^(?:off|end|stop|done)$/i.test(words);
      pairing.discuss(ctx, !ends);
      session.tell(
        ctx,
        ends
          ? "The discussion is over: the agent may edit again."
          : "Discussing: the agent reads and talks, and edits nothing until /discuss off.",
      );
      return ends ? undefined : words || undefined;
    }
    case "inbox":
      return void (await runWords(
        session,
        /^--(?:resolve|json|help)\b/.test(words) ? ["inbox", ...words.split(/\s+/)] : ["inbox", "--", words],
        ctx,
      ));
    case "harness-improvement":
      return (await lazily(() => import("./improvement.ts"))).beginImprovement(session, words, ctx);
    default: {
      const order = { words, cwd: ctx.cwd, person: session.actor("person", ctx) };
      const { task, report } = await promptFor(session.project, name, order);
      if (name === "checkpoint") pairing.checkpointWanted = true;
      if (report) session.tell(ctx, report);
      return task;
    }
  }
}
