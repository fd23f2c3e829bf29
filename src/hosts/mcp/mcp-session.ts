/** One client's session in a project: who holds the worktree around each of its calls. */
import { randomUUID } from "node:crypto";
import { changedPaths } from "../../proof/snapshot/trees.ts";
import { AgentSession } from "../../session/agent-session.ts";
import { type Arrival, arrivalAt, arrive, beginPoint } from "../../session/arrival.ts";
import { claimTheirs } from "../../session/briefing/state.ts";
import { admitCall, type Call } from "../../session/guards/admit-call.ts";
import { type Guest, isOtherHalf, writerName } from "../../session/guests.ts";
import { errorText, unlessFault } from "../../system/fault.ts";
import type { Project } from "../../system/project.ts";
import { prompt } from "../../system/prompts.ts";
import { listOf } from "../../system/text/wording.ts";
import type { Actor } from "../../work/actor.ts";
import { confirmByPolicy } from "../../work/approval/confirm-checks.ts";
import { rivalWriter } from "../../work/authors/writer.ts";
import { mayHaveWork } from "../../work/journal/places.ts";
import { faultReport, type Report } from "../../work/status/status.ts";
import { syncAndLoad } from "../../work/status/work-state.ts";

/** Whatever is dirty now is the user's. A fault is left for the first call to report. */
export async function checkIn(project: Project, auto: boolean): Promise<Arrival | undefined> {
  const arrival = await unlessFault(async () => {
    if ((auto || mayHaveWork(project)) && !rivalWriter(project, "")) {
      const state = await syncAndLoad(project);
      if (state.on) await claimTheirs(state, false);
      await confirmByPolicy(state, { kind: "model", auto });
    }
    if (!rivalWriter(project, "")) await beginPoint(project, {});
    return arrive(project);
  });
  return arrival instanceof Error ? undefined : arrival;
}

export class McpSession extends AgentSession {
  /** The client also runs Belay's hooks. They see its edits and its user's messages, so the worktree is theirs to hold. */
  hooked = false;
  readonly #self: Guest;
  /** It has moved the open work on, and so keeps the worktree between its calls. One that only looks does not. */
  #holds = false;

  constructor(project: Project, host: string, arrival: Arrival | undefined) {
    const self: Guest = { via: "mcp", host };
    super(project, { agent: writerName(self, randomUUID()), announces: false });
    this.#self = self;
    this.tracker.arrival = arrival;
  }

  #defers(): boolean {
    const defers = isOtherHalf(this.#self, this.tracker.rival());
    if (defers) this.tracker.arrival = undefined;
    this.hooked ||= defers;
    return defers;
  }

  /**
   * With no hooks, only the model can say that its user has spoken. What has changed unseen until then is the user's, as
   * at a new request in Pi. Returns what the model must be told.
   */
  async hearRequest(actor: Actor, request: string): Promise<string[]> {
    const { project, tracker } = this;
    if (this.#defers() || this.hooked || tracker.rival()) return [];
    const before = await syncAndLoad(project);
    const earlier = tracker.arrival?.tree;
    const notes = await this.beginRequest(actor, request);
    await beginPoint(project, { said: request });
    const state = await syncAndLoad(project);
    tracker.arrival = arrivalAt(project, state.content);
    const changed = before.work
      ? before.changes.map(({ path }) => path).filter((path) => !state.changes.some((change) => change.path === path))
      : await changedPaths(project, earlier ?? state.content.tree, state.content.tree);
    const theirs = changed.filter((path) => state.content.snapshot.dirty.has(path));
    return theirs.length > 0 ? [...notes, prompt("hosts/guests/theirs", { paths: listOf(theirs) })] : notes;
  }

  /** Takes in the edits made since the last call. Returns the reason for refusing this one, if any. */
  async begin(actor: Actor, call: Call): Promise<string | undefined> {
    if (this.#defers()) return undefined;
    // The use case meets the same fault and reports it, and asking or noting must work whatever is broken.
    return admitCall(this.tracker, actor, call).catch(() => undefined);
  }

  async end(call: Call): Promise<Report> {
    const { tracker, project } = this;
    tracker.endCall(call.id);
    try {
      const state = await syncAndLoad(project);
      const rival = tracker.rival();
      this.#holds = !!state.work && !rival && (this.#holds || call.kind === "workflow");
      await tracker.rest({ leaving: this.hooked || !this.#holds });
      if (!this.hooked && (!state.work || !tracker.arrival || rival))
        tracker.arrival = arrivalAt(project, state.content);
      return this.report(state);
    } catch (fault) {
      return faultReport(errorText(fault));
    }
  }
}
