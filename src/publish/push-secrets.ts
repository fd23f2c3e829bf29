/** Keeps secrets from leaving the machine. */
import { describeCommittedSecret, secretsInCommits } from "../evidence/committed-secrets.ts";
import { recordTrust } from "../proof/trust.ts";
import { includesWaiver, waived } from "../proof/waiver.ts";
import { resolveCommit } from "../system/git/git.ts";
import { bullets } from "../system/text/wording.ts";
import type { Actor } from "../work/actor.ts";
import type { WorkState } from "../work/status/work-state.ts";
import { nameOfTarget, type Target } from "./push-rules.ts";

const ADVICE =
  "Take each out of the commit that adds it, as with `git rebase -i`: removing it in a later commit leaves it in the history. " +
  'If it is no secret, add its file to "evidence.allow" in the settings, or run `belay push` in a terminal, which asks.';

/** Why the commit may not be pushed. What the remote has on any of its branches has left already. */
export async function secretsInTheWay(
  { project, settings, waivers }: WorkState,
  { dialog }: Actor,
  target: Target,
  commit: string,
): Promise<string | undefined> {
  const known = await resolveCommit(project.repo, `refs/remotes/${nameOfTarget(target)}`);
  const range = [commit, "--not", `--remotes=${target.remote}`];
  const secrets = (await secretsInCommits(project, range, settings.evidence.allow, known)).filter(
    ({ key }) => !includesWaiver(waivers, "secrets", key),
  );
  if (secrets.length === 0) return undefined;
  const list = bullets(secrets.map(describeCommittedSecret), 100);
  const answer = await dialog?.choose({
    title: `This would send secrets to ${target.remote}`,
    body: list,
    options: { no: "Do not push", yes: "Push them: they are not secret" },
  });
  if (answer !== "yes") return `These commits add secrets:\n${list}\n${ADVICE}`;
  await recordTrust(project, ...secrets.map(({ key }) => waived("secrets", key)));
  return undefined;
}
