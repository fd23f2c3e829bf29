/** One client's stay in a project: who holds the worktree around each of its calls. */
import { randomUUID } from "node:crypto";
import { changedPaths } from "../../proof/snapshot/trees.ts";
import { type Arrival, arrivalAt, arrive, beginPoint } from "../../session/arrival.ts";
import { claimTheirs, resumeWork } from "../../session/briefing/state.ts";
import { Watch } from "../../session/change-tracker.ts";
import { admitCall, type Call } from "../../session/guards/admit-call.ts";
import { type Guest, isOtherHalf, writerName } from "../../session/guests.ts";
import { errorText, unlessFault } from "../../system/fault.ts";
import type { Project } from "../../system/project.ts";
import { prompt } from "../../system/prompts.ts";
import { listOf } from "../../system/text/wording.ts";
import type { Actor } from "../../work/actor.ts";
import { confirmChecks } from "../../work/approval/confirm-checks.ts";
import { rivalWriter } from "../../work/authors/writer.ts";
import { mayHaveWork } from "../../work/journal/places.ts";
import { faultReport, type Report, reportOf } from "../../work/status/status.ts";
import { isMarkedTrivial } from "../../work/status/strict.ts";
import { awaitsTrust, look } from "../../work/status/work-state.ts";

/** Whatever is dirty now is the user's. A fault is left for the first call to report. */
export async function checkIn(project: Project, auto: boolean): Promise<Arrival | undefined> {
  const arrival = await unlessFault(async () => {
    if ((auto || mayHaveWork(project)) && !rivalWriter(project, "")) {
      const view = await look(project);
      if (view.on) await claimTheirs(view, false);
      if (view.on && auto && awaitsTrust(view) && view.problems.length === 0)
        await confirmChecks(view, { kind: "model", auto });
    }
    if (!rivalWriter(project, "")) await beginPoint(project, {});
    return arrive(project);
  });
  return arrival instanceof Error ? undefined : arrival;
}

export class Stay {
  readonly project: Project;
  readonly watch: Watch;
  /** The client also runs Belay's hooks. They see its edits and its user's messages, so the worktree is theirs to hold. */
  hooked = false;
  readonly #self: Guest;
  /** It has moved the open work on, and so keeps the worktree between its calls. One that only looks does not. */
  #holds = false;

  constructor(project: Project, host: string, arrival: Arrival | undefined) {
    this.project = project;
    this.#self = { via: "mcp", host };
    this.watch = new Watch(project, writerName(this.#self, randomUUID()), { announces: false });
    this.watch.arrival = arrival;
  }

  #defers(): boolean {
    const defers = isOtherHalf(this.#self, this.watch.rival());
    if (defers) this.watch.arrival = undefined;
    this.hooked ||= defers;
    return defers;
  }

  /**
   * With no hooks, only the model can say that its user has spoken. What has changed unseen until then is the user's, as
   * at a new request in Pi. Returns what the model must be told.
   */
  async hearRequest(actor: Actor, request: string): Promise<string[]> {
    const { project, watch } = this;
    if (this.#defers() || this.hooked || watch.rival()) return [];
    watch.request.trivial = isMarkedTrivial(request);
    const before = await look(project);
    const earlier = watch.arrival?.tree;
    const notes = await resumeWork(project, actor, watch.request.trivial, { said: request, announces: false });
    await beginPoint(project, { said: request });
    const view = await look(project);
    watch.arrival = arrivalAt(project, view.content);
    const changed = before.work
      ? before.changes.map(({ path }) => path).filter((path) => !view.changes.some((change) => change.path === path))
      : await changedPaths(project, earlier ?? view.content.tree, view.content.tree);
    const theirs = changed.filter((path) => view.content.snapshot.dirty.has(path));
    return theirs.length > 0 ? [...notes, prompt("hosts/guests/theirs", { paths: listOf(theirs) })] : notes;
  }

  /** Takes in the edits made since the last call. Returns the reason for refusing this one, if any. */
  async begin(actor: Actor, call: Call): Promise<string | undefined> {
    if (this.#defers()) return undefined;
    // The use case meets the same fault and reports it, and asking or noting must work whatever is broken.
    return admitCall(this.watch, actor, call).catch(() => undefined);
  }

  async end(call: Call): Promise<Report> {
    const { watch, project } = this;
    watch.endCall(call.id);
    try {
      const view = await look(project);
      const rival = watch.rival();
      this.#holds = !!view.work && !rival && (this.#holds || call.kind === "workflow");
      await watch.rest({ leaving: this.hooked || !this.#holds });
      if (!this.hooked && (!view.work || !watch.arrival || rival)) watch.arrival = arrivalAt(project, view.content);
      return reportOf(view, { guest: true });
    } catch (fault) {
      return faultReport(errorText(fault));
    }
  }
}
