import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { digest } from "../../system/digest.ts";
import { Fault } from "../../system/fault.ts";
import { lazily } from "../../system/lazily.ts";
import type { Usage } from "../../system/process/process-tree.ts";
import { runCommand } from "../../system/process/run-command.ts";
import type { Project } from "../../system/project.ts";
import { redactorFor } from "../../system/secrets/redact.ts";
import { type Check, DEFAULT_TIMEOUT_SECONDS } from "../../system/settings/schema.ts";
import type { Probe } from "../coverage/probe.ts";
import type { Watch } from "../coverage/record.ts";
import { excerpt, failureMarks } from "./excerpt.ts";
import { isSameFailure, type Result, SHORT_RUN_MS, saveTests } from "./results.ts";

const NO_TESTS = "It ran no tests, and that is not a pass. Add a test, or correct the filter or path that finds none.";

export interface Watcher {
  signal?: AbortSignal | undefined;
  progress?: ((line: string) => void) | undefined;
  /** Lets a person skip a long step, until the returned function is called. */
  onSkip?: ((skip: () => void) => () => void) | undefined;
}

export interface How {
  watch?: Watch | undefined;
  /** Turns the command into one that runs it in a sandbox. */
  wrap?: ((command: string) => Promise<string>) | undefined;
  limits?: Usage;
}

interface Run {
  result: Result;
  output: string;
  peak: Usage;
  blamesProbe: boolean;
}

export class Cancelled extends Fault {
  constructor() {
    super("Cancelled. The changes are not verified.");
  }
}

/**
 * One check in the working tree, tried again if it fails quickly. Nothing is kept. The second try is not watched, so
 * that watching never makes a check fail.
 */
export async function runWithRetry(
  project: Project,
  check: Check,
  label: string,
  watcher: Watcher,
  watch?: Watch,
): Promise<Result> {
  const run = (label: string, how?: How): Promise<Run> => runCheck(project, check, project.root, label, watcher, how);
  const { result: first, blamesProbe } = await run(label, { watch });
  const isQuick = first.status === "failed" && first.exitCode !== 0 && first.ms < SHORT_RUN_MS;
  if (!isQuick && !blamesProbe) return first;
  const { result: second } = await run(`${label}, second try`);
  if (second.status !== "passed") return second;
  const third = !watch ? second : isQuick ? (await run(`${label}, third try`, { watch })).result : first;
  if (third.status === "passed") return { ...third, flaky: true, log: first.log };
  const blind = `${check.name} fails while it is watched`;
  const coverage = { of: digest(watch?.files), blind, runtimes: [], files: {}, tests: [], ignored: [], fresh: [] };
  // A test that fails by chance looks the same.
  return { ...second, coverage, flaky: !isSameFailure(third, first), log: first.log };
}

export async function runCheck(
  project: Project,
  check: Check,
  cwd: string,
  label: string,
  { signal, progress }: Watcher,
  { watch, wrap, limits }: How = {},
): Promise<Run> {
  const stamp = new Date().toISOString().replace(/\D/g, "").slice(0, 14);
  const name = check.name.replace(/[^\w-]+/g, "-").slice(0, 20);
  const log = join(project.local, "logs", `${stamp}-${name}-${randomUUID().slice(0, 4)}.log`);
  const started = Date.now();
  let latest = "";
  const report = (): void =>
    progress?.(`Running ${label}, ${Math.round((Date.now() - started) / 1000)} s${latest && `: ${latest}`}`);
  const ticker = setInterval(report, 1_000);
  let probe: Probe | undefined;
  try {
    report();
    const redact = await redactorFor(project);
    const collector = (await lazily(() => import("../tests/collect.ts"))).collectTests(project, check, cwd, redact);
    probe =
      watch && (await lazily(() => import("../coverage/probe.ts"))).startProbe(project, check, cwd, watch, collector);
    const command = probe?.command ?? collector.command;
    const { status, exitCode, ms, output, peak } = await runCommand(
      wrap ? await wrap(`set -o pipefail; ${command}`) : command,
      {
        cwd,
        // Human acts refuse to run under this, since a check may be the model's own code.
        env: { ...project.commandEnv, ...probe?.env, BELAY_CHECK: "1" },
        limits,
        timeoutMs: (check.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS) * 1000,
        logPath: log,
        redact,
        signal,
        onLine: (line) => {
          latest = line.slice(0, 100);
        },
      },
    );
    if (status === "cancelled") throw new Cancelled();
    const run = await collector.read(output, log);
    const tests = run && { ran: run.ran, tests: saveTests(project, run.tests) };
    const empty = status === "passed" && run?.ran === 0;
    const said = empty
      ? { status: "failed" as const, excerpt: NO_TESTS, marks: failureMarks(NO_TESTS, []) }
      : status === "passed"
        ? { excerpt: "", marks: [], ...(probe && { coverage: await probe.read() }) }
        : {
            excerpt: excerpt(project.commandEnv ? output.replaceAll(`${cwd}/`, "") : output),
            marks: failureMarks(output, [cwd, project.root]),
          };
    const result = { status, exitCode, ms, log, at: started, flaky: false, ...said, ...tests };
    return {
      result,
      output,
      peak,
      blamesProbe: !!probe && (status === "timed-out" || (status === "failed" && probe.isBlamed(output))),
    };
  } finally {
    clearInterval(ticker);
    probe?.remove();
  }
}
