/** For tests that open isolated checkouts in their own process. */
import { createHash } from "node:crypto";
import { readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { type Checkout, withCheckout } from "../../src/proof/checkout/checkout.ts";
import { filesUnder } from "../../src/proof/checkout/missing-output.ts";
import { runCheck } from "../../src/proof/checks/run.ts";
import { captureContent } from "../../src/proof/snapshot/trees.ts";
import { findProject, type Project } from "../../src/system/project.ts";
import type { Sandbox } from "./sandbox.ts";

/** Gives this process the sandbox's environment for the rest of the test. */
export function projectIn(box: Sandbox, env: Record<string, string> = {}): Promise<Project> {
  for (const [name, value] of Object.entries({ ...box.env, ...env })) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  return findProject(box.dir, process.env.PI_CODING_AGENT_DIR);
}

/** The output of a script that must pass. */
export async function shIn(checkout: Checkout, script: string): Promise<string> {
  const check = { name: "script", run: `set -e; ${script}` };
  const { result, output } = await runCheck(checkout, check, checkout.root, "script", {});
  if (result.status !== "passed") throw new Error(`${script}\n${output}`);
  return output.trim();
}

/** Runs a script in a checkout of the working tree, or of `tree`, with its dependencies. */
export async function inCheckout(project: Project, script: string, tree?: string): Promise<string> {
  const order = { tree: tree ?? (await captureContent(project)).tree, dependencies: true };
  return withCheckout(project, order, (checkout) => shIn(checkout, script));
}

/** Every byte, mode and link under a folder, but for Belay's state and what `skip` matches. */
export function contentsOf(folder: string, skip = /\.git\/belay\//): Record<string, string> {
  const entries = [...filesUnder(folder, ".")].filter(([path]) => !skip.test(path));
  return Object.fromEntries(
    entries.map(([path, stats]) => {
      const bytes = stats.isSymbolicLink() ? readlinkSync(join(folder, path)) : readFileSync(join(folder, path));
      return [path, `${stats.mode} ${createHash("sha1").update(bytes).digest("hex")}`];
    }),
  );
}
