import { describeCheck, isFailing } from "../../proof/checks/due.ts";
import { testsOf } from "../../proof/checks/results.ts";
import { titleOf } from "../../proof/tests/test-case.ts";
import { redactorFor } from "../../system/secrets/redact.ts";
import { listOf, printable, shorten } from "../../system/text/wording.ts";
import type { WorkEvent } from "../journal/events.ts";
import { record } from "../journal/store.ts";
import type { WorkState } from "../status/work-state.ts";

/** Counts a failure on disk, and parks the work at the limit. Returns the words for it. */
export async function failAttempt(state: WorkState, claim: string, cause?: string): Promise<string> {
  const { work, changes, settings } = state;
  if (!work) return "";
  const redact = await redactorFor(state.project);
  const short = (text: string): string => shorten(redact(printable(text)).replace(/\s+/g, " ").trim(), 160);
  const failing = state.checks.filter(isFailing);
  const result =
    failing.length > 0 ? `${failing.map(describeCheck).join(", ")} (${failing[0]?.result?.log})` : short(cause ?? "");
  const said = short(claim) && `"${short(claim)}"; `;
  const account = `${said}changed ${
    listOf(
      changes.map(({ path }) => path),
      5,
    ) || "nothing"
  }; ${result}`;
  const count = work.step.attempts.length + 1;
  const events: WorkEvent[] = [{ type: "attempt-failed", account }];
  const failed = failing
    .flatMap(({ result }) => testsOf(state.project, result))
    .filter(({ status }) => status === "failed");
  const titles = [...new Set(failed.map(({ name }) => titleOf(name).replace(/\[.*\]$/, "")))].slice(0, 50);
  if (titles.length > 0) events.unshift({ type: "tests-failed", tree: state.content.tree, titles });
  if (count >= settings.maxAttempts) events.push({ type: "parked" });
  await record(state.project, work, ...events);
  return `That was attempt ${count} of ${settings.maxAttempts}.`;
}
