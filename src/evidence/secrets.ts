import { readTexts } from "../proof/snapshot/texts.ts";
import { digest } from "../system/digest.ts";
import { pathMatcher } from "../system/globs.ts";
import { type Change, filesToCommit } from "./change.ts";
import { type EvidenceKind, evidenceOf, type Finding } from "./kind.ts";
import { findSecrets, secretsInText } from "./secrets/in-change.ts";
import { secretsInCommits } from "./secrets/in-commits.ts";

export const secrets: EvidenceKind = {
  id: "secrets",
  stage: "static",
  defaultMode: "require",
  waiver: "by-path",
  asks: "Does the commit or its message add a credential or a private key?",
  advice: {
    heading: "The commit would add a secret",
    model:
      "Take it out: read it from the environment, leave a placeholder, or add the file to .gitignore. Then call belay_finish. If it has to be committed, stop and say why; only the user can allow that.",
    person:
      "Take it out, or ignore the file. If it is meant to be committed, name the file in `belay waive <path>`, or in the setting `evidence.allow`.",
  },
  applies: ({ project, files, notes, history }) =>
    project.hasGit && (files.length > 0 || !!notes?.files.length || !!history),
  async collect(change) {
    const { project, committed, to, history, allow } = change;
    const old = history ? await secretsInCommits(project, history.range, allow, history.base) : [];
    const fresh = committed === to ? [] : await findSecrets(project, committed, to, filesToCommit(change), allow);
    const known = new Set(old.map(({ key }) => key));
    const findings = [...old, ...fresh.filter(({ key }) => !known.has(key)), ...(await inNotes(change))];
    return evidenceOf(
      findings.map((finding) => ({ ...finding, message: `holds ${finding.message}` })),
      "no secret is added",
    );
  },
};

async function inNotes({ project, notes, allow }: Change): Promise<Finding[]> {
  const allowed = pathMatcher(allow);
  const findings: Finding[] = [];
  for (const { path, text } of notes?.files ?? []) {
    if (allowed(path) || (await secretsInText(text)).length === 0) continue;
    const before = notes?.head ? (await readTexts(project, notes.head, [path])).get(path) : "";
    for (const message of await secretsInText(text, before))
      findings.push({ path, message, key: digest([path, message, text]) });
  }
  return findings;
}
