/** Answers the hook before a tool call: refuse it, put it to the person, or say nothing. */

import type { ChangeTracker } from "../../session/change-tracker.ts";
import { admitCall, refuseRead, straysFromSlice } from "../../session/guards/admit-call.ts";
import { holdCall, MEMORY_HELD } from "../../session/guards/pairing.ts";
import { isSourcePath } from "../../session/guards/source-reads.ts";
import { type Guest, isOtherHalf } from "../../session/guests.ts";
import { TOOLS } from "../../session/tools/specs.ts";
import { prompt } from "../../system/prompts.ts";
import type { Actor } from "../../work/actor.ts";
import { isOwnTool, type ToolUse } from "./calls.ts";
import { withConversation } from "./conversation.ts";
import { type HookEvent, type HookHost, isAttended } from "./events.ts";
import { deferringDialog, type Reply } from "./reply.ts";

export const PAIRING_AGENT = "belay-pair";
const MODEL: Actor = { kind: "model", guest: true };

export class Judge {
  readonly #tracker: ChangeTracker;
  readonly #host: HookHost;
  readonly #self: Guest;
  /** The files outside the slice that this request has been refused once. */
  readonly #warned = new Set<string>();

  constructor(tracker: ChangeTracker, host: HookHost, self: Guest) {
    this.#tracker = tracker;
    this.#host = host;
    this.#self = self;
  }

  newRequest(): void {
    this.#warned.clear();
  }

  async judge(event: HookEvent, { calls, reads }: ToolUse): Promise<Reply> {
    const tracker = this.#tracker;
    const { project } = tracker;
    if (reads) return { deny: await refuseRead(tracker, () => isSourcePath(project, reads)) };
    // A subagent is held by what the user has confirmed to the main agent.
    const pairingState = await withConversation(
      project,
      { session_id: event.session_id },
      async (conversation) => conversation,
    );
    if (calls.length > 0 && isOtherHalf(this.#self, tracker.rival())) await tracker.enter({ takeOver: true });
    const strays: string[] = [];
    const questions: string[] = [];
    const dialog = this.#canAsk(event) ? deferringDialog(questions) : undefined;
    // The server asks where the settings say to pair, and knows nothing of the pairing agent.
    if (pairingState.pairing && event.agent_type === PAIRING_AGENT && isOwnTool(event, TOOLS.note.name)) {
      if (!dialog) return { deny: MEMORY_HELD };
      questions.push("Write this note?");
    }
    for (const call of calls) {
      const held = await holdCall(project, { ...pairingState, discussing: false }, call, dialog);
      const deny =
        held.reason ?? (await admitCall(tracker, call.kind === "shell" ? { ...MODEL, dialog } : MODEL, call));
      if (deny) return { deny };
      const stray = call.kind === "write" && (await straysFromSlice(tracker, call));
      if (stray) strays.push(stray);
    }
    const { ask, deny } = strays.length > 0 ? await this.#outside(event, strays) : ({} as Reply);
    const asked = [...questions, ask].filter(Boolean).join(" ");
    return { deny, ask: asked ? `Belay: ${asked}` : undefined };
  }

  #canAsk({ permission_mode }: HookEvent): boolean {
    return this.#host === "claude" && isAttended(this.#host, process.env) !== false && permission_mode !== "dontAsk";
  }

  /** OpenCode cannot be made to ask, so there the model is refused once. With nobody to ask, the write is drift. */
  async #outside(event: HookEvent, paths: readonly string[]): Promise<Reply> {
    const where = `outside slice ${(await this.#tracker.current()).slice?.id}`;
    if (this.#canAsk(event)) return { ask: `${paths.join(", ")} is ${where}. If you allow it, it counts as drift.` };
    if (this.#host === "claude") return {};
    const fresh = paths.filter((path) => !this.#warned.has(path));
    for (const path of fresh) this.#warned.add(path);
    return fresh.length > 0 ? { deny: prompt("hosts/guests/outside", { paths: fresh.join(", "), where }) } : {};
  }
}
