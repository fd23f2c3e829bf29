/** A branch comes from elsewhere, so what a finish would have refused or asked about is judged again when it lands. */
import { openLines } from "../evidence/describe.ts";
import type { Gathered } from "../evidence/engine.ts";
import { describeFlag, type Flag } from "../proof/flags/flag.ts";
import { bullets } from "../system/text/wording.ts";
import type { Hold, Run } from "./context.ts";

/** Why it may not land. */
export function objectionTo(evidence: readonly Gathered[]): string | undefined {
  const lines = openLines(evidence.filter(({ kind }) => kind.advice));
  if (lines.length === 0) return undefined;
  return `It adds what must not be committed:\n${bullets(lines)}\nTake it out. If it belongs there, the user can list its file under "evidence.allow" in the settings.`;
}

/** Undefined once a person has accepted them. `--auto` accepts none. */
export async function awaitFlags(run: Run, slice: string, flags: readonly Flag[]): Promise<Hold | undefined> {
  if (flags.length === 0) return undefined;
  const list = bullets(flags.map(describeFlag));
  const title = `The branch of ${slice} could make checks pass for the wrong reason.`;
  const options = { no: "Leave it", yes: "Accept, and land it" };
  if (run.acceptFlags || (await run.dialog?.choose({ title, body: list, options })) === "yes") {
    run.say(slice, `has flags, which you accepted:\n${list}`);
    return undefined;
  }
  return {
    state: "waiting",
    reason: `Flagged, because it could make checks pass for the wrong reason:\n${list}`,
    next: "Mend the branch, or review the flags and run `belay integrate --accept-flags`.",
  };
}
