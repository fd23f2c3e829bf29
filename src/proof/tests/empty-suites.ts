/** Node lists a suite with nothing in it just as it lists a test. Its count shows that it did, and the source shows which. */
import { tryGit } from "../../system/git/git.ts";
import type { TestRun } from "./read.ts";
import { SEPARATOR, titleOf } from "./test-case.ts";

const NODE_COUNT = /(?:ℹ|<!--) tests (\d+)/g;
const SUITE_CALL = "(describe|suite)([.]only)?[(](\"[^\"]*\"|'[^']*'|`[^`]*`)";

/** `texts` are the output and the reports. */
export async function withoutEmptySuites(run: TestRun, texts: readonly string[], cwd: string): Promise<TestRun> {
  const counts = texts.map((text) => [...text.matchAll(NODE_COUNT)].reduce((sum, [, n]) => sum + Number(n), 0));
  const isNode = texts.some((text) => text.search(NODE_COUNT) >= 0);
  const counted = Math.max(...counts);
  if (!isNode || run.tests.length <= counted) return run;

  const declared = await suiteTitles(cwd);
  // A suite that holds a test is not empty, and a test may share its title.
  for (const { name } of run.tests) for (const suite of name.split(SEPARATOR).slice(0, -1)) declared.delete(suite);
  const tests = run.tests.filter(({ name, status }) => status !== "passed" || !declared.has(titleOf(name)));
  return { ran: Math.max(run.ran - (run.tests.length - tests.length), 0), tests };
}

async function suiteTitles(cwd: string): Promise<Set<string>> {
  const grep = ["grep", "--no-index", "--exclude-standard", "-IhoE", "--no-color", "--no-line-number", "--no-column"];
  const paths = ["*js", "*ts", ":(exclude)*node_modules/*"];
  const { stdout } = await tryGit({ top: cwd, env: {} }, [...grep, SUITE_CALL, "--", ...paths]);
  const calls = stdout.toString().split("\n");
  return new Set(calls.map((call) => call.slice(call.indexOf("(") + 2, -1)));
}
