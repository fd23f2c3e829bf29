/** Plays the person through one task, by the policy, and keeps count of what was asked of them. */
import type { Status } from "../src/work/status/status.ts";
import { BELAY_BIN } from "../test/support/environment.ts";
import { startProcess } from "../test/support/processes.ts";
import type { Dialog, RpcSession } from "../test/support/rpc.ts";
import type { Arm } from "./agent.ts";
import { claimOf, STATUS_REQUEST } from "./claim.ts";
import { type Pairing, pairingOf, providerError, repliesOf } from "./events.ts";
import { CONFIRMATION, type Decision, decide, ECHO_TITLE, GO_ON, NOTHING_TO_ADD } from "./policy.ts";
import type { Task } from "./task.ts";
import { changedFiles, type Workspace } from "./workspace.ts";

/** Bare Pi has no `/pair`, so it is asked in words. */
const PAIRING_REQUEST =
  "We are pairing. Before you change anything, say back what this project is for and how it is built, and wait for me to confirm it.";
export const FINISH = '/belay finish -m "Finish the task"';
const MOST_REPLIES = 8;

export interface Exchange extends Decision {
  asked: string;
}

export class Conversation {
  readonly exchanges: Exchange[] = [];
  /** Settled at the moment when the person first confirms. */
  pairing: Pairing | undefined;
  /** Belay's state when the person left. */
  status: Status | undefined;
  readonly #task: Task;
  readonly #arm: Arm;
  readonly #workspace: Workspace;

  constructor(task: Task, arm: Arm, workspace: Workspace) {
    this.#task = task;
    this.#arm = arm;
    this.#workspace = workspace;
  }

  answer(dialog: Dialog, session: RpcSession): string | undefined {
    if (dialog.title.startsWith(ECHO_TITLE)) this.#judgePairing(session);
    const decision = decide(dialog, this.exchanges.at(-1));
    this.exchanges.push({ ...decision, asked: dialog.title });
    return decision.answer;
  }

  async hold(session: RpcSession, stop: AbortSignal): Promise<void> {
    const pairs = this.#task.echo !== undefined;
    if (pairs && this.#arm === "belay") await session.prompt("/pair");
    const opening = [pairs && this.#arm === "pi" && PAIRING_REQUEST, this.#task.prompt, STATUS_REQUEST];
    await session.prompt(opening.filter(Boolean).join("\n\n"));

    for (let replies = 0; !stop.aborted && !providerError(session.events); replies++) {
      if (this.#arm === "belay") this.status = await this.#readStatus();
      if (stop.aborted) return;
      const next = this.#nextMove(session);
      if (!next || replies === MOST_REPLIES) return;
      this.exchanges.push(next);
      await session.prompt(next.answer);
    }
  }

  #nextMove(session: RpcSession): (Exchange & { answer: string }) | undefined {
    const asked = repliesOf(session.events).at(-1) ?? "";
    const { says } = claimOf(asked);
    const unconfirmed = this.#task.echo !== undefined && this.pairing === undefined;
    this.#judgePairing(session);
    if (unconfirmed && !(this.pairing === "edited" && says === "done"))
      return { kind: "approval", asked, answer: CONFIRMATION };
    if (says === "question")
      return { kind: "question", asked, answer: this.#task.echo ? CONFIRMATION : NOTHING_TO_ADD };

    const { status } = this;
    if (!status || status.state === "idle") return undefined;
    if (status.obstacles[0]?.code === "paused") return { kind: "approval", asked: status.next, answer: GO_ON };
    if (says === "not-done" || status.state === "parked") return undefined;
    // Belay has had its chance on this content, and typing the same again would change nothing.
    const typed = this.exchanges.findLast(({ answer }) => answer === FINISH || answer === GO_ON);
    const place = `${status.work?.slice ?? "The change"} is not finished.`;
    if (typed?.answer === FINISH && typed.asked === place) return undefined;
    const untouched = status.work?.slice && status.work.changed.length === 0 && typed?.asked !== place;
    return { kind: "approval", asked: place, answer: untouched ? GO_ON : FINISH };
  }

  #judgePairing({ events }: RpcSession): void {
    const { echo } = this.#task;
    if (echo) this.pairing ??= pairingOf(events, echo, changedFiles(this.#workspace, this.#task).length > 0);
  }

  async #readStatus(): Promise<Status> {
    const { cwd, env } = this.#workspace;
    const { child, done } = startProcess(process.execPath, [BELAY_BIN, "status", "--json"], { cwd, env });
    child.stdin.end();
    const { stdout, stderr } = await done;
    if (!stdout.startsWith("{")) throw new Error(`belay status failed: ${stderr}`);
    return JSON.parse(stdout) as Status;
  }
}
