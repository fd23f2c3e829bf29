/** What a kind may use once the checks have passed. Each part is made at its first use, and shared by the kinds. */

import { runOnTree, type Trial } from "../../proof/checkout/run-on-tree.ts";
import { testsOf } from "../../proof/checks/results.ts";
import type { Watcher } from "../../proof/checks/run.ts";
import type { TestCase } from "../../proof/tests/test-case.ts";
import type { Check } from "../../system/settings/schema.ts";
import type { Change, Proven } from "../change.ts";
import { changedCode } from "../code/changed-code.ts";
import { type ChangedTest, type ChangedTests, changedTests, resultsOf } from "../code/changed-tests.ts";
import { type ReachedFile, reachOf } from "../code/reach.ts";
import { earlierFiles } from "./earlier-files.ts";
import { type Edits, Trials } from "./trials.ts";

export class Lab {
  readonly trials: Trials;
  /** `belay verify --deep`: no budget, and dependencies are installed afresh. */
  readonly unbounded: boolean;
  readonly #change: Change & { proof: Proven };
  readonly #watcher: Watcher;
  #tests: Promise<ChangedTests> | undefined;

  constructor(change: Change & { proof: Proven }, watcher: Watcher, budgetMs: number) {
    this.#change = change;
    this.#watcher = watcher;
    this.trials = new Trials(change, watcher, budgetMs);
    this.unbounded = budgetMs === Infinity;
  }

  async code(): Promise<ReachedFile[]> {
    return reachOf(await changedCode(this.#change), this.#change.proof);
  }

  tests(): Promise<ChangedTests> {
    this.#tests ??= changedTests(this.#change);
    return this.#tests;
  }

  /** What became of a changed test in a run; by default in the checks. */
  resultsOf(test: ChangedTest, run?: readonly TestCase[]): TestCase[] {
    const { project, proof } = this.#change;
    return resultsOf(test, run ?? proof.runs.flatMap(({ result }) => testsOf(project, result)));
  }

  earlierFiles(wanted: (path: string) => boolean): Promise<Edits> {
    return earlierFiles(this.#change, wanted);
  }

  /** Whole checks, as they run anywhere: with the network, and outside the budget. */
  runOn(tree: string, where: string, checks: readonly Check[], dependencies: true | "outside"): Promise<Trial[]> {
    return runOnTree(this.#change.project, { tree, where, dependencies }, checks, this.#watcher);
  }
}
