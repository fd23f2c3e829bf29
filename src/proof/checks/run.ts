import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { Fault } from "../../system/fault.ts";
import { lazily } from "../../system/lazily.ts";
import { runCommand } from "../../system/process/run-command.ts";
import type { Project } from "../../system/project.ts";
import { redactorFor } from "../../system/secrets/redact.ts";
import { type Check, DEFAULT_TIMEOUT_SECONDS } from "../../system/settings/schema.ts";
import { excerpt, failureMarks } from "./excerpt.ts";
import { type Result, SHORT_RUN_MS, saveTests } from "./results.ts";

const NO_TESTS = "It ran no tests, and that is not a pass. Add a test, or correct the filter or path that finds none.";

export interface Watcher {
  signal?: AbortSignal | undefined;
  progress?: ((line: string) => void) | undefined;
}

export class Cancelled extends Fault {
  constructor() {
    super("Cancelled. The changes are not verified.");
  }
}

/** One check in the working tree, tried again if it fails quickly. Nothing is kept. */
export async function runWithRetry(project: Project, check: Check, label: string, watcher: Watcher): Promise<Result> {
  const first = await runCheck(project, check, project.root, label, watcher);
  if (first.result.status !== "failed" || first.result.exitCode === 0 || first.result.ms >= SHORT_RUN_MS)
    return first.result;
  const { result } = await runCheck(project, check, project.root, `${label}, second try`, watcher);
  return result.status === "passed" ? { ...result, flaky: true, log: first.result.log } : result;
}

export async function runCheck(
  project: Project,
  check: Check,
  cwd: string,
  label: string,
  { signal, progress }: Watcher,
): Promise<{ result: Result; output: string }> {
  const stamp = new Date().toISOString().replace(/\D/g, "").slice(0, 14);
  const name = check.name.replace(/[^\w-]+/g, "-").slice(0, 20);
  const log = join(project.local, "logs", `${stamp}-${name}-${randomUUID().slice(0, 4)}.log`);
  const started = Date.now();
  let latest = "";
  const report = (): void =>
    progress?.(`Running ${label}, ${Math.round((Date.now() - started) / 1000)} s${latest && `: ${latest}`}`);
  const ticker = setInterval(report, 1_000);
  try {
    report();
    const redact = await redactorFor(project);
    const collector = (await lazily(() => import("../tests/collect.ts"))).collectTests(project, check, cwd, redact);
    const { status, exitCode, ms, output } = await runCommand(collector.command, {
      cwd,
      // Human acts refuse to run under this, since a check may be the model's own code.
      env: { ...project.commandEnv, BELAY_CHECK: "1" },
      timeoutMs: (check.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS) * 1000,
      logPath: log,
      redact,
      signal,
      onLine: (line) => {
        latest = line.slice(0, 100);
      },
    });
    if (status === "cancelled") throw new Cancelled();
    const run = await collector.read(output, log);
    const tests = run && { ran: run.ran, tests: saveTests(project, run.tests) };
    if (status === "passed" && run?.ran === 0) {
      const said = { excerpt: NO_TESTS, marks: failureMarks(NO_TESTS, []) };
      return { result: { status: "failed", exitCode, ms, log, flaky: false, ...said, ...tests }, output };
    }
    const said =
      status === "passed"
        ? { excerpt: "", marks: [] }
        : {
            excerpt: excerpt(project.commandEnv ? output.replaceAll(`${cwd}/`, "") : output),
            marks: failureMarks(output, [cwd, project.root]),
          };
    return { result: { status, exitCode, ms, log, flaky: false, ...said, ...tests }, output };
  } finally {
    clearInterval(ticker);
  }
}
