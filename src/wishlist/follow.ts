/** Keeps each picked gap's status true to what has become of its work. */
import type { Watcher } from "../proof/checks/run.ts";
import { Cancelled } from "../proof/checks/run.ts";
import { Fault, unlessFault } from "../system/fault.ts";
import { resolveCommit, tryGit } from "../system/git/git.ts";
import { lazily } from "../system/lazily.ts";
import type { Project } from "../system/project.ts";
import { readWork } from "../work/journal/store.ts";
import type { Work } from "../work/journal/work.ts";
import { gapNamedIn } from "./contract.ts";
import { inOrder } from "./gaps.ts";
import { harvest, journalsSince } from "./harvest.ts";
import { isCollecting, wishlistFolder } from "./places.ts";
import type { Decision } from "./records.ts";
import type { Verdict } from "./retirement.ts";
import { notePlanned, readSelections, type Selection } from "./selections.ts";
import { decideLocked, readDecisions, withWishlist } from "./store.ts";
import { refreshSummary } from "./summary.ts";

const PATIENCE_MS = 24 * 60 * 60_000;
/** How long a late plan, or a revert, is looked for. */
const SEARCH_MS = 14 * PATIENCE_MS;

/** Runs the checks of a retirement where the person can see and cancel them. */
export type Watched = (job: (watcher: Watcher) => Promise<Verdict>) => Promise<Verdict>;
type Move = Pick<Decision, "action" | "judged"> & { note: string; detail?: string | undefined };

/** Takes in what has happened in this project. Returns what to tell the person; a fault is told, and stops nothing. */
export async function catchUp(project: Project, watched: Watched): Promise<string[]> {
  if (!isCollecting(wishlistFolder(project))) return [];
  const told = [await unlessFault(() => harvest(project))];
  const selections = await unlessFault(() => readSelections(project));
  if (selections instanceof Fault) return [selections.message];
  const moves: (string | Fault | undefined)[] = [];
  for (const selection of selections) moves.push(await unlessFault(() => follow(project, selection, watched)));
  return [...told, ...moves].flatMap((one) => (one instanceof Fault ? one.message : (one ?? [])));
}

function lastDecision(folder: string, gap: string): Decision | undefined {
  return inOrder(readDecisions(folder)).findLast(
    ({ canonicalKey, action }) => canonicalKey === gap && ["select", "decline", "retire", "reopen"].includes(action),
  );
}

/** False once a person has decided otherwise, or the work has been judged. */
export function isUnderWay(project: Project, { id, gap }: Selection): boolean {
  const last = lastDecision(wishlistFolder(project), gap);
  return last?.selection === id && last.action === "select";
}

async function follow(project: Project, selection: Selection, watched: Watched): Promise<string | undefined> {
  const folder = wishlistFolder(project);
  const { id, gap } = selection;
  const last = lastDecision(folder, gap);
  // A person's later decision stands.
  if (last?.selection !== id) return undefined;
  const move = await nextMove(project, selection, last, watched);
  if (!move) return undefined;
  const { detail, ...decision } = move;
  return withWishlist(folder, () => {
    if (lastDecision(folder, gap)?.id !== last.id) return undefined;
    decideLocked(folder, { ...decision, canonicalKey: gap, selection: id });
    refreshSummary(folder);
    return `${gap}: ${move.note}${detail ? ` (${detail})` : ""}.`;
  });
}

async function nextMove(
  project: Project,
  selection: Selection,
  last: Decision,
  watched: Watched,
): Promise<Move | undefined> {
  const reopen = (why: string): Move | undefined =>
    last.action === "reopen" ? undefined : { action: "reopen", note: `back on the list, since ${why}` };
  const age = Date.now() - Date.parse(selection.at);
  if (!selection.work && last.action !== "select" && age > SEARCH_MS) return undefined;
  const works = await worksSince(project, selection);
  const work = works.find(
    ({ id, accepted }) => id === selection.work || (accepted && gapNamedIn(accepted.plan) === selection.gap),
  );
  if (!work?.accepted) {
    if (last.action !== "select") return undefined;
    if (selection.work) return reopen("its work's journal is gone");
    if (works.some(({ closed }) => closed === "abandoned")) return reopen("the work was abandoned");
    if (works.some(({ closed }) => closed === "done"))
      return reopen("the work was finished with no plan that names it");
    return age > PATIENCE_MS ? reopen("it got no plan within a day") : undefined;
  }
  if (!selection.work) await notePlanned(project, selection.id, work.id);
  if (work.closed === "abandoned") return reopen("the work was abandoned");
  if (!work.closed)
    return last.action === "select" ? undefined : { action: "select", note: "selected again, since its work is open" };

  const judged = work.finished.at(-1)?.at;
  if (last.judged === judged) {
    const gone = last.action === "retire" && age <= SEARCH_MS && (await wasTakenBack(project, work));
    return gone ? { action: "reopen", judged, note: "back on the list, since its commit was taken back" } : undefined;
  }
  const { plan } = work.accepted;
  const { judge } = await lazily(() => import("./retirement.ts"));
  const { retired, reason, detail } = await watched((watcher) => judge(project, selection, work, plan, watcher)).catch(
    (cause: unknown): Verdict => {
      if (cause instanceof Cancelled)
        throw new Fault(`${selection.gap} is not judged yet. \`belay wishlist\` tries again.`);
      if (!(cause instanceof Fault)) throw cause;
      return { retired: false, reason: "the work could not be judged", detail: cause.message };
    },
  );
  return retired
    ? { action: "retire", judged, note: `retired, since ${reason}`, detail }
    : { action: "reopen", judged, note: `finished but not retired, since ${reason}`, detail };
}

/** By `git reset` or `git revert`, of which a closed journal hears nothing. A rebase or a squash is neither. */
async function wasTakenBack({ repo }: Project, { branch, finished }: Work): Promise<boolean> {
  const commits = finished.flatMap(({ commit }) => commit ?? []);
  const last = commits.at(-1);
  const tip = last && branch !== null && (await resolveCommit(repo, `refs/heads/${branch}`));
  if (!last || !tip || tip === last) return false;
  if ((await tryGit(repo, ["merge-base", "--is-ancestor", tip, last])).ok) return true;
  const reverts = commits.map((commit) => `--grep=This reverts commit ${commit}`);
  return (await tryGit(repo, ["rev-list", "-1", ...reverts, `${last}..${tip}`])).stdout.length > 0;
}

async function worksSince(project: Project, { work, at }: Selection): Promise<Work[]> {
  if (work) return [readWork(project, work) ?? readWork(project, work, "closed") ?? []].flat();
  const works: Work[] = [];
  for (const { id, kind } of journalsSince(project, Date.parse(at))) {
    const found = await unlessFault(() => readWork(project, id, kind));
    if (found && !(found instanceof Fault)) works.push(found);
  }
  return works.filter(
    ({ prefix, worktree, updatedAt }) => prefix === project.prefix && worktree === project.worktree && updatedAt >= at,
  );
}
