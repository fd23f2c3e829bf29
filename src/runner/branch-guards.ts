/** A branch comes from elsewhere, so what a finish would have refused or asked about is judged again when it lands. */
import { describeSecret, findSecrets, secretsInText } from "../evidence/secrets.ts";
import { describeFlag, type Flag } from "../proof/flags/flag.ts";
import { diffTrees } from "../proof/snapshot/trees.ts";
import { git } from "../system/git/git.ts";
import { bullets } from "../system/text/wording.ts";
import type { Delivery, Hold, Run } from "./context.ts";

/** Why it may not land. `ours` is what it was merged onto. The settings are the user's, and never the branch's. */
export async function addedSecrets(
  { project, settings }: Run,
  { commit }: Delivery,
  trees: { head: string; ours: string; merged: string },
): Promise<string | undefined> {
  const changes = await diffTrees(project, trees.ours, trees.merged);
  const inFiles = await findSecrets(project, trees.head, trees.merged, changes, settings.evidence.allow);
  const message = await git(project.repo, ["log", "-1", "--no-show-signature", "--format=%B", commit, "--"]);
  const inMessage = (await secretsInText(message)).map((kind) => `the commit's message holds ${kind}`);
  const found = [...inFiles.map(describeSecret), ...inMessage];
  if (found.length === 0) return undefined;
  return `It adds a secret:\n${bullets(found)}\nTake it out. If it is no secret, the user can list its file under "evidence.allow" in the settings.`;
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
