/** When a check is worth running on the content from before the first edit. */

import { isSource } from "../../map/languages/names.ts";
import { type DueCheck, isFailing } from "../../proof/checks/due.ts";
import { SHORT_RUN_MS, swapCount, testsOf } from "../../proof/checks/results.ts";
import { isTestFile } from "../../proof/file-kinds.ts";
import type { Claim } from "../../proof/prover.ts";
import { readTexts } from "../../proof/snapshot/texts.ts";
import type { Dialog } from "../../system/dialog.ts";
import { lazily } from "../../system/lazily.ts";
import { isBareFile } from "../criteria/losses.ts";
import type { Facts } from "../criteria/standing.ts";
import { baselineOf } from "../journal/work.ts";

export function baselineFor(facts: Omit<Facts, "checks">, dialog: Dialog | undefined): Claim["baseline"] {
  if (facts.changes.length === 0) return undefined;
  return {
    ...baselineOf(facts.work),
    wanted: (due, all) => (isFailing(due) ? mayBeOldFailure(due, dialog) : mayHaveLostTests(facts, due, all, dialog)),
  };
}

async function mayBeOldFailure(due: DueCheck, dialog: Dialog | undefined): Promise<boolean> {
  if (due.owner !== "project" || due.baseline) return false;
  const ms = due.result?.ms ?? 0;
  if (ms < SHORT_RUN_MS || !dialog) return due.state !== "timed-out";
  const answer = await dialog.choose({
    title: `${due.check.name} did not pass. Was it failing already?`,
    body: `Belay can run it on the content from before the first edit, in an isolated checkout. That takes about ${Math.round(ms / 1000)} s.`,
    options: { no: "No, treat it as a new failure", yes: "Try the baseline" },
  });
  return answer === "yes";
}

/**
 * A fall in the number of tests, and whether a criterion's test is new, show only against the baseline's own run. That is
 * usually known from the last finish. Otherwise it is made, where it is short and could say something.
 */
async function mayHaveLostTests(
  facts: Omit<Facts, "checks">,
  { check, state, result, baseline, owner }: DueCheck,
  checks: readonly DueCheck[],
  dialog: Dialog | undefined,
): Promise<boolean> {
  if (state !== "passed" || result?.ran === undefined) return false;
  const last = swapCount(facts.project, check, result.ran);
  const fell = last !== undefined && last > result.ran;
  if (baseline) return false;
  if (result.ms >= SHORT_RUN_MS) return fell && !dialog;
  // With no count to go by, a second run is worth its time only after a change of the kind that loses tests unseen.
  const suspect = facts.changes.some(
    ({ path, kind }) => kind === "deleted" || (kind === "modified" && (isTestFile(path) || !isSource(path))),
  );
  const files = testsOf(facts.project, result).flatMap(({ name }) => (isBareFile(name) ? name : []));
  const texts = await readTexts(facts.project, facts.tree, files.slice(0, 50));
  if ([...texts.values()].some((text) => /\b(?:test|it)\(/.test(text))) return true;
  if (fell || (owner === "project" && last === undefined && suspect)) return true;
  if (!facts.slice) return false;
  const { standingOf } = await lazily(() => import("../criteria/standing.ts"));
  return (await standingOf({ ...facts, checks })).provingTests.some(({ kind }) => kind === "test");
}
