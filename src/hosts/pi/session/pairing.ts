/** Keeps pairing and discussion in Pi's session, so that they follow its branches and outlast a restart. */
import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import { chooseStyle } from "../../../preferences/style.ts";
import type { Call } from "../../../session/guards/admit-call.ts";
import { guidanceFor, holdCall, isAccount, isAffirmation, type Pairing } from "../../../session/guards/pairing.ts";
import { prompt } from "../../../system/prompts.ts";
import { dialogOf } from "../ui/dialog.ts";
import { PAIRING_ENTRY, textOf } from "./messages.ts";
import type { PiSession } from "./pi-session.ts";

type Kept = Omit<Pairing, "echo">;

const USUAL: Kept = { discussing: false, pairing: false, confirmed: false };

export class PiPairing {
  /** What this run could not do for want of a person's answer. */
  waits: string | undefined;
  /** `/checkpoint` is consent to the one note that it asks for. */
  checkpointWanted = false;
  readonly #session: PiSession;
  #kept: Kept | undefined;

  constructor(session: PiSession) {
    this.#session = session;
  }

  now(ctx: ExtensionContext): Kept {
    this.#kept ??= (ctx.sessionManager.getBranch().findLast(isKept)?.data as Kept | undefined) ?? USUAL;
    return this.#kept;
  }

  /** After compaction, or a move to another branch of the conversation. */
  forget(): void {
    this.#kept = undefined;
  }

  #change(ctx: ExtensionContext, change: Partial<Kept>): void {
    const before = this.now(ctx);
    const after = { ...before, ...change };
    if (JSON.stringify(after) === JSON.stringify(before)) return;
    this.#kept = after;
    this.#session.pi.appendEntry(PAIRING_ENTRY, after);
    this.#show(ctx);
  }

  #show(ctx: ExtensionContext): void {
    const { discussing, pairing } = this.now(ctx);
    this.#session.showMode(ctx, "pairing", discussing ? "discussing" : pairing ? "pairing" : "");
  }

  /** `reply` is the user's new message, if that is what starts the request. */
  begin(ctx: ExtensionContext, pairing: boolean, reply: string | undefined): void {
    this.waits = undefined;
    this.#change(ctx, { pairing });
    this.#show(ctx);
    if (pairing && reply && isAffirmation(reply) && this.#echo(ctx)) this.#change(ctx, { confirmed: true });
  }

  /** A conversation that has ever paired may still hold the guidance for it. */
  guidance(ctx: ExtensionContext): string {
    return guidanceFor(this.now(ctx)) || (this.now(ctx) === USUAL ? "" : prompt("session/briefing/drive"));
  }

  async hold(ctx: ExtensionContext, call: Call): Promise<string | undefined> {
    if (!this.now(ctx).discussing && !this.now(ctx).pairing) return undefined;
    const kept = this.now(ctx);
    const { pi, project } = this.#session;
    const held = await holdCall(project, { ...kept, echo: this.#echo(ctx) }, call, dialogOf(pi, ctx, ctx.signal));
    if (held.reason !== undefined) this.waits ??= held.waits;
    else if (held.change) this.#change(ctx, held.change);
    return held.reason;
  }

  /** The model may put its account to the user with `belay_ask`. */
  answered(ctx: ExtensionContext, question: string, answer: string): void {
    if (this.now(ctx).pairing && isAccount(question) && isAffirmation(answer)) this.#change(ctx, { confirmed: true });
  }

  noteNeedsConsent(ctx: ExtensionContext, type: string): boolean {
    const { pairing, discussing } = this.now(ctx);
    const wanted = this.checkpointWanted && type.toUpperCase() === "CHECKPOINT";
    if (wanted) this.checkpointWanted = false;
    return (pairing || discussing) && !wanted;
  }

  /** The model's last whole reply since pairing began. A remark beside a tool call is none. */
  #echo(ctx: ExtensionContext): string {
    const branch = ctx.sessionManager.getBranch();
    const off = branch.findLastIndex((entry) => isKept(entry) && !(entry.data as Kept).pairing);
    const began = branch.findIndex((entry, index) => index > off && isKept(entry));
    for (const entry of began < 0 ? [] : branch.slice(began).reverse()) {
      if (entry.type !== "message" || entry.message.role !== "assistant") continue;
      const { stopReason, content } = entry.message;
      const asked = content.flatMap((part) =>
        part.type === "toolCall" && part.name === "belay_ask" ? String(part.arguments.question) : [],
      );
      const said = stopReason === "stop" || asked.length > 0 ? [textOf(content), ...asked].join("\n").trim() : "";
      if (isAccount(said)) return said;
    }
    return "";
  }

  async pair(ctx: ExtensionContext, word: string): Promise<void> {
    const session = this.#session;
    if (!["", "on", "off"].includes(word)) return session.tell(ctx, "Use /pair, /pair on or /pair off.", "warning");
    const pairing = word ? word === "on" : (await session.tracker.refresh()).settings.style !== "pair";
    await chooseStyle(session.project, pairing ? "pair" : "drive");
    this.#change(ctx, { pairing, confirmed: false });
    session.tell(
      ctx,
      pairing
        ? "Pairing is on in this project. The agent first says back what the project is, and edits nothing until you confirm it."
        : "Pairing is off: the agent drives.",
    );
  }

  discuss(ctx: ExtensionContext, discussing: boolean): void {
    this.#change(ctx, { discussing });
  }
}

function isKept(entry: SessionEntry): entry is SessionEntry & { type: "custom" } {
  return entry.type === "custom" && entry.customType === PAIRING_ENTRY;
}
