/** The secrets that finishing would commit. */

import { join } from "node:path";
import { findSecrets, type Secret, secretsInText } from "../../evidence/secrets.ts";
import { graft, MAX_TEXT_BYTES, readTexts, treeOfCommit } from "../../proof/snapshot/trees.ts";
import { readTrust } from "../../proof/trust.ts";
import { includesWaiver } from "../../proof/waiver.ts";
import { digest } from "../../system/digest.ts";
import { unlessFault } from "../../system/fault.ts";
import { pathMatcher } from "../../system/globs.ts";
import type { Project } from "../../system/project.ts";
import type { Settings } from "../../system/settings/schema.ts";
import { readOptional } from "../../system/storage/files.ts";
import type { Position } from "../journal/sync.ts";
import type { Work } from "../journal/work.ts";

export async function secretsOf(
  project: Project,
  { content, changes }: Position,
  work: Work,
  { evidence }: Settings,
): Promise<Secret[]> {
  if (changes.length === 0 && !work.accepted) return [];
  const { head, dirty, opaque, own } = content.snapshot;
  const [theirs, unseen] = [new Set(work.usersChanges), new Set(opaque)];
  const held = changes.filter(({ path }) => !unseen.has(path));
  // A commit that the agent made out of sight has not made its secret an old one.
  const smuggled = held.flatMap(({ path }) => (dirty.has(path) || theirs.has(path) ? [] : path));
  const committed = await graft(project, await treeOfCommit(project, head), work.baseline, smuggled);
  const found = await findSecrets(project, committed, content.tree, held, evidence.allow);
  const allowed = pathMatcher(evidence.allow);
  const inOwn = await inOwnFiles(
    project,
    head,
    own.filter((path) => !allowed(path)),
  );
  const { waivers } = readTrust(project);
  return [...found, ...inOwn].filter(({ key }) => !includesWaiver(waivers, "secrets", key));
}

const scanned = new Map<string, Secret[]>();

/** Plans and notes go into the commit too, and are in no tree. */
async function inOwnFiles(project: Project, head: string | null, paths: readonly string[]): Promise<Secret[]> {
  const secrets: Secret[] = [];
  for (const path of paths) {
    const text = await unlessFault(() => readOptional(join(project.root, path), 8 * MAX_TEXT_BYTES));
    if (typeof text !== "string") continue;
    const key = digest([path, head, text]);
    let found = scanned.get(key);
    if (!found) {
      const suspect = head !== null && (await secretsInText(text)).length > 0;
      const kinds = await secretsInText(text, suspect ? (await readTexts(project, head, [path])).get(path) : "");
      found = kinds.map((message) => ({ path, message, key: digest([path, message, text]) }));
      if (scanned.size > 1_000) scanned.clear();
      scanned.set(key, found);
    }
    secrets.push(...found);
  }
  return secrets;
}
