/** Which files differ between two sights, and whose doing that is. */

import { join } from "node:path";
import { statOf } from "../../proof/file-content.ts";
import { isOwnFile } from "../../proof/own-files.ts";
import { foldersOf } from "../../system/globs.ts";
import type { Project } from "../../system/project.ts";
import { committedVersion, type LastSeen, type Sight, usersIgnored } from "./last-seen.ts";
import type { Edits } from "./points.ts";
import { filesBetween } from "./versions.ts";

/** What may be the agent's doing since the last snapshot. */
export interface Authorship {
  file(path: string): boolean;
  /** HEAD, the index and the stashes. */
  git: boolean;
  /** Belay has made a commit, with files of its own that no snapshot saw. */
  commit?: boolean;
}

export interface FileChanges {
  agents: Edits["files"];
  /** Of those, the files that held nothing uncommitted before. */
  fresh: string[];
  /** Of those, the uncommitted files that were removed, or put back as HEAD has them. */
  wiped: string[];
  users: string[];
  /** Ignored files of the user's that git now sees. */
  revealed: string[];
}

/** A file in an ignored folder of the user's is theirs if it was made before `since`. */
export async function compareFiles(
  project: Project,
  seen: LastSeen,
  now: Sight,
  by: Authorship,
  since: number,
): Promise<FileChanges> {
  const before = seen.sight;
  const known = new Map(before.files.map((file) => [file.path, file]));
  const [theirs, ignored] = [usersIgnored(seen), new Set(now.ignored)];
  const isOld = (path: string): boolean => Number(statOf(join(project.root, path))?.birthtimeMs ?? 0) < since;
  const isIn = (entries: ReadonlySet<string>, path: string): boolean =>
    foldersOf(path).some((folder) => entries.has(folder));
  const found: FileChanges = { agents: [], fresh: [], wiped: [], users: [], revealed: [] };
  const arrived = new Set<string>();

  for (const { path, content, uncommitted, version } of now.files) {
    const old = known.get(path);
    const revealed = uncommitted && !old?.uncommitted && (theirs.has(path) || (isIn(theirs, path) && isOld(path)));
    if (revealed) found.revealed.push(path);
    const isNew = uncommitted ? !revealed : version !== null && (ignored.has(path) || isIn(ignored, path));
    if (old ? old.content === content : !isNew) continue;
    if (uncommitted) arrived.add(content);
    if (!by.file(path)) {
      found.users.push(path);
      continue;
    }
    found.agents.push({ path, before: old ? old.version : committedVersion(before, path), after: version });
    if (isOwnFile(path)) continue;
    if (!old?.uncommitted) found.fresh.push(path);
    else if (old.version !== null && (version === null || !uncommitted)) found.wiped.push(path);
  }
  const listed = new Set(now.files.map(({ path }) => path));
  for (const path of by.git || by.commit ? await filesBetween(project, before.head, now.head) : []) {
    if (!listed.has(path) && (by.git || by.file(path)))
      found.agents.push({ path, before: committedVersion(before, path), after: committedVersion(now, path) });
  }
  // A file that was only moved is not lost.
  return { ...found, wiped: found.wiped.filter((path) => !arrived.has(known.get(path)?.content ?? "")) };
}
