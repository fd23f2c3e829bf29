/** What `/usage` and `/update` need from Pi's events. It runs at every start. */
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { lazily } from "../../../system/lazily.ts";
import type { Project } from "../../../system/project.ts";
import { tell } from "../ui/display.ts";

/** Pi has drawn its first screen by then. */
const CHECK_AFTER_MS = 1_500;

/** By provider. */
export const lastHeaders = new Map<string, Record<string, string>>();

export function registerUpkeep(pi: ExtensionAPI, projectOf: (ctx: ExtensionContext) => Promise<Project>): void {
  const ending = new AbortController();
  pi.on("session_shutdown", () => ending.abort());
  pi.on("after_provider_response", ({ headers }, ctx) => void lastHeaders.set(ctx.model?.provider ?? "", headers));
  pi.on("session_start", ({ reason }, ctx) => {
    if (ctx.mode !== "tui" || reason !== "startup") return;
    const check = async (): Promise<void> => {
      const { newerVersion } = await lazily(() => import("../../../setup/update-check.ts"));
      const version = await newerVersion(await projectOf(ctx), ending.signal);
      if (version && !ending.signal.aborted) tell(pi, ctx, `Belay ${version} is out. Type /update to install it.`);
    };
    // Whatever goes wrong, nobody asked.
    setTimeout(() => check().catch(() => {}), CHECK_AFTER_MS).unref();
  });
}
