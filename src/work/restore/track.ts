/** Compares each snapshot with the last, and adds what the agent did between them to its request's restore point. */

import { isDeepStrictEqual } from "node:util";
import { pendingOperation } from "../../proof/commit.ts";
import { renewObject } from "../../proof/large-files.ts";
import { isOwnFile } from "../../proof/own-files.ts";
import type { Snapshot } from "../../proof/snapshot.ts";
import { belayCommits } from "../../proof/trailers.ts";
import { Fault, unlessFault } from "../../system/fault.ts";
import { foldersOf } from "../../system/globs.ts";
import { lazily } from "../../system/lazily.ts";
import type { Project } from "../../system/project.ts";
import { shorten } from "../../system/wording.ts";
import type { Work } from "../state.ts";
import { journalLines } from "../store.ts";
import { type Authorship, compareFiles } from "./compare-files.ts";
import { stagedBlobs } from "./index-entries.ts";
import { type LastSeen, readLastSeen, type Sight, takeSight, usersIgnored, writeLastSeen } from "./last-seen.ts";
import { addPointLocked, type Edits, extendPointLocked, type Start } from "./points.ts";
import { copyObjects } from "./versions.ts";

const NOBODY: Authorship = { file: () => false, git: false };

/** What the open work has to know of it. A path may lead into a nested repository. */
export interface Noticed {
  /** Ignored files of the user's that git now sees. */
  revealed: string[];
  /** Changed, or staged, by someone other than the agent. */
  usersEdits: string[];
  usersStaged: string[];
  /** Uncommitted files that the agent removed, or put back as HEAD has them. */
  wiped: string[];
  /** Those whose earlier version was too large to keep. */
  unsaved: string[];
  /** Files whose staged version was nowhere else, and stashes of the user's, that the agent did away with. */
  unstaged: string[];
  droppedStashes: string[];
  /** The agent's edits from a time when no work was open to record them. */
  unheld: string[];
}

const MAX_REQUEST_CHARS = 200;
/** How many files are remembered after they are committed. */
const MAX_COMMITTED = 300;

export interface Request {
  said?: string | undefined;
  entry?: string | undefined;
}

/** What has changed until now is not this request's. Nothing is added to the list of points until it changes something. */
export async function beginPointLocked(
  project: Project,
  snapshot: Snapshot,
  work: Work | undefined,
  { said = "", entry }: Request,
): Promise<void> {
  let seen = readLastSeen(project);
  // A person's own `belay finish` of the last request's change belongs to that request.
  if (seen?.id !== undefined && seen.sight.head !== snapshot.head) {
    await trackLocked(project, snapshot, undefined, NOBODY);
    seen = readLastSeen(project);
  }
  const files = seen?.sight.files ?? [];
  const recent = new Set(files.filter(({ uncommitted }) => !uncommitted).slice(-MAX_COMMITTED));
  const stored = files.filter(
    (file) =>
      (file.uncommitted || recent.has(file)) &&
      (!file.version || !("blob" in file.version) || renewObject(project, file.version.blob)),
  );
  const merging = pendingOperation(project) !== undefined;
  const sight = await takeSight(project, snapshot, seen && { ...seen.sight, files: stored }, {
    work: work?.id,
    merging,
  });
  const { redact } = await lazily(() => import("../../system/redact.ts"));
  const start: Start = {
    request: shorten(
      redact(said.slice(0, 20 * MAX_REQUEST_CHARS))
        .replace(/\s+/g, " ")
        .trim(),
      MAX_REQUEST_CHARS,
    ),
    ...(entry && { entry }),
    began: new Date().toISOString(),
    branch: snapshot.branch,
    head: snapshot.head,
    ...(work && { work: { id: work.id, openedAt: work.openedAt, lines: journalLines(project, work.id).length } }),
  };
  const agents = seen
    ? { ...madeByAgent(seen, sight, NOBODY), unheld: seen.agents.unheld }
    : { ignored: [], staged: [], stashes: [], unheld: [] };
  writeLastSeen(project, { sight, start, agents });
}

/** Takes in what has happened since the agent stopped. Whatever it does next is another point. */
export async function endPointLocked(project: Project, snapshot: Snapshot, work: Work | undefined): Promise<void> {
  if (readLastSeen(project)) await beginPointLocked(project, snapshot, work, {});
}

/** `work` is the one that can record the agent's edits now, if any. Undefined before any request has begun. */
export async function trackLocked(
  project: Project,
  snapshot: Snapshot,
  work: Work | undefined,
  by: Authorship,
): Promise<Noticed | undefined> {
  const seen = readLastSeen(project);
  if (!seen) return undefined;
  const before = seen.sight;
  const merging = pendingOperation(project) !== undefined;
  const now = await takeSight(project, snapshot, before, { work: work?.id, merging });
  const committed = now.head !== before.head && (await isBelaysCommit(project, before.head, now.head));
  // A person's own `belay finish` ticks the plan and writes the log.
  const author = { ...by, commit: committed, file: (path: string) => by.file(path) || (committed && isOwnFile(path)) };
  const files = await compareFiles(project, seen, now, author, Date.parse(work?.openedAt ?? seen.start.began));

  const [stagedBefore, stagedNow] = [new Map(before.staged), new Map(now.staged)];
  const restaged = [...new Set([...stagedBefore.keys(), ...stagedNow.keys()])]
    .map((path) => ({ path, before: stagedBefore.get(path) ?? null, after: stagedNow.get(path) ?? null }))
    .filter(({ before, after }) => before !== after);
  const edits: Edits = {
    files: files.agents,
    staged: restaged.filter(({ after }) => by.git || (committed && after === null)),
    ...(by.git && now.head !== before.head && { moved: { from: before.head, to: now.head } }),
    ...(by.git && now.head === before.head && now.branch && now.branch !== before.branch && { branched: now.branch }),
    droppedStashes: by.git
      ? missingFrom(before, now).filter(({ commit }) => !seen.agents.stashes.includes(commit))
      : [],
    repositories: by.git ? movedRepositories(before, now) : [],
  };
  const id = await save(project, seen, edits, by.git || edits.files.some(({ path }) => by.file(path)));

  const holds = work !== undefined && !merging;
  const uncommitted = new Set(now.files.flatMap(({ path, uncommitted }) => (uncommitted ? path : [])));
  const users = new Set(files.users);
  const unheld = [...new Set([...seen.agents.unheld, ...files.fresh])].filter(
    (path) => uncommitted.has(path) && !users.has(path),
  );
  const agents = { ...madeByAgent(seen, now, by), unheld: holds ? [] : unheld };
  const next = { ...seen, sight: now, agents, ...(id !== undefined && { id }) };
  if (!isDeepStrictEqual(next, seen)) writeLastSeen(project, next);

  const isOnlyStaged = (path: string): boolean =>
    before.partlyStaged.includes(path) && !seen.agents.staged.includes(path);
  const calm = !before.merging && !merging;
  return {
    revealed: files.revealed,
    usersEdits: files.users,
    usersStaged: by.git ? [] : restaged.flatMap(({ path, after }) => (after === null ? [] : path)),
    unsaved: files.agents.flatMap(({ path, before }) => (before && "unsaved" in before ? path : [])),
    wiped: calm ? files.wiped : [],
    unstaged: calm && by.git ? edits.staged.flatMap(({ path }) => (isOnlyStaged(path) ? path : [])) : [],
    droppedStashes: edits.droppedStashes.map(({ subject }) => subject),
    unheld: holds ? unheld : [],
  };
}

function missingFrom(a: Sight, b: Sight): Sight["stashes"] {
  return a.stashes.filter(({ commit }) => !b.stashes.some((stash) => stash.commit === commit));
}

function madeByAgent(seen: LastSeen, now: Sight, by: Authorship): Omit<LastSeen["agents"], "unheld"> {
  const { sight: before, agents } = seen;
  const [wasIgnored, made] = [new Set(before.ignored), new Set(agents.ignored)];
  const visible = new Set(
    before.files.flatMap(({ path, uncommitted }) => (uncommitted ? [path, ...foldersOf(path)] : [])),
  );
  // Other rules list the same files in another way: a folder for its files, or the files for their folder.
  const holders = new Set([...usersIgnored(seen)].flatMap(foldersOf));
  const isNew = (entry: string): boolean =>
    by.file(entry) &&
    !visible.has(entry) &&
    !holders.has(entry) &&
    !foldersOf(entry).some((folder) => holders.has(folder) && wasIgnored.has(folder));
  const [entries, staged] = [new Map(before.staged), new Set(agents.staged)];
  const stashes = [...agents.stashes, ...(by.git ? missingFrom(now, before).map(({ commit }) => commit) : [])];
  return {
    ignored: now.ignored.filter((entry) => (wasIgnored.has(entry) ? made.has(entry) : isNew(entry))),
    staged: now.staged.flatMap(([path, entry]) =>
      (entries.get(path) === entry ? staged.has(path) : by.git) ? path : [],
    ),
    stashes: stashes.filter((commit) => now.stashes.some((stash) => stash.commit === commit)),
  };
}

function movedRepositories(before: Sight, now: Sight): string[] {
  const [then, later] = [new Map(before.repositories), new Map(now.repositories)];
  return [...then].flatMap(([path, head]) => (later.has(path) && later.get(path) !== head ? path : []));
}

async function isBelaysCommit(project: Project, since: string | null, head: string | null): Promise<boolean> {
  const commits = await unlessFault(() => belayCommits(project, since, head));
  return !(commits instanceof Fault) && commits[0]?.commit === head;
}

/** Returns the point's id, once it has one. `begins` is false for what only follows from the agent's earlier edits. */
async function save(
  project: Project,
  { id, start }: LastSeen,
  edits: Edits,
  begins: boolean,
): Promise<number | undefined> {
  const { files, staged, droppedStashes, repositories, moved, branched } = edits;
  const empty =
    [files, staged, droppedStashes, repositories].every(({ length }) => length === 0) && !moved && !branched;
  if (empty || (id === undefined && !begins)) return id;
  const blobs = stagedBlobs(staged.map(({ before }) => before));
  const stashes = droppedStashes.flatMap(({ commit }) => [commit, `^${commit}^`]);
  // Once the same command has had git prune them, there is nothing left to copy.
  await unlessFault(() => copyObjects(project, "private", [...blobs, ...stashes]));
  if (id === undefined) return addPointLocked(project, start, { type: "edited", ...edits });
  extendPointLocked(project, id, { type: "edited", ...edits });
  return id;
}
