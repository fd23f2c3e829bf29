import { testsOf } from "../../src/proof/checks/results.ts";
import { runCheck } from "../../src/proof/checks/run.ts";
import { findProject } from "../../src/system/project.ts";

export const lines = (tests) => tests.map(({ name, status }) => `${status} ${name}`);

export async function runIn(box, run, more = {}) {
  const project = await findProject(box.dir, box.agentDir);
  const check = { name: "test", run, ...more };
  const { result } = await runCheck(project, check, project.root, "test", {});
  return { ...result, tests: lines(testsOf(project, result)) };
}
