import type { BuilderChoice } from "../../runner/build.ts";
import { describeRun } from "../../runner/report.ts";
import { MAX_WORKERS, runPlan } from "../../runner/run.ts";
import { findWaves } from "../../runner/waves.ts";
import { Fault } from "../../system/fault.ts";
import { printable } from "../../system/text/wording.ts";
import { piBuilder } from "../pi/agents/slice-builder.ts";
import { type Answer, type Console, countOption, type Invocation } from "./console.ts";

type Options = Invocation<"run" | "integrate">["options"];

export async function run({ options }: { options: Options }, io: Console): Promise<Answer> {
  if (options.message !== undefined && !options.resume) throw new Fault("--message goes with --resume <id>.");
  const builder = piBuilder(await io.project(), io.startPi, io.name === "belay");
  return carryOut(options, io, { builder, model: options.model }).finally(builder.close);
}

export function integrate({ options }: { options: Options }, io: Console): Promise<Answer> {
  return carryOut(options, io, undefined);
}

async function carryOut(options: Options, io: Console, choice: BuilderChoice | undefined): Promise<Answer> {
  const { auto = false, acceptFlags, json, slice, resume, message } = options;
  const workers = countOption("--workers", options.workers, 1);
  if (workers > MAX_WORKERS) throw new Fault(`--workers takes at most ${MAX_WORKERS}.`);
  // In a log, each change of one worker's activity would repeat all the others'.
  const live = process.stderr.isTTY || io.name !== "belay" || workers === 1;
  const actor = {
    ...io.actor,
    dialog: json ? undefined : io.actor.dialog,
    progress: live ? io.actor.progress : undefined,
  };
  const tell = (line: string): void => io.err(printable(line));
  const order = { auto, acceptFlags, workers, choice, slice, resume, message, tell };
  const result = await runPlan(await io.project(), actor, order);
  if ("slices" in result) {
    const { code, ...report } = result;
    return { code, text: describeRun(result), json: report };
  }
  const { code, reason } = result;
  return { code, text: reason, json: { ok: code === 0, delivered: [], slices: [], stopped: reason } };
}

export async function waves(_invocation: Invocation, io: Console): Promise<Answer> {
  const found = await findWaves(await io.project());
  const lines = found.waves.map((wave, at) => `Wave ${at + 1}: ${wave.join(", ")}`);
  return { code: 0, text: lines.join("\n") || "No plan on this branch has slices left.", json: found };
}
