/** The one reminder that a change is untested. It costs no attempt, and a reason is as good an answer as a test. */

import { posix } from "node:path";
import { describeFinding } from "../../evidence/describe.ts";
import { modeOf, reminds } from "../../evidence/engine.ts";
import { isNamedAsTest, isTestFile } from "../../proof/file-kinds.ts";
import { privateStore } from "../../proof/snapshot/trees.ts";
import { gitList } from "../../system/git/git.ts";
import { toProjectPath } from "../../system/project.ts";
import { prompt } from "../../system/prompts.ts";
import { bullets, shorten } from "../../system/text/wording.ts";
import type { UnprovenCriterion } from "../criteria/last-plan.ts";
import { unprovenCriteria } from "../criteria/unproven.ts";
import { remainingSlices } from "../journal/work.ts";
import { proofOf } from "../status/status.ts";
import type { WorkState } from "../status/work-state.ts";

/** Undefined when there is nothing to remind of. */
export async function reminderFor(state: WorkState): Promise<string | undefined> {
  const failed = state.evidence.filter(reminds);
  const parts = failed.map(({ kind, summary, reported }) => {
    const lines = reported.map((finding) => describeFinding(kind, finding));
    return `${kind.advice?.heading ?? "Flagged"} (${summary}):\n${bullets(lines, 6)}`;
  });
  const [path] = failed.flatMap(({ reported }) =>
    reported.flatMap(({ path }) => (path && !isTestFile(path) ? path : [])),
  );
  const loaders = state.checks.flatMap(({ result }) => result?.coverage?.tests.filter((one) => one !== null) ?? []);
  const nearest = path && nearestTest(path, [...loaders, ...(await testFiles(state))]);
  const criteria = failed.length === 0 ? lackingTests(state) : [];
  if (criteria.length > 0) {
    const lines = criteria.map(({ id, text, reason }) => `${id}, ${shorten(text, 80)}: ${reason}`);
    parts.push(
      `These criteria would end the plan not proven:\n${bullets(lines)}\nA test counts when its title holds the id, and it fails without the change.`,
    );
  }
  if (parts.length === 0) return undefined;
  return prompt("work/reminder", {
    findings: [...parts, nearest && `Nearest test file: ${nearest}`].filter(Boolean).join("\n"),
  });
}

/** At a plan's last slice, where the checks name their tests so that one could be tied to a criterion. */
function lackingTests(state: WorkState): UnprovenCriterion[] {
  const { project, work, slice, checks, tests, settings } = state;
  if (!work || !slice || remainingSlices(work).length > 1 || !checks.some(({ result }) => result?.tests)) return [];
  if (!/^re(?:mind|quire)$/.test(modeOf("new-tests", settings.evidence))) return [];
  const unproven = unprovenCriteria(project, work, {
    slice: slice.id,
    label: proofOf(state).label,
    provingTests: tests.provingTests,
  });
  // Nothing that is added now can make an untested slice tested.
  const untested = [...work.finished, { slice: slice.id, label: proofOf(state).label }].filter(
    ({ label }) => label === "untested",
  );
  const lost = work.accepted?.plan.slices.flatMap(({ id, criteria }) =>
    untested.some(({ slice }) => slice === id) ? criteria : [],
  );
  return unproven.filter(({ id }) => !lost?.includes(id));
}

async function testFiles({ project, content }: WorkState): Promise<string[]> {
  const all = await gitList(privateStore(project), ["ls-tree", "-r", "-z", "--name-only", content.tree]);
  return all.filter(isNamedAsTest).map((path) => toProjectPath(project, path));
}

/** One of the same language that is named after the file, or else the one that shares most of its path. Of equals, the first. */
export function nearestTest(path: string, tests: readonly string[]): string | undefined {
  const family = (file: string): string => posix.extname(file).replace(/^\.[cm]?[jt]sx?$/, ".js");
  const wordsOf = (file: string): string[] =>
    file
      .toLowerCase()
      .replace(/\.\w+$/, "")
      .split(/[/._-]/);
  const words = wordsOf(path);
  const score = (test: string): number =>
    wordsOf(test).reduce((sum, word) => sum + (word === words.at(-1) ? 10 : Number(words.includes(word))), 0);
  const alike = tests.filter((test) => family(test) === family(path) && !test.endsWith("conftest.py"));
  return alike.sort((a, b) => score(b) - score(a))[0];
}
