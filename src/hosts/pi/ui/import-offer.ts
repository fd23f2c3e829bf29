/** Offers an import when a person opens a project that another tool has used. With nobody there it does nothing. */

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { errorText } from "../../../system/fault.ts";
import { lazily } from "../../../system/lazily.ts";
import { inModelShell } from "../../../system/package.ts";
import type { Project } from "../../../system/project.ts";
import { inPi, tell } from "./display.ts";

export function registerImportOffer(pi: ExtensionAPI, projectOf: (ctx: ExtensionContext) => Promise<Project>): void {
  let asking: Promise<void> | undefined;
  let closing: AbortController | undefined;

  const offer = async (ctx: ExtensionContext, signal: AbortSignal): Promise<void> => {
    // The workflow reports a project that cannot be found.
    const project = await projectOf(ctx).catch(() => undefined);
    if (!project || (await lazily(() => import("../../../importers/places.ts"))).toolsIn(project).length === 0) return;
    if (!(await lazily(() => import("../../../proof/trust.ts"))).readTrust(project).on) return;
    const dialog = (await lazily(() => import("./dialog.ts"))).dialogOf(pi, ctx, signal);
    const outcome =
      dialog && (await (await lazily(() => import("../../../importers/offer.ts"))).offerImport(project, dialog));
    if (outcome && !signal.aborted) tell(pi, ctx, inPi(outcome));
  };

  pi.on("session_start", (event, ctx) => {
    if (!ctx.hasUI || event.reason !== "startup" || inModelShell()) return;
    closing = new AbortController();
    const { signal } = closing;
    asking = offer(ctx, signal).catch((cause) => {
      if (!signal.aborted) tell(pi, ctx, `Belay cannot import here: ${errorText(cause)}`, "warning");
    });
  });
  // A prompt waits for the answer, so that its briefing has what was imported.
  pi.on("input", () => asking);
  pi.on("session_shutdown", () => closing?.abort());
}
