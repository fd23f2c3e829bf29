import type { Project } from "../../system/project.ts";
import type { Check } from "../../system/settings-schema.ts";
import { type Result, saveResult } from "../results.ts";
import { runCheck, type Watcher } from "../run-checks.ts";
import { withCheckout } from "./checkout.ts";

/** Runs a check on earlier content in a scratch checkout, to learn whether it was failing already. */
export async function tryOnTree(project: Project, tree: string, check: Check, watcher: Watcher): Promise<void> {
  for (const result of await runOnTree(project, tree, [check], "the baseline", watcher))
    if (result) saveResult(project, tree, check, result, "scratch");
}

/** Workspace links and editable installs lead back to the edited files, and then a run says nothing of the old ones. */
function leaks(project: Project, output: string): boolean {
  return output
    .split(`${project.repo.top}/`)
    .slice(1)
    .some((rest) => !/^\S*(node_modules|venv|vendor)\//.test(rest.slice(0, 500)));
}

/** Runs checks on a tree in a scratch checkout, and keeps nothing. */
export function runOnTree(
  project: Project,
  tree: string,
  checks: readonly Check[],
  where: string,
  watcher: Watcher,
): Promise<(Result | undefined)[]> {
  return withCheckout(project, { tree, dependencies: true }, async ({ root }) => {
    const results: Result[] = [];
    for (const check of checks) {
      const { result, output } = await runCheck(project, check, root, `${check.name} on ${where}`, watcher);
      results.push(leaks(project, output) ? { ...result, marks: [] } : result);
    }
    return results;
  });
}
