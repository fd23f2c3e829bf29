import { existsSync } from "node:fs";
import { join } from "node:path";
import { type ExtensionAPI, type ExtensionContext, getAgentDir } from "@earendil-works/pi-coding-agent";
import { lazily } from "../../../system/lazily.ts";
import { inModelShell } from "../../../system/package.ts";
import type { Project } from "../../../system/project.ts";

/** Pi has drawn its first screen by then, and any other question has been put. */
const OFFER_AFTER_MS = 1_500;

export function registerPackOffer(pi: ExtensionAPI, projectOf: (ctx: ExtensionContext) => Promise<Project>): void {
  if (/^(?:1|true|yes)$/i.test(process.env.PI_OFFLINE ?? "") || inModelShell()) return;
  const ending = new AbortController();
  let prompts = 0;
  pi.on("ui_prompt_start", () => void prompts++);
  pi.on("ui_prompt_end", () => void prompts--);
  pi.on("session_shutdown", () => ending.abort());
  pi.on("session_start", ({ reason }, ctx) => {
    if (ctx.mode !== "tui" || reason !== "startup") return;
    if (existsSync(join(getAgentDir(), "belay", "packs-offered.json"))) return;
    let isTouched = false;
    const stop = ctx.ui.onTerminalInput((keys) => {
      isTouched ||= !keys.startsWith("\x1b");
      return undefined;
    });
    const offer = async (): Promise<void> => {
      const { offerPacks } = await lazily(() => import("./pack-offer-dialog.ts"));
      const project = await projectOf(ctx);
      stop();
      if (!ending.signal.aborted)
        await offerPacks(pi, ctx, project, isTouched || prompts > 0 || !ctx.isIdle(), ending.signal);
    };
    // Whatever goes wrong before the question, nobody asked.
    setTimeout(() => offer().catch(() => {}), OFFER_AFTER_MS).unref();
  });
}
