/** Compares each snapshot with the last, and adds what the agent did between them to its request's restore point. */

import { existsSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { belayCommits } from "../../proof/commit/trailers.ts";
import { renewObject } from "../../proof/snapshot/large-files.ts";
import { isOwnFile } from "../../proof/snapshot/own-files.ts";
import { MAX_DIRTY_FILES, type Snapshot } from "../../proof/snapshot/snapshot.ts";
import { Fault, unlessFault } from "../../system/fault.ts";
import { pendingOperation } from "../../system/git/operation.ts";
import { holding } from "../../system/globs.ts";
import { lazily } from "../../system/lazily.ts";
import type { Project } from "../../system/project.ts";
import { isSliceWorktree } from "../../system/project.ts";
import { shorten } from "../../system/text/wording.ts";
import { journalLines, recordLocked } from "../journal/store.ts";
import type { Work } from "../journal/work.ts";
import { type Authorship, compareFiles, type FileChanges } from "./compare-files.ts";
import { ignoredMadeByAgent, type Span, withSpan } from "./ignored-files.ts";
import { stagedBlobs } from "./index-entries.ts";
import { type LastSeen, readLastSeen, type Sight, takeSight, writeLastSeen } from "./last-seen.ts";
import { addPointLocked, type Edits, extendPointLocked, type Start } from "./points.ts";
import { poppedStashes, restoreStashes } from "./stashes.ts";
import { copyObjects } from "./versions.ts";

const NOBODY: Authorship = { file: () => false, git: false, index: false };

/** What the open work has to know of it. A path may lead into a nested repository. */
export interface Noticed {
  /** Ignored files of the user's that git now sees. */
  revealed: string[];
  /** Changed, or staged, by someone other than the agent. */
  usersEdits: string[];
  usersStaged: string[];
  /** Uncommitted files that the agent removed, or put back as HEAD has them. */
  wiped: string[];
  /** Those that no restore point holds: files that are too large, and whole repositories. */
  unsaved: string[];
  /** Files that it wiped earlier, and has now written something else to; and those that it has brought back. */
  overwritten: string[];
  returned: string[];
  moved: FileChanges["moved"];
  /** The files of a stash of the user's that it has popped. */
  popped: string[];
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

/**
 * What has changed until now is not this request's. Nothing is added to the list of points until it changes something.
 * Where the user has edited the agent's change meanwhile, the work learns of that.
 */
export async function beginPointLocked(
  project: Project,
  snapshot: Snapshot,
  work: Work | undefined,
  { said = "", entry }: Request,
): Promise<void> {
  let seen = readLastSeen(project);
  const left = new Map(seen?.sight.files.map(({ path, content }) => [path, content]));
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
  const { redact } = await lazily(() => import("../../system/secrets/redact.ts"));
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
    ? { ...seen.agents, ...madeByAgent(seen, sight, NOBODY) }
    : { ignored: [], staged: [], stashes: [], unheld: [], wiped: [], calls: [] };
  writeLastSeen(project, { sight, start, agents });
  const isEdited = holding(
    sight.files.flatMap(({ path, content }) => (left.has(path) && left.get(path) !== content ? path : [])),
  );
  const both = work?.step.touched.filter((path) => isEdited(path) && !work.step.bothEdited.includes(path)) ?? [];
  if (work && both.length > 0) recordLocked(project, work, { type: "both-edited", paths: both });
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
  const last = readLastSeen(project);
  if (!last) return undefined;
  // An agent whose calls are not seen may have written at any time in its request.
  const span = by.span && ([by.span[0] || Date.parse(last.start.began), by.span[1]] satisfies Span);
  const seen = { ...last, agents: { ...last.agents, calls: withSpan(last.agents.calls, span) } };
  const before = seen.sight;
  const merging = pendingOperation(project) !== undefined;
  const now = await takeSight(project, snapshot, before, { work: work?.id, merging });
  const committed = now.head !== before.head && (await isBelaysCommit(project, before.head, now.head));
  // A person's own `belay finish` ticks the plan and writes the log.
  const author = { ...by, commit: committed, file: (path: string) => by.file(path) || (committed && isOwnFile(path)) };
  const files = await compareFiles(project, seen, now, author);

  const [stagedBefore, stagedNow] = [new Map(before.staged), new Map(now.staged)];
  const restaged = [...new Set([...stagedBefore.keys(), ...stagedNow.keys()])]
    .map((path) => ({ path, before: stagedBefore.get(path) ?? null, after: stagedNow.get(path) ?? null }))
    .filter(({ before, after }) => before !== after);
  const written = new Set(files.agents.map(({ path }) => path));
  const stagedByAgent = (path: string): boolean => by.index || (by.git && written.has(path));
  const edits: Edits = {
    files: files.agents,
    staged: restaged.filter(({ path, after }) => stagedByAgent(path) || (committed && after === null)),
    ...((by.git || (committed && by.inCall)) &&
      now.head !== before.head && { moved: { from: before.head, to: now.head } }),
    ...(by.git && now.head === before.head && now.branch && now.branch !== before.branch && { branched: now.branch }),
    droppedStashes: by.git
      ? missingFrom(before, now).filter(({ commit }) => !seen.agents.stashes.includes(commit))
      : [],
    repositories: by.git ? movedRepositories(before, now) : [],
  };
  const id = await save(project, seen, edits, by.git || !!edits.moved || edits.files.some(({ path }) => by.file(path)));

  const holds = work !== undefined && !merging;
  const uncommitted = new Set(now.files.flatMap(({ path, uncommitted }) => (uncommitted ? path : [])));
  const users = new Set(files.users);
  const unheld = [...new Set([...seen.agents.unheld, ...files.fresh])].filter(
    (path) => uncommitted.has(path) && !users.has(path),
  );
  const [was, is] = [before, now].map((sight) => new Map(sight.files.map(({ path, content }) => [path, content])));
  const wiped = new Map(seen.agents.wiped);
  const popsOwn = missingFrom(before, now).length > edits.droppedStashes.length;
  const rewritten = files.agents.flatMap(({ path }) => (wiped.has(path) && uncommitted.has(path) ? path : []));
  const returned = rewritten.filter((path) => popsOwn || is?.get(path) === wiped.get(path));
  for (const path of returned) wiped.delete(path);
  for (const path of files.wiped) if (!wiped.has(path)) wiped.set(path, was?.get(path) ?? "");
  const agents = {
    ...seen.agents,
    ...madeByAgent(seen, now, by),
    unheld: holds ? [] : unheld,
    wiped: [...wiped].slice(-MAX_DIRTY_FILES),
  };
  const next = { ...seen, sight: now, agents, ...(id !== undefined && { id }) };
  if (!isDeepStrictEqual(next, last)) writeLastSeen(project, next);

  const isOnlyStaged = (path: string): boolean =>
    before.partlyStaged.includes(path) && !seen.agents.staged.includes(path);
  const calm = !before.merging && !merging;
  // Nobody can rewind a run's worktree, so a stash of the user's that a script took there goes back at once.
  if (isSliceWorktree(project)) await restoreStashes(project, edits.droppedStashes.toReversed());
  const popped = isSliceWorktree(project)
    ? new Map<string, string[]>()
    : await poppedStashes(project, edits, uncommitted);
  const removed = before.repositories.flatMap(([path]) =>
    by.file(path) && !existsSync(join(project.root, path, ".git")) ? path : [],
  );
  return {
    revealed: files.revealed,
    usersEdits: files.users,
    usersStaged: restaged.flatMap(({ path, after }) => (after === null || stagedByAgent(path) ? [] : path)),
    unsaved: [...removed, ...files.agents.flatMap(({ path, before }) => (before && "unsaved" in before ? path : []))],
    wiped: calm ? [...removed, ...files.wiped] : [],
    overwritten: rewritten.filter((path) => !returned.includes(path)),
    returned,
    moved: files.moved,
    popped: [...popped.values()].flat(),
    unstaged: calm && by.index ? edits.staged.flatMap(({ path }) => (isOnlyStaged(path) ? path : [])) : [],
    droppedStashes: edits.droppedStashes.flatMap(({ commit, subject }) => (popped.has(commit) ? [] : subject)),
    unheld: holds ? unheld : [],
  };
}

function missingFrom(a: Sight, b: Sight): Sight["stashes"] {
  return a.stashes.filter(({ commit }) => !b.stashes.some((stash) => stash.commit === commit));
}

function madeByAgent(
  seen: LastSeen,
  now: Sight,
  by: Authorship,
): Pick<LastSeen["agents"], "ignored" | "staged" | "stashes"> {
  const { sight: before, agents } = seen;
  const [entries, staged] = [new Map(before.staged), new Set(agents.staged)];
  const stashes = [...agents.stashes, ...(by.git ? missingFrom(now, before).map(({ commit }) => commit) : [])];
  return {
    ignored: ignoredMadeByAgent(seen, now, by.file),
    staged: now.staged.flatMap(([path, entry]) =>
      (entries.get(path) === entry ? staged.has(path) : by.index) ? path : [],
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
