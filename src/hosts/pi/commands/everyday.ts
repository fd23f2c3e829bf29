/** `/commit`, `/push` and `/rtk`. This file is loaded at every start, and the rest when it is used. */
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { lazily } from "../../../system/lazily.ts";
import type { Project } from "../../../system/project.ts";
import type { Runtime } from "../session/runtime.ts";
import type { Everyday } from "./everyday-runs.ts";
import { findRtk, LOAN_ENTRY } from "./everyday-signs.ts";

const COMMANDS: Record<Everyday, string> = {
  commit: "Review the local changes, prove them and commit",
  push: "Prove the branch and push it; never forces",
  rtk: "Show whether shell output is shortened by RTK, or install it",
};

export function registerEveryday(
  pi: ExtensionAPI,
  projectOf: (ctx: ExtensionContext) => Promise<Project>,
  load: (ctx: ExtensionContext) => Promise<Runtime>,
): void {
  for (const [name, description] of Object.entries(COMMANDS)) {
    pi.registerCommand(name, {
      description,
      handler: async (args, ctx) =>
        (await lazily(() => import("./everyday-runs.ts"))).runEveryday(pi, load, name as Everyday, args.trim(), ctx),
    });
  }
  const settleLoan = async (_event: unknown, ctx: ExtensionContext): Promise<void> => {
    if (ctx.sessionManager.getBranch().some((entry) => entry.type === "custom" && entry.customType === LOAN_ENTRY))
      await (await lazily(() => import("./borrowed-model.ts"))).returnModel(pi, ctx);
  };
  pi.on("session_start", settleLoan);
  pi.on("session_tree", settleLoan);
  pi.on("session_shutdown", settleLoan);
  pi.on("before_agent_start", async (_event, ctx) => {
    if (findRtk()) (await lazily(() => import("./rtk-route.ts"))).routeShell(pi, await projectOf(ctx), ctx.cwd);
  });
}
