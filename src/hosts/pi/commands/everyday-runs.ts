/** Runs `/commit` and `/push` in a conversation, and hands `/rtk` on. */
import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { errorText, Fault } from "../../../system/fault.ts";
import { lazily } from "../../../system/lazily.ts";
import { needPerson } from "../../../system/package.ts";
import { relativePosix } from "../../../system/project.ts";
import { prompt } from "../../../system/prompts.ts";
import { readSettings } from "../../../system/settings/settings.ts";
import { listOf } from "../../../system/text/wording.ts";
import type { Actor } from "../../../work/actor.ts";
import { CommitRequest, type Ending, requestCommit } from "../../../work/finish/commit-request.ts";
import type { PiSession } from "../session/pi-session.ts";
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
    const { session } = runtime;
    if (name === "rtk")
      return say(session, ctx, await (await lazily(() => import("./rtk-command.ts"))).runRtk(session, words, ctx));
    needPerson(`/${name}`);
    if (session.job || !ctx.isIdle())
      throw new Fault(`Something is still running. Wait for it or press Escape, then run /${name} again.`);
    await (name === "commit" ? commit : push)(runtime, words, ctx);
  } catch (cause) {
    if (runtime?.session.closed) return;
    tell(pi, ctx, errorText(cause), "error");
    if (!ctx.hasUI) process.exitCode = 2;
  } finally {
    if (runtime && !runtime.session.closed && ctx.hasUI) await runtime.start(ctx);
  }
}

async function commit(runtime: Runtime, line: string, ctx: ExtensionContext): Promise<void> {
  const { session } = runtime;
  const rival = session.tracker.rival();
  if (rival) {
    const text = `Not committed. Another agent (process ${rival.pid}) is writing here. Close it, or run /belay takeover.`;
    return say(session, ctx, { code: 3, text });
  }
  const only = [...line.matchAll(ONLY)].map(([, double, single, bare]) => {
    // Pi's editor completes a path after an @.
    const path = double ?? single ?? bare?.replace(/^@/, "");
    if (!path) throw new Fault("--only takes a file or a folder.");
    return relativePosix(session.project.root, resolve(realpathSync.native(ctx.cwd), path));
  });
  const words = line.replace(ONLY, "").trim();
  const request = await session.cancellable(ctx, (signal) =>
    requestCommit(session.project, person(session, ctx, signal), { words, only }),
  );
  if (!(request instanceof CommitRequest)) return say(session, ctx, request);

  session.tell(ctx, `Reviewing for a commit: ${listOf(request.paths, 30)}`);
  await runCommandTurn(runtime, ctx, { command: "commit", commit: request }, request.task, () => {
    const ending = request.ending ?? { code: 1, text: "Not committed. Your files are as they were." };
    // Without a UI, a finish has been announced already.
    if (request.committed && !ctx.hasUI) process.exitCode = ending.code;
    else if (!request.committed) say(session, ctx, ending);
  });
}

async function push(runtime: Runtime, words: string, ctx: ExtensionContext): Promise<void> {
  const { session } = runtime;
  if (words) throw new Fault("/push takes no arguments. It pushes the current branch, and never forces.");
  const { pushBranch } = await lazily(() => import("../../../publish/push.ts"));
  const pushed = await session.cancellable(ctx, (signal) => pushBranch(session.project, person(session, ctx, signal)));
  say(session, ctx, pushed);
  if (!["failed", "conflict", "refused"].includes(pushed.result)) return;
  const { model, thinking } = readSettings(session.project).commands.push ?? {};
  if (!model && !thinking) return;
  const keepCode = (): void => {
    if (!ctx.hasUI) process.exitCode = pushed.code;
  };
  await runCommandTurn(
    runtime,
    ctx,
    { command: "push" },
    prompt("hosts/pi/push-explain", { report: pushed.text }),
    keepCode,
  ).catch((cause) => session.tell(ctx, errorText(cause), "warning"));
}

/** One run on the command's own model. However the run ends, the model is given back and `conclude` is called. */
async function runCommandTurn(
  { session, tools }: Runtime,
  ctx: ExtensionContext,
  commandRun: NonNullable<Runtime["tools"]["commandRun"]>,
  task: string,
  conclude: () => void,
): Promise<void> {
  const { pi } = session;
  if (!ctx.isIdle())
    throw new Fault(`The agent has begun something else. Run /${commandRun.command} again afterwards.`);
  const wish = readSettings(session.project).commands[commandRun.command] ?? {};
  await borrowModel(pi, ctx, wish, `commands.${commandRun.command}`).catch(async (cause) => {
    await returnModel(pi, ctx);
    throw cause;
  });
  tools.commandRun = commandRun;
  const settled = Promise.withResolvers<void>();
  // A message that the user queued meanwhile is answered in this same run, and may well ask for edits.
  const stopHearing = pi.on("message_start", ({ message }) => {
    if (message.role !== "user") return;
    commandRun.interrupted = true;
    if (!commandRun.commit || commandRun.commit.committed) tools.commandRun = undefined;
  });
  const stopListening = pi.on("agent_settled", async () => {
    stopListening();
    stopHearing();
    tools.commandRun = undefined;
    try {
      if (session.closed) return;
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
function person(session: PiSession, ctx: ExtensionContext, signal: AbortSignal): Actor {
  return { ...session.actor("model", ctx, signal), kind: "person" };
}

function say(session: PiSession, ctx: ExtensionContext, { code, text }: Ending): void {
  if (session.closed) return;
  session.tell(ctx, ctx.hasUI ? inPi(text) : text, code === 0 ? "info" : code === 2 ? "error" : "warning");
  if (!ctx.hasUI) process.exitCode = code;
}
