/** What `belay run` adds to each slice, and what more workers save. */
import { setTimeout as sleep } from "node:timers/promises";
import { filesOf, playing, RUN, usual } from "../test/runner/plans.ts";
import { BELAY_BIN } from "../test/support/environment.ts";
import { startProcess } from "../test/support/processes.ts";
import { type Step, startScriptedModel } from "../test/support/scripted-model.ts";
import { atLeast, figure, type Suite, under } from "./figures.ts";
import { onStage } from "./stage.ts";

const SLICES = 8;
const REPLY_MS = 5_000;
const READ: Step = { tool: "read", args: { path: "src/part0.ts" } };

const SOURCES = Object.fromEntries(
  Array.from({ length: 200 }, (_, at) => [
    `src/part${at}.ts`,
    `export function part${at}(): number {\n  return ${at};\n}\n`,
  ]),
);

/** Seconds from start to exit. Each slice takes three replies: read, write and finish. */
function timeRun(slices: number, workers: number, replyMs: number): Promise<number> {
  const plan = filesOf(
    Array.from({ length: slices }, () => ({})),
    { checks: [{ name: "test", run: "true" }] },
  );
  return onStage({ ...SOURCES, ...plan }, async (stage) => {
    // The stage's own model answers only those who are given its key.
    const model = await startScriptedModel(stage.env.PI_CODING_AGENT_DIR as string);
    try {
      const slowly =
        (step: Step): Step =>
        () =>
          sleep(replyMs, step);
      model.script(
        playing((id) => [READ, ...usual(id)].map(slowly)),
        { keyless: true },
      );
      const started = performance.now();
      const { code, stdout } = await startProcess(
        process.execPath,
        [BELAY_BIN, ...RUN, "--workers", String(workers)],
        stage,
      ).done;
      if (code !== 0) throw new Error(`The run failed:\n${stdout}`);
      return (performance.now() - started) / 1000;
    } finally {
      await model.close();
    }
  });
}

export const measure: Suite = async ([part]) => {
  // Fills the caches of compiled code.
  await timeRun(1, 1, 0);
  const overhead = under(
    "Overhead a slice, with a model and a check that take no time",
    (await timeRun(SLICES, 1, 0)) / SLICES,
    1.5,
    "s",
  );
  if (part === "overhead") return [overhead];
  const [one, four] = [await timeRun(SLICES, 1, REPLY_MS), await timeRun(SLICES, 4, REPLY_MS)];
  return [
    overhead,
    figure("Eight slices at 5 s a reply, one worker", one, "s"),
    figure("The same on four workers", four, "s"),
    atLeast("Speed-up", one / four, 3, "×"),
  ];
};
