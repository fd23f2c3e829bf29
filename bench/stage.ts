/** A repository, a home and a scripted model for one measurement. */
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { BELAY_BIN, PI_BIN, scratchEnvironment } from "../test/support/environment.ts";
import type { Place } from "../test/support/processes.ts";
import { type Script, type Step, startScriptedModel } from "../test/support/scripted-model.ts";
import { type Cost, costOf } from "./cost.ts";

export const BARE_PI = [PI_BIN];
export const BELAY = [BELAY_BIN];

export interface Stage extends Place {
  git(...args: string[]): string;
  /** One headless run. `start` is Node's arguments, such as `BELAY` or `BARE_PI`. */
  agent(start: readonly string[], steps: readonly Step[], prompts?: string[]): Promise<Cost & { script: Script }>;
}

/** Evidence that takes no further run of the tests, and draws no reminder. */
export const SHALLOW = { coverage: "report", "fails-before": "off", mutants: "off" };

export function withCheck(run: string, evidence: object = {}): Record<string, string> {
  return { ".belay/settings.json": JSON.stringify({ checks: [{ name: "test", run }], evidence }) };
}

/** Runs a job in a repository where `files` are committed, and throws it all away afterwards. */
export async function onStage<T>(files: Record<string, string>, job: (stage: Stage) => Promise<T>): Promise<T> {
  const root = realpathSync.native(mkdtempSync(join(tmpdir(), "belay-bench-")));
  const { agentDir, env } = scratchEnvironment(root);
  const model = await startScriptedModel(agentDir);
  const cwd = join(root, "project");
  const stage: Stage = {
    cwd,
    env,
    git: (...args) =>
      execFileSync("git", args, { cwd, env, encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 28 }).trim(),
    async agent(start, steps, prompts = ["Do the task."]) {
      const script = model.script(steps);
      return { ...(await costOf([...start, ...script.args, "-p", ...prompts], stage)), script };
    },
  };
  try {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(cwd, path)), { recursive: true });
      writeFileSync(join(cwd, path), text);
    }
    stage.git("init", "--quiet");
    stage.git("add", "--all");
    stage.git("commit", "--quiet", "--message", "Start");
    return await job(stage);
  } finally {
    await model.close();
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** A plan with one slice for each of these files or folders. */
export function planFor(...paths: string[]): object {
  return {
    title: "Tea timer",
    goal: "Time the tea.",
    criteria: [{ id: "C1", text: "It rings" }],
    slices: paths.map((path, index) => ({
      id: `S${index + 1}`,
      title: `Write ${path}`,
      files: [path],
      criteria: ["C1"],
    })),
  };
}
