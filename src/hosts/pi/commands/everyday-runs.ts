/** Runs `/commit` and `/push` in a conversation, and hands `/rtk` on. */
import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { errorText, Fault } from "../../../system/fault.ts";
import { lazily } from "../../../system/lazily.ts";
import { inModelShell } from "../../../system/package.ts";
import { relativePosix } from "../../../system/project.ts";
import { prompt } from "../../../system/prompts.ts";
import { readSettings } from "../../../system/settings/settings.ts";
import { listOf } from "../../../system/text/wording.ts";
import type { Actor } from "../../../work/actor.ts";
import { CommitRequest, type Ending, requestCommit } from "../../../work/finish/commit-request.ts";
import type { Desk } from "../session/pi-session.ts";
import type { Runtime } from "../session/runtime.ts";
import { inPi, MESSAGE_TYPE, tell } from "../ui/display.ts";
import { borrowModel, returnModel } from "./borrowed-model.ts";

export type Everyday = "commit" | "push" | "rtk";

const ONLY = /(?<=^|\s)--only(?:[=\s]\s*(?:"([^"]*)"|'([^']*)'|(\S+))|$)/g;

export async function runEveryday(
  pi: ExtensionAPI,
  load: (ctx: ExtensionContext) => Promise<Runtime>,
  name: Everyday,
  words: string,
  ctx: ExtensionContext,
): Promise<void> {
  let runtime: Runtime | undefined;
  try {
    runtime = await load(ctx);
    const { desk } = runtime;
    if (name === "rtk")
      return say(desk, ctx, await (await lazily(() => import("./rtk-command.ts"))).runRtk(desk, words, ctx));
    if (inModelShell()) throw new Fault(`/${name} is for a person, and was refused in the agent's shell.`);
    if (desk.job || !ctx.isIdle())
      throw new Fault(`Something is still running. Wait for it or press Escape, then run /${name} again.`);
    await (name === "commit" ? commit : push)(runtime, words, ctx);
  } catch (cause) {
    if (runtime?.desk.closed) return;
    tell(pi, ctx, errorText(cause), "error");
    if (!ctx.hasUI) process.exitCode = 2;
  } finally {
    if (runtime && !runtime.desk.closed && ctx.hasUI) await runtime.start(ctx);
  }
}

async function commit(runtime: Runtime, line: string, ctx: ExtensionContext): Promise<void> {
  const { desk } = runtime;
  const rival = desk.watch.rival();
  if (rival) {
    const text = `Not committed. Another agent (process ${rival.pid}) is writing here. Close it, or run /belay takeover.`;
    return say(desk, ctx, { code: 3, text });
  }
  const only = [...line.matchAll(ONLY)].map(([, double, single, bare]) => {
    // Pi's editor completes a path after an @.
    const path = double ?? single ?? bare?.replace(/^@/, "");
    if (!path) throw new Fault("--only takes a file or a folder.");
    return relativePosix(desk.project.root, resolve(realpathSync.native(ctx.cwd), path));
  });
  const words = line.replace(ONLY, "").trim();
  const request = await desk.cancellable(ctx, (signal) =>
    requestCommit(desk.project, person(desk, ctx, signal), { words, only }),
  );
  if (!(request instanceof CommitRequest)) return say(desk, ctx, request);

  desk.tell(ctx, `Reviewing for a commit: ${listOf(request.paths, 30)}`);
  await runErrand(runtime, ctx, { command: "commit", commit: request }, request.task, () => {
    const ending = request.ending ?? { code: 1, text: "Not committed. Your files are as they were." };
    // Without a UI, a finish has been announced already.
    if (request.committed && !ctx.hasUI) process.exitCode = ending.code;
    else if (!request.committed) say(desk, ctx, ending);
  });
}

async function push(runtime: Runtime, words: string, ctx: ExtensionContext): Promise<void> {
  const { desk } = runtime;
  if (words) throw new Fault("/push takes no arguments. It pushes the current branch, and never forces.");
  const { runPush } = await lazily(() => import("../../commands/push.ts"));
  const pushed = await desk.cancellable(ctx, (signal) => runPush(desk.project, person(desk, ctx, signal)));
  say(desk, ctx, pushed);
  if (!["failed", "conflict", "refused"].includes(pushed.result)) return;
  const { model, thinking } = readSettings(desk.project).commands.push ?? {};
  if (!model && !thinking) return;
  const keepCode = (): void => {
    if (!ctx.hasUI) process.exitCode = pushed.code;
  };
  await runErrand(
    runtime,
    ctx,
    { command: "push" },
    prompt("hosts/pi/push-explain", { report: pushed.text }),
    keepCode,
  ).catch((cause) => desk.tell(ctx, errorText(cause), "warning"));
}

/** One run on the command's own model. However the run ends, the model is given back and `conclude` is called. */
async function runErrand(
  { desk, tools }: Runtime,
  ctx: ExtensionContext,
  errand: NonNullable<Runtime["tools"]["errand"]>,
  task: string,
  conclude: () => void,
): Promise<void> {
  const { pi } = desk;
  if (!ctx.isIdle()) throw new Fault(`The agent has begun something else. Run /${errand.command} again afterwards.`);
  const wish = readSettings(desk.project).commands[errand.command] ?? {};
  await borrowModel(pi, ctx, wish, `commands.${errand.command}`).catch(async (cause) => {
    await returnModel(pi, ctx);
    throw cause;
  });
  tools.errand = errand;
  const settled = Promise.withResolvers<void>();
  // A message that the user queued meanwhile is answered in this same run, and may well ask for edits.
  const stopHearing = pi.on("message_start", ({ message }) => {
    if (message.role !== "user") return;
    errand.interrupted = true;
    if (!errand.commit || errand.commit.committed) tools.errand = undefined;
  });
  const stopListening = pi.on("agent_settled", async () => {
    stopListening();
    stopHearing();
    tools.errand = undefined;
    try {
      if (desk.closed) return;
      await returnModel(pi, ctx);
      conclude();
    } finally {
      settled.resolve();
    }
  });
  pi.sendMessage({ customType: MESSAGE_TYPE, content: task, display: false }, { triggerTurn: true });
  // In print mode Pi would exit before the run that this message starts.
  if (!ctx.hasUI) await settled.promise;
}

/** `--auto` confirms the project's checks for these commands too. */
function person(desk: Desk, ctx: ExtensionContext, signal: AbortSignal): Actor {
  return { ...desk.actor("model", ctx, signal), kind: "person" };
}

function say(desk: Desk, ctx: ExtensionContext, { code, text }: Ending): void {
  if (desk.closed) return;
  desk.tell(ctx, ctx.hasUI ? inPi(text) : text, code === 0 ? "info" : code === 2 ? "error" : "warning");
  if (!ctx.hasUI) process.exitCode = code;
}
