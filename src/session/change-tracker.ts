/** One agent's hold on a worktree: takes the baseline before its first edit, and sees what each tool call did. */

import { randomUUID } from "node:crypto";
import { statSync } from "node:fs";
import { join } from "node:path";
import { statOf } from "../proof/snapshot/file-content.ts";
import { trustPath } from "../proof/trust.ts";
import { NO_SIZE, type Size } from "../scope/size.ts";
import { Fault } from "../system/fault.ts";
import { workerSlice } from "../system/package.ts";
import { isSliceWorktree, type Project, SETTINGS_PATH } from "../system/project.ts";
import { withLock } from "../system/storage/lock.ts";
import { syncAndLoadAgentsChange } from "../work/authors/ownership.ts";
import {
  beat,
  clearWriter,
  HEARTBEAT_MS,
  readWriter,
  rivalWriter,
  setWriter,
  type Writer,
} from "../work/authors/writer.ts";
import { planPath } from "../work/journal/places.ts";
import { discardLocked, journalPath, recordLocked } from "../work/journal/store.ts";
import { isBlank, openWorkLocked, syncLocked } from "../work/journal/sync.ts";
import { beginPointLocked, type Request } from "../work/restore/track.ts";
import type { Blocker } from "../work/status/blockers.ts";
import { blockersOf } from "../work/status/blockers.ts";
import type { WorkState } from "../work/status/work-state.ts";
import { type Arrival, backdate } from "./arrival.ts";

/** What a call under way can do. */
export interface Reach {
  commits: boolean;
  began: number;
  /** The files that it can change, when those are known. */
  only?: readonly string[] | undefined;
  /** What the user has let it discard. */
  discards?: readonly string[] | undefined;
}

export interface TrackerOptions {
  /** The name under which it holds the worktree. */
  agent?: string;
  /** For an agent whose run may end unannounced: between its calls, it does not count as running. */
  byCall?: boolean;
  /** False for an agent whose edits no hook announces. */
  announces?: boolean;
}

/** File times come from a coarse clock. */
const CLOCK_SLACK_MS = 50;

export class ChangeTracker {
  readonly project: Project;
  /** The size of the small changes that this request has finished. */
  spent: Size = NO_SIZE;
  /** What `strict` and the restore point know of this request. It outlasts a finish, which the work does not. */
  request: Request & { strict: boolean; trivial: boolean; explored: boolean } = {
    strict: false,
    trivial: false,
    explored: false,
  };
  /** Set for an agent that edits without telling Belay first. New work then counts from here. */
  arrival: Arrival | undefined;
  readonly #agent: string;
  readonly #byCall: boolean;
  readonly announces: boolean;
  readonly #calls = new Map<string, Reach>();
  #seen: { state: WorkState; stamp: string; at: number } | undefined;
  /** The work that this run is on. */
  #work: string | undefined;
  #heart: NodeJS.Timeout | undefined;
  #writing = false;
  #lent = false;
  #told = new Set<string>();

  constructor(project: Project, { agent = randomUUID(), byCall = false, announces = true }: TrackerOptions = {}) {
    this.project = project;
    this.#agent = agent;
    this.#byCall = byCall;
    this.announces = announces;
  }

  /** Whether this run has made a call that could change a file. */
  get writing(): boolean {
    return this.#writing;
  }

  rival(): Writer | undefined {
    return rivalWriter(this.project, this.#agent);
  }

  async refresh(): Promise<WorkState> {
    const at = Date.now();
    const holding = this.#writing && !this.#lent && readWriter(this.project)?.agent === this.#agent;
    // Between its calls such an agent is marked as idle, and what the user does then must be seen as theirs.
    const wakes = holding && this.#byCall && this.#calls.size === 0;
    if (wakes) this.#mark(true);
    const state = await syncAndLoadAgentsChange(this.project, holding && this.#tellsApart()).finally(
      () => wakes && this.#mark(),
    );
    this.#seen = { state, stamp: this.#stamp(state), at };
    return state;
  }

  /** Whether a change outside its calls is someone else's. In a run's worktree there is nobody else. */
  #tellsApart(): boolean {
    return this.announces && !this.arrival && !isSliceWorktree(this.project);
  }

  /** Whether the user may have changed what a call of this reach could change, since the last look. */
  #mayBeBehind(only: Reach["only"]): boolean {
    if (!this.#tellsApart() || [...this.#calls.values()].some((call) => !call.only)) return false;
    const since = (this.#seen?.at ?? 0) - CLOCK_SLACK_MS;
    return only?.some((path) => Number(statOf(join(this.project.root, path))?.ctimeMs ?? 0) >= since) ?? true;
  }

  /** The last state, unless HEAD, the plan, the settings or a journal has changed since. */
  async current(): Promise<WorkState> {
    return this.#seen && this.#seen.stamp === this.#stamp(this.#seen.state) ? this.#seen.state : this.refresh();
  }

  #stamp({ work }: WorkState): string {
    const { project } = this;
    const files = [
      join(project.gitDir, "HEAD"),
      join(project.gitDir, "logs", "HEAD"),
      trustPath(project),
      join(project.root, SETTINGS_PATH),
    ];
    if (work) files.push(journalPath(project, work.id), join(project.root, planPath(work.id)));
    return files.map((file) => statSync(file, { throwIfNoEntry: false, bigint: true })?.ctimeNs).join();
  }

  /**
   * Takes the writer's lock and makes sure of a baseline, unless another agent holds the lock. The user's edits to what
   * the coming call could change, which is `only` or else anything, are taken in first.
   */
  async enter({
    takeOver = false,
    only,
  }: {
    takeOver?: boolean;
    only?: Reach["only"];
  } = {}): Promise<WorkState | { rival: Writer }> {
    if (this.#lent) return { rival: readWriter(this.project) ?? { pid: process.pid, agent: "worker", phase: "run" } };
    const holding = this.#writing && readWriter(this.project)?.agent === this.#agent;
    const known = holding ? await (this.#mayBeBehind(only) ? this.refresh() : this.current()) : undefined;
    if (known?.work) return known;
    const rival = await withLock(this.project.local, async () => {
      const other = this.rival();
      if (other && !takeOver) return other;
      const position = await syncLocked(this.project);
      const { away, content } = position;
      // A new request on another branch is new work. Within a run, or on no branch, the work stays parked.
      const parked = away && (away.id === this.#work || content.snapshot.branch === null);
      const { project, arrival, spent } = this;
      const work = parked
        ? away
        : await openWorkLocked(project, position, spent, arrival && ((opened) => backdate(project, opened, arrival)));
      if (this.request.trivial && !work.trivial)
        recordLocked(this.project, work, { type: "requested", trivial: true, fresh: false });
      // A worker carries on the request of the agent that started it.
      if (!this.#writing && this.announces && !workerSlice())
        await beginPointLocked(project, content.snapshot, work, this.request);
      this.#work = work.id;
      this.#writing = true;
      this.#mark();
      return undefined;
    });
    return rival ? { rival } : this.refresh();
  }

  /** Lets a worker be the writer while a job runs. */
  async lend<T>(job: () => Promise<T>): Promise<T> {
    if (this.#lent) throw new Fault("A worker is running already. Wait for it.");
    this.#lent = true;
    clearInterval(this.#heart);
    clearWriter(this.project);
    try {
      return await job();
    } finally {
      this.#lent = false;
      await this.enter();
    }
  }

  #mark(running = this.#writing && (!this.#byCall || !!this.arrival)): void {
    if (this.#lent) return;
    const calls = [...this.#calls.values()];
    const phase = calls.some(({ commits }) => commits) ? "call" : running || calls.length > 0 ? "run" : "idle";
    const known = this.#tellsApart() && calls.every(({ only }) => only);
    const only = known ? calls.flatMap((call) => call.only ?? []) : undefined;
    const discards = calls.flatMap((call) => call.discards ?? []);
    const since = this.#tellsApart() ? calls.find((call) => call.only?.length !== 0)?.began : undefined;
    setWriter(this.project, { agent: this.#agent, phase, work: this.#work, only, since, discards });
    clearInterval(this.#heart);
    if (calls.length > 0) this.#heart = setInterval(() => beat(this.project), HEARTBEAT_MS).unref();
  }

  /** Until the call ends, what it can reach counts as the agent's. */
  beginCall(id: string, commits: boolean, bounds: Pick<Reach, "only" | "discards"> = {}): void {
    const reach = { commits, began: Date.now(), ...bounds };
    this.#work = this.#seen?.state.work?.id ?? this.#work;
    // One patch is a call for each of its files.
    const earlier = this.#calls.get(id)?.only;
    this.#calls.set(id, earlier && reach.only ? { ...reach, only: [...earlier, ...reach.only] } : reach);
    this.#mark();
  }

  isWatching(id: string): boolean {
    return this.#calls.has(id);
  }

  endCall(id: string): void {
    if (this.#calls.delete(id) && readWriter(this.project)?.agent === this.#agent) this.#mark();
  }

  /**
   * What the call brought about that the model should know now, each thing said once. `finishing` is for a finish that
   * ran in another process.
   */
  async observe({ finishing = false } = {}): Promise<string | undefined> {
    const before = this.#seen?.state;
    const state = await this.refresh();
    if (finishing && before?.work && !before.slice && !state.work) this.spent = before.size;
    const notes: string[] = [];
    const uncommitted = new Set(state.uncommitted);
    const committed = state.changes.filter(
      ({ path }) =>
        !uncommitted.has(path) &&
        !state.work?.usersChanges.includes(path) &&
        !state.content.snapshot.opaque.includes(path),
    );
    if (before && before.content.snapshot.head !== state.content.snapshot.head && committed.length > 0) {
      notes.push("That command made a commit. Its changes stay unproven until the checks pass: call belay_finish.");
    }
    const told = this.#told;
    const news = this.markAsTold().filter((blocker) => !told.has(keyOf(blocker)));
    notes.push(...news.map(({ reason, model }) => `${reason}\n${model}`));
    return notes.length > 0 ? `Belay: ${notes.join("\n")}` : undefined;
  }

  /** The blockers that the model is to hear of at once, as they stood at the last look. */
  markAsTold(): Blocker[] {
    const announced = this.#seen ? blockersOf(this.#seen.state).filter(({ rule }) => rule.announced) : [];
    this.#told = new Set(announced.map(keyOf));
    return announced;
  }

  /** Ends the run. The lock is kept only while there is unfinished work, and never past `leaving`. */
  async rest({ leaving = false } = {}): Promise<void> {
    const { project } = this;
    try {
      if (readWriter(project)?.agent !== this.#agent) return;
      await withLock(project.local, async () => {
        const { work } = await syncLocked(project);
        const blank = work && !work.found && (await isBlank(project, work));
        if (blank) discardLocked(project, work);
        if (leaving || !work || blank) clearWriter(project);
        else setWriter(project, { agent: this.#agent, phase: "idle" });
      });
    } finally {
      clearInterval(this.#heart);
      this.#calls.clear();
      this.#writing = false;
      this.#work = undefined;
      this.#seen = undefined;
      this.#told.clear();
      this.spent = NO_SIZE;
    }
  }
}

/** The size in that reason changes with every edit. */
function keyOf({ code, reason }: Blocker): string {
  return code === "needs-plan" ? code : reason;
}
