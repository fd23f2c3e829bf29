/** Offers `belay_delegate` while roles are on. It runs at every start, and reads the settings only if they speak of roles. */
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { TOOLS } from "../../../session/tools/specs.ts";
import { lazily } from "../../../system/lazily.ts";
import { workerSlice } from "../../../system/package.ts";
import type { Project } from "../../../system/project.ts";
import { settingsMention } from "../../../work/journal/places.ts";
import type { Runtime } from "../session/runtime.ts";

const TOOL = TOOLS.delegate.name;

export function registerRoles(
  pi: ExtensionAPI,
  projectOf: (ctx: ExtensionContext) => Promise<Project>,
  load: (ctx: ExtensionContext) => Promise<Runtime>,
): void {
  let registered = false;
  let offered = false;
  const register = (): void =>
    pi.registerTool({
      ...TOOLS.delegate,
      execute: async (id, input, signal, update, ctx) =>
        (await load(ctx)).tools.delegate({ id, signal, update, ctx }, input),
    });

  /** The tool list changes only here: between requests, and when the user has switched roles. */
  const follow = async (ctx: ExtensionContext): Promise<void> => {
    const project = await projectOf(ctx).catch(() => undefined);
    if (!project || workerSlice() || (!offered && !settingsMention(project, /"roles"/))) return;
    const { settingsIfOn } = await lazily(() => import("../../../proof/trust.ts"));
    const wanted = settingsIfOn(project)?.roles.enabled ?? false;
    if (wanted === offered) return;
    offered = wanted;
    if (!registered) register();
    else pi.setActiveTools([...pi.getActiveTools().filter((name) => name !== TOOL), ...(wanted ? [TOOL] : [])]);
    registered = true;
  };
  pi.on("session_start", (_event, ctx) => follow(ctx));
  pi.on("input", (_event, ctx) => (ctx.isIdle() ? follow(ctx) : undefined));
}
