/** Which files differ between two sights, and whose doing that is. */
import { isOwnFile } from "../../proof/snapshot/own-files.ts";
import { foldersOf } from "../../system/globs.ts";
import type { Project } from "../../system/project.ts";
import { movedFromIgnored, type Span, usersIgnored } from "./ignored-files.ts";
import { committedVersion, type LastSeen, type Sight } from "./last-seen.ts";
import type { Edits } from "./points.ts";
import { filesBetween } from "./versions.ts";

/** What may be the agent's doing since the last snapshot. */
export interface Authorship {
  file(path: string): boolean;
  /** HEAD and the stashes. */
  git: boolean;
  index: boolean;
  /** Belay has made a commit, with files of its own that no snapshot saw. */
  commit?: boolean;
  /** A call of the agent's is under way, so such a commit is its finish. */
  inCall?: boolean;
  span?: Span | undefined;
}

export interface FileChanges {
  agents: Edits["files"];
  /** Of those, the files that held nothing uncommitted before. */
  fresh: string[];
  /** Of those, the uncommitted files that were removed, or put back as HEAD has them. */
  wiped: string[];
  /** Uncommitted files that the agent gave another name. One that is `tracked` leaves a deletion to commit. */
  moved: { from: string; to: string; tracked: boolean }[];
  users: string[];
  /** Ignored files of the user's that git now sees. */
  revealed: string[];
}

export async function compareFiles(project: Project, seen: LastSeen, now: Sight, by: Authorship): Promise<FileChanges> {
  const before = seen.sight;
  const known = new Map(before.files.map((file) => [file.path, file]));
  const ignored = new Map(now.ignored);
  const isUsersIgnored = usersIgnored(project, seen);
  const ignoredSource = movedFromIgnored(project, before, now);
  const found: FileChanges = { agents: [], fresh: [], wiped: [], moved: [], users: [], revealed: [] };
  const arrived = new Map<string, string>();

  for (const { path, content, uncommitted, version } of now.files) {
    const old = known.get(path);
    const appeared = uncommitted && !old?.uncommitted;
    const source = appeared ? ignoredSource(path) : undefined;
    const revealed = appeared && (source !== undefined || isUsersIgnored(path));
    if (revealed) found.revealed.push(path);
    if (source && by.file(path))
      found.agents.push({ path: source, before: version, after: null }, { path, before: null, after: version });
    const isHidden = version !== null && [path, ...foldersOf(path)].some((entry) => ignored.has(entry));
    if (source || (old ? old.content === content : uncommitted ? revealed : !isHidden)) continue;
    if (uncommitted && version !== null) arrived.set(content, path);
    if (!by.file(path)) {
      found.users.push(path);
      continue;
    }
    found.agents.push({ path, before: old ? old.version : committedVersion(before, path), after: version });
    if (!old?.uncommitted && !isOwnFile(path)) found.fresh.push(path);
    // Belay's own tools move and remove its files, and only a shell command destroys one.
    const destroys = (version === null || !uncommitted) && (by.git || !isOwnFile(path));
    if (old?.uncommitted && old.version !== null && destroys) found.wiped.push(path);
  }
  const listed = new Map(now.files.map((file) => [file.path, file]));
  for (const path of by.git || by.commit ? await filesBetween(project, before.head, now.head) : []) {
    if (listed.has(path) || isUsersIgnored(path) || ignoredSource(path)) continue;
    if (by.git || by.file(path))
      found.agents.push({ path, before: committedVersion(before, path), after: committedVersion(now, path) });
  }
  const moved = found.wiped.flatMap((from) => {
    const to = arrived.get(known.get(from)?.content ?? "");
    return to ? { from, to, tracked: !!listed.get(from)?.uncommitted } : [];
  });
  const sources = new Set(moved.map(({ from }) => from));
  return { ...found, moved, wiped: found.wiped.filter((path) => !sources.has(path)) };
}
