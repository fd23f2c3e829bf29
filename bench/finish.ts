/** The git processes that a one-line finish starts, and how long status takes beside many plans. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { renderPlan } from "../src/plan/render.ts";
import { normalisePlan } from "../src/plan/validate.ts";
import { finish, write } from "../test/support/steps.ts";
import { atMost, type Figure, figure, median } from "./figures.ts";
import { BELAY, onStage, planFor, SHALLOW, withCheck } from "./stage.ts";

const CHECK = "node sum.test.js";
const FILES = {
  "sum.js": "exports.sum = (a, b) => a + b;\n",
  "sum.test.js": 'require("node:assert").equal(require("./sum.js").sum(1, 2), 3);\n',
  ...withCheck(CHECK),
};
const PLANS = 300;

export async function measure(): Promise<Figure[]> {
  const [calls, deep] = [await gitCalls(SHALLOW), await gitCalls({})];
  return [
    atMost("Git processes in a one-line finish, without the deep stage", calls.length, 22),
    atMost("Of those, git status", calls.filter((call) => call.includes(" status ")).length, 5),
    figure("With the deep stage and its first checkout", deep.length),
    await statusTime(),
  ];
}

/** From the model's call of belay_finish until it reads the result. */
function gitCalls(evidence: object): Promise<string[]> {
  return onStage({ ...FILES, ...withCheck(CHECK, evidence) }, async (stage) => {
    const [spy, log] = [join(stage.cwd, "..", "spy"), join(stage.cwd, "..", "calls")];
    const git = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();
    mkdirSync(spy);
    writeFileSync(join(spy, "git"), `#!/bin/sh\necho "$*" >> "${log}"\nexec "${git}" "$@"\n`);
    chmodSync(join(spy, "git"), 0o755);
    stage.env.PATH = [spy, stage.env.PATH].join(delimiter);
    let calls: string[] = [];
    const begin = (): object => {
      writeFileSync(log, "");
      return finish();
    };
    const end = (): string => {
      calls = readFileSync(log, "utf8").trimEnd().split("\n");
      return "Done.";
    };
    await stage.agent([...BELAY, "--auto"], [write("sum.js", "exports.sum = (a, b) => b + a;\n"), begin, end] as never);
    assert.match(stage.git("log", "-1"), /Belay-Checks: exact/);
    return calls;
  });
}

function statusTime(): Promise<Figure> {
  const done = renderPlan(normalisePlan(planFor("a.js", "b.js", "c.js") as never)).replaceAll("[ ]", "[x]");
  const plans = Array.from({ length: PLANS }, (_, at) => [
    `.belay/work/tea-${at}/PLAN.md`,
    `${done}\n<!-- ${at} -->\n`,
  ]);
  return onStage({ ...FILES, ...Object.fromEntries(plans) }, async ({ cwd, env }) => {
    const times = Array.from({ length: 7 }, () => {
      const began = performance.now();
      execFileSync(process.execPath, [...BELAY, "status"], { cwd, env });
      return performance.now() - began;
    });
    return atMost(`belay status in a clone with ${PLANS} finished plans`, median(times), 500, "ms");
  });
}
