/** The extension's entry. It runs at every start of Pi, so the workflow itself is loaded only when it is needed. */

import { existsSync } from "node:fs";
import { type ExtensionAPI, type ExtensionContext, getAgentDir, VERSION } from "@earendil-works/pi-coding-agent";
import { errorText } from "../../system/fault.ts";
import { lazily } from "../../system/lazily.ts";
import { inModelShell, packageVersions } from "../../system/package.ts";
import { findProject, isSliceWorktree, type Project } from "../../system/project.ts";
import { prompt } from "../../system/prompts.ts";
import { mayHaveWork, mayRestrict, restoreFolder } from "../../work/journal/places.ts";
import { registerRoles } from "./agents/roles.ts";
import { registerEveryday } from "./commands/everyday.ts";
import { registerUpkeep } from "./commands/upkeep.ts";
import { registerWorkflows } from "./commands/workflows.ts";
import { registerContext } from "./feeds/context.ts";
import { registerMap } from "./feeds/map.ts";
import { registerMemory } from "./feeds/memory.ts";
import { registerSkills } from "./feeds/skills.ts";
import { registerStandards } from "./feeds/standards.ts";
import { PAIRING_ENTRY, SCOPE_ENTRY } from "./session/messages.ts";
import type { Runtime } from "./session/runtime.ts";
import type { SpendingRecorder } from "./session/spending.ts";
import { registerTools } from "./session/tools.ts";
import { registerWishlist } from "./session/wishlist.ts";
import { registerRenderers, showStatus, tell } from "./ui/display.ts";
import { registerImportOffer } from "./ui/import-offer.ts";
import { registerLook } from "./ui/look.ts";
import { registerPackOffer } from "./ui/pack-offer.ts";

const CLAIM = "belay:claim";
const READERS = new Set(["read", "grep", "find", "ls", "belay_ask", "belay_map", "belay_note", "belay_gap"]);
const BINDING_ENTRIES = [PAIRING_ENTRY, SCOPE_ENTRY];
const ALIASES = {
  "ged-agents": "roles",
  "ged-settings": "settings",
  "diff-review": "diff",
  rewind: "rewind",
  usage: "usage",
  jobs: "jobs",
  update: "upgrade",
  wishlist: "wishlist",
};
const VERIFY_KEY = "alt+k";

export default function belay(pi: ExtensionAPI): void {
  if (!claimPi(pi)) return;
  const auto = takeAuto();
  const system = prompt("session/system");
  let project: Promise<Project> | undefined;
  let loading: Promise<Runtime> | undefined;
  let loaded: Runtime | undefined;

  const projectOf = (ctx: ExtensionContext): Promise<Project> => (project ??= findProject(ctx.cwd, getAgentDir()));
  const load = async (ctx: ExtensionContext): Promise<Runtime> => {
    loading ??= Promise.all([lazily(() => import("./session/runtime.ts")), projectOf(ctx)]).then(
      ([{ Runtime }, found]) => {
        const runtime = new Runtime(pi, found, { auto, verifyKey: VERIFY_KEY });
        runtime.restore(ctx);
        return runtime;
      },
    );
    try {
      loaded = await loading;
      return loaded;
    } catch (cause) {
      project = loading = undefined;
      throw cause;
    }
  };
  /** The runtime, if there may be something to resume or to show. */
  const loadIfNeeded = async (ctx: ExtensionContext): Promise<Runtime | undefined> => {
    const found = await projectOf(ctx);
    const restricted = (): boolean =>
      mayRestrict(found) ||
      ctx.sessionManager
        .getBranch()
        .some((entry) => entry.type === "custom" && BINDING_ENTRIES.includes(entry.customType));
    return loaded || mayHaveWork(found) || (ctx.hasUI && existsSync(found.local)) || restricted()
      ? load(ctx)
      : undefined;
  };
  let lastFault = "";
  const report = (ctx: ExtensionContext, cause: unknown): undefined => {
    project = loaded && project;
    showStatus(ctx, "unavailable", "failed");
    if (!ctx.hasUI) process.exitCode = 2;
    if (errorText(cause) !== lastFault) tell(pi, ctx, `Belay cannot prove anything here: ${errorText(cause)}`, "error");
    lastFault = errorText(cause);
  };

  registerTools(pi, load);
  registerRenderers(pi);
  const taskOf = registerWorkflows(pi, load);

  pi.on("session_start", (_event, ctx) => {
    const wanted = packageVersions().pi;
    if (VERSION !== wanted)
      tell(
        pi,
        ctx,
        `Belay is made for Pi ${wanted}, and this is Pi ${VERSION}. The \`belay\` command brings its own.`,
        "warning",
      );
    if (!ctx.hasUI) return;
    if (ctx.modelRegistry.getAvailable().length === 0) ctx.ui.notify(prompt("hosts/pi/welcome"), "info");
    showStatus(ctx, "idle", "idle");
    loadIfNeeded(ctx)
      .then((runtime) => runtime?.start(ctx))
      .catch((cause) => report(ctx, cause));
  });

  // Their messages reach the model in this order: what is remembered, where the work stands, the rules, the notes, the map.
  registerImportOffer(pi, projectOf);
  registerMemory(pi, projectOf, taskOf);
  pi.on("before_agent_start", async (event, ctx) => {
    event.systemPromptOptions.sections.belay = system;
    try {
      return await (await loadIfNeeded(ctx))?.beginRequest(
        ctx,
        event.messageType === "user" ? event.prompt : undefined,
      );
    } catch (cause) {
      return report(ctx, cause);
    }
  });

  /** Whatever holds back a read, such as `strict`, has loaded the runtime at the start of the request. */
  const onlyReads = async ({ input }: { input: object }, ctx: ExtensionContext): Promise<boolean> => {
    const { judgeCommand } = await lazily(() => import("../../session/guards/judge-command.ts"));
    return judgeCommand(await projectOf(ctx), String(Reflect.get(input, "command")), ctx.cwd).kind === "read";
  };
  pi.on("tool_call", async (event, ctx) => {
    if (READERS.has(event.toolName)) return loaded?.guardRead(event, ctx);
    // Pi blocks a tool whose guard throws, and Belay's own faults must never do that.
    if (!loading && event.toolName === "bash" && (await onlyReads(event, ctx).catch(() => false))) return undefined;
    const runtime = await load(ctx).catch((cause) => report(ctx, cause));
    return runtime?.guard(event, ctx);
  });
  pi.on("tool_result", (event, ctx) => loaded?.afterTool(event, ctx));
  pi.on("tool_execution_end", (event) => loaded?.endTool(event));
  let books: Promise<SpendingRecorder> | undefined;
  pi.on("turn_end", async (_event, ctx) => {
    const session = loaded?.session;
    // The agent or the run that started a worker books its cost.
    if (
      !session ||
      session.startedBy === "agent" ||
      isSliceWorktree(session.project) ||
      !(books || session.turnBegan || mayHaveWork(session.project))
    )
      return;
    books ??= lazily(() => import("./session/spending.ts")).then(
      ({ SpendingRecorder }) => new SpendingRecorder(session),
    );
    await (await books).afterTurn(ctx);
  });
  pi.on("agent_before_settle", (event, ctx) => loaded?.beforeSettle(event, ctx));
  pi.on("agent_settled", (event, ctx) => loaded?.settled(event.aborted, ctx));
  pi.on("session_compact", (event, ctx) => loaded?.afterCompaction(event.willRetry, ctx));
  pi.on("session_tree", async (event, ctx) => {
    loaded?.restore(ctx);
    if (!ctx.hasUI || !existsSync(restoreFolder(await projectOf(ctx)))) return;
    const { afterTreeMove } = await lazily(() => import("./session/rewind.ts"));
    await afterTreeMove((await load(ctx)).session, event, ctx).catch((cause) =>
      tell(pi, ctx, errorText(cause), "error"),
    );
  });
  pi.on("session_shutdown", () => loaded?.shutdown());

  registerLook(pi, projectOf, () => loaded);
  registerEveryday(pi, projectOf, load);
  registerUpkeep(pi, projectOf);
  registerPackOffer(pi, projectOf);
  registerWishlist(pi, projectOf, load);
  registerRoles(pi, projectOf, load);
  registerStandards(pi, projectOf);
  registerContext(pi, projectOf);
  registerSkills(pi, projectOf);
  registerMap(pi, projectOf, taskOf, load);

  const command = async (args: string, ctx: ExtensionContext): Promise<void> => {
    const runtime = await load(ctx).catch((cause) => tell(pi, ctx, errorText(cause), "error"));
    await runtime?.command(args, ctx);
  };
  pi.registerCommand("belay", {
    description: "status, verify, finish, approve, waive, undo and more",
    getArgumentCompletions: async (prefix) => (await lazily(() => import("./commands/slash.ts"))).completions(prefix),
    handler: command,
  });
  pi.registerCommand("edc", {
    description: "The same as /belay, for module notes, review and audit",
    handler: (args, ctx) => command(args.trim() || "menu", ctx),
  });
  for (const [name, words] of Object.entries(ALIASES)) {
    pi.registerCommand(name, {
      description: `The same as /belay ${words}`,
      handler: (args, ctx) => command(`${words} ${args}`, ctx),
    });
  }
  pi.registerCommand("scope", {
    description: "Declare what the agent may change, and see what strayed",
    getArgumentCompletions: async (typed) =>
      (await lazily(() => import("./commands/scope-command.ts"))).scopeCompletions(typed, loaded?.session),
    handler: async (args, ctx) => {
      const runtime = await load(ctx).catch((cause) => tell(pi, ctx, errorText(cause), "error"));
      if (runtime)
        await (await lazily(() => import("./commands/scope-command.ts"))).runScope(runtime.session, args, ctx);
    },
  });
  pi.registerShortcut(VERIFY_KEY, { description: "Belay: run the checks", handler: (ctx) => command("verify", ctx) });
}

/** Belay can be loaded twice, by the launcher and by `pi install`. The first copy answers the second, which stands down. */
function claimPi(pi: ExtensionAPI): boolean {
  const claim = { taken: false };
  pi.events.emit(CLAIM, claim);
  if (claim.taken) return false;
  pi.events.on(CLAIM, (later) => Object.assign(later as object, { taken: true }));
  return true;
}

/** `--auto` arrives in the environment. No child may inherit it, yet it must outlast `/new` and `/reload`. */
function takeAuto(): boolean {
  const key = Symbol.for("belay.auto");
  if (process.env.BELAY_AUTO === "1" && !inModelShell()) Reflect.set(globalThis, key, true);
  delete process.env.BELAY_AUTO;
  return Reflect.get(globalThis, key) === true;
}
