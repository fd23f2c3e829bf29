/** Connects the look to Pi. It runs at every start, and loads the look only in the terminal. */
import type { ExtensionAPI, ExtensionContext, ToolRenderers } from "@earendil-works/pi-coding-agent";
import { lazily } from "../../../system/lazily.ts";
import type { Project } from "../../../system/project.ts";
import type { Runtime } from "../session/runtime.ts";
import type { Look } from "./look-session.ts";

const NOTHING = { render: (): string[] => [], invalidate(): void {} };

export function registerLook(
  pi: ExtensionAPI,
  projectOf: (ctx: ExtensionContext) => Promise<Project>,
  loaded: () => Runtime | undefined,
): void {
  let look: Look | undefined;
  let headless = false;

  // Pi draws a resumed conversation before the session starts, so these stand in until the look has it drawn again.
  const cardOf = (tool: string): ToolRenderers => ({
    renderShell: "self",
    renderCall: (_input, theme, row) => look?.cards.call(tool, theme, row) ?? NOTHING,
    renderResult: (result, _options, theme, row) => look?.cards.result(tool, result, theme, row) ?? NOTHING,
  });
  pi.registerToolRenderer((tool, next) => (headless || !tool.startsWith("belay_") ? next() : cardOf(tool)));
  pi.registerMarkdownTransformer((text) => look?.userMessage(text) ?? text, { messageTypes: ["user"] });

  pi.on("session_start", async ({ reason }, ctx) => {
    headless = ctx.mode !== "tui";
    if (headless) return;
    const { Look } = await lazily(() => import("./look-session.ts"));
    look?.close();
    look = new Look(pi, ctx, () => loaded()?.session.title ?? "");
    await look.start(await projectOf(ctx).catch(() => undefined), reason === "startup");
  });
  pi.on("session_shutdown", () => look?.close());
}
