/** Runs tests on altered copies of a change, in one isolated checkout, confined and within a budget. */

import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { type Checkout, doubtAbout, withCheckout } from "../../proof/checkout/checkout.ts";
import { type Result, runsTests, testsOf } from "../../proof/checks/results.ts";
import { runCheck, type Watcher } from "../../proof/checks/run.ts";
import { isNamedAsTest } from "../../proof/file-kinds.ts";
import { scriptOf } from "../../proof/tests/reporters.ts";
import { commandOf, runnerIn } from "../../proof/tests/runner-command.ts";
import type { TestCase } from "../../proof/tests/test-case.ts";
import { ifPossible } from "../../system/fault.ts";
import { realPath } from "../../system/paths.ts";
import type { Usage } from "../../system/process/process-tree.ts";
import { confine, whyNoSandbox } from "../../system/process/sandbox.ts";
import type { Check } from "../../system/settings/schema.ts";
import type { Change, Proven } from "../change.ts";
import { type Outcome, outcomeOf } from "./outcome.ts";

/** The new content of some files. Null removes one. */
export type Edits = ReadonlyMap<string, string | Buffer | null>;

export interface Trial {
  outcome: Outcome;
  tests: TestCase[];
}

/** Tests that have passed on the change as it is, in this checkout. */
export interface Suite {
  tests: TestCase[];
  /** It leaves out some of the project's tests. */
  narrowed: boolean;
  run(edits: Edits, label: string): Promise<Trial>;
}

/** Under this, choosing among the tests saves too little. */
const SHORT_MS = 1_500;
const MAX_CHOSEN = 12;
const LEAST_LIMITS: Usage = { bytes: 2 ** 30, processes: 200 };

interface Ran {
  result: Result;
  output: string;
  peak: Usage;
}

export class Trials {
  /** Why broken code cannot be confined here. Known once a suite is. */
  unconfined: string | undefined;
  readonly #change: Change & { proof: Proven };
  readonly #watcher: Watcher;
  readonly #budgetMs: number;
  readonly #suites = new Map<string, Promise<Suite | string>>();
  #usedMs = 0;
  #opened: Promise<Checkout> | undefined;
  #close: (() => Promise<unknown>) | undefined;

  constructor(change: Change & { proof: Proven }, watcher: Watcher, budgetMs: number) {
    this.#change = change;
    this.#watcher = watcher;
    this.#budgetMs = budgetMs;
  }

  /** The share of the budget that is used, from 0 to 1. */
  get spent(): number {
    return this.#usedMs / this.#budgetMs;
  }

  get #leftMs(): number {
    return Math.min(this.#budgetMs, 2 ** 30) * (1 - this.spent);
  }

  /** The tests that are nearest the change, or all that could notice it. A string says why they cannot be had. */
  async suite(which: "nearest" | "all"): Promise<Suite | string> {
    const { project, files, proof } = this.#change;
    const testing = proof.runs.filter(({ check, result }) => runsTests(check, result));
    const changed = files.flatMap(({ path, kind }) =>
      kind !== "deleted" && (isNamedAsTest(path) || path.endsWith(".go")) ? path : [],
    );
    const own = testing.map(({ check, result: { ms, coverage } }) => {
      const near = coverage?.tests ?? [];
      const runner = near.includes(null) ? undefined : runnerIn(check.run, (name) => scriptOf(project.root, name));
      const chosen = [...new Set([...changed, ...near.filter((one) => one !== null)])].filter(
        (path) => !path.endsWith("conftest.py"),
      );
      const some = which === "nearest" && ms >= SHORT_MS ? chosen.slice(0, MAX_CHOSEN) : [];
      const isWhole = !runner || (which === "all" && !runner.alone);
      return { check, ms, ...(isWhole ? { run: check.run, narrowed: false } : commandOf(runner, some)) };
    });
    const first = await this.#controlled(own);
    if (typeof first !== "string" || own.every(({ check, run }) => run === check.run)) return first;
    // The runner may need what the rest of the check does first, such as a build.
    return this.#controlled(own.map(({ check, ms }) => ({ check, ms, run: check.run, narrowed: false })));
  }

  #controlled(parts: readonly { check: Check; ms: number; run: string; narrowed: boolean }[]): Promise<Suite | string> {
    const key = JSON.stringify(parts.map(({ run }) => run));
    const known = parts.reduce((sum, { ms, narrowed }) => sum + (narrowed ? 0 : ms), 0);
    const checks = parts.map(({ check, run }) => ({ ...check, run }));
    const suite =
      this.#suites.get(key) ??
      (2 * known > this.#leftMs
        ? Promise.resolve(this.late)
        : this.#control(
            checks,
            parts.some(({ narrowed }) => narrowed),
          ));
    this.#suites.set(key, suite);
    return suite;
  }

  get late(): string {
    return `the tests do not fit in ${Math.round(this.#budgetMs / 1000)} s (evidence.budgetSeconds)`;
  }

  /** Without a control, a busy port or a missing service would count as a test that noticed. */
  async #control(checks: readonly Check[], narrowed: boolean): Promise<Suite | string> {
    const checkout = await this.#timed(this.#open());
    const leak = doubtAbout(checkout, true);
    if (leak) return leak;
    const controls: Ran[] = [];
    for (const check of checks) {
      const ran =
        this.#leftMs > 0 &&
        (await this.#timed(this.#run(checkout, check, "the tests in an isolated checkout", this.#leftMs)));
      if (!ran || ran.result.status === "timed-out") return this.late;
      if (ran.result.status !== "passed")
        return (
          doubtAbout(checkout, false) ??
          `${check.name} fails in an isolated checkout${this.unconfined ? "" : " with no network"}`
        );
      controls.push(ran);
    }
    const run = (edits: Edits, label: string): Promise<Trial> =>
      withEdits(checkout.root, edits, () => this.#try(checkout, checks, controls, label));
    return { tests: controls.flatMap(({ result }) => testsOf(checkout, result)), narrowed, run };
  }

  async #try(checkout: Checkout, checks: readonly Check[], controls: readonly Ran[], label: string): Promise<Trial> {
    const trial: Trial = { outcome: "passed", tests: [] };
    for (const [at, check] of checks.entries()) {
      const control = controls[at] as Ran;
      const deadline = 3 * control.result.ms + 2_000;
      const [allowed, { bytes, processes }] = [Math.min(deadline, this.#leftMs), control.peak];
      if (allowed < control.result.ms / 2) return { ...trial, outcome: "late" };
      const limits = {
        bytes: Math.max(3 * bytes, LEAST_LIMITS.bytes),
        processes: Math.max(4 * processes, LEAST_LIMITS.processes),
      };
      const { result, output } = await this.#timed(this.#run(checkout, check, label, allowed, limits));
      const tests = testsOf(checkout, result);
      trial.tests.push(...tests);
      const cutShort = result.status === "timed-out" && allowed < deadline && result.ms >= allowed - 100;
      const outcome = cutShort ? "late" : outcomeOf(control.result, result, tests, output);
      if (outcome !== "passed") trial.outcome = outcome;
      if (outcome === "failed" || outcome === "late") break;
    }
    return trial;
  }

  #run(checkout: Checkout, check: Check, label: string, ms: number, limits?: Usage): Promise<Ran> {
    const [temp, caches] = [join(checkout.local, "tmp"), join(dirname(checkout.local), "caches")];
    for (const folder of [temp, caches]) mkdirSync(folder, { recursive: true });
    const inherited = { ...process.env, ...checkout.commandEnv };
    const commandEnv = {
      ...checkout.commandEnv,
      PATH: [join(checkout.root, "node_modules", ".bin"), inherited.PATH].join(delimiter),
      TMPDIR: temp,
      // The user's own caches cannot be written. These are kept with the checkout.
      GOCACHE: join(caches, "go"),
      CARGO_TARGET_DIR: join(caches, "cargo"),
      UV_CACHE_DIR: join(caches, "uv"),
      UV_NO_SYNC: "1",
      npm_config_update_notifier: "false",
    };
    const unreadable = checkout.envFiles.map((path) => realPath(join(this.#change.project.repo.top, path)));
    const bounds = { writable: [checkout.repo.top, temp, caches], unreadable };
    const wrap = this.unconfined ? undefined : (command: string) => confine(command, bounds);
    const how = { wrap, limits: limits ?? { bytes: Infinity, processes: Infinity } };
    return runCheck(
      { ...checkout, commandEnv },
      { ...check, timeoutSeconds: ms / 1000 },
      checkout.root,
      label,
      this.#watcher,
      how,
    );
  }

  #timed<T>(job: Promise<T>): Promise<T> {
    const began = performance.now();
    return job.finally(() => {
      this.#usedMs += performance.now() - began;
    });
  }

  #open(): Promise<Checkout> {
    const { project, to } = this.#change;
    this.#opened ??= new Promise((opened, failed) => {
      const held = withCheckout(project, { ...this.#watcher, tree: to, dependencies: true }, async (checkout) => {
        this.unconfined = await whyNoSandbox();
        for (const path of checkout.envFiles) rmSync(join(checkout.repo.top, path), { force: true, recursive: true });
        await new Promise<void>((release) => {
          this.#close = () => Promise.all([release(), held]);
          opened(checkout);
        });
      }).catch(failed);
    });
    return this.#opened;
  }

  async close(): Promise<void> {
    await this.#close?.();
  }
}

async function withEdits<T>(root: string, edits: Edits, job: () => Promise<T>): Promise<T> {
  const write = (all: Edits): void => {
    for (const [path, content] of all) {
      const file = join(root, path);
      // Python takes its compiled copy for good when the size and the second are the same.
      if (path.endsWith(".py")) rmSync(join(dirname(file), "__pycache__"), { recursive: true, force: true });
      if (content === null) rmSync(file, { force: true });
      else {
        mkdirSync(dirname(file), { recursive: true });
        writeFileSync(file, content);
      }
    }
  };
  const before = new Map(
    [...edits.keys()].map((path) => [path, ifPossible(() => readFileSync(join(root, path))) ?? null]),
  );
  try {
    write(edits);
    return await job();
  } finally {
    write(before);
  }
}
