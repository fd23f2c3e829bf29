/** A command's own model and thinking level, for one run. Pi's saved default is never written. */
import type { ThinkingLevel } from "@earendil-works/pi-agent-core";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { splitThinking } from "../../../roles/models.ts";
import { Fault } from "../../../system/fault.ts";
import { LOAN_ENTRY } from "./everyday-signs.ts";

interface Seat {
  provider: string;
  id: string;
  thinking: ThinkingLevel;
}

/** Kept in the conversation, so that one that was killed in mid-run gets its model back when it is resumed. */
interface Loan {
  version: 1;
  own: Seat;
  borrowed: Seat;
}

export interface Wish {
  model?: string;
  thinking?: string;
}

/** `setting` names where the wish came from. */
export async function borrowModel(pi: ExtensionAPI, ctx: ExtensionContext, wish: Wish, setting: string): Promise<void> {
  const { model: own, modelRegistry } = ctx;
  const named = wish.model === undefined ? undefined : splitThinking(wish.model.trim());
  const wanted = named?.model.toLowerCase();
  const available = modelRegistry.getAvailable();
  const model = named
    ? (available.find(({ provider, id }) => `${provider}/${id}`.toLowerCase() === wanted) ??
      available.find(({ id }) => id.toLowerCase() === wanted))
    : own;
  if (named && !model)
    throw new Fault(`${setting}.model is ${named.model}, which Pi does not know or has no credentials for.`);
  if (!own || !model || !modelRegistry.hasConfiguredAuth(model))
    throw new Fault("No model is available. Sign in with /login, or use `belay finish --message <text>`.");

  const level = pi.getThinkingLevel();
  const thinking = (named?.thinking ?? wish.thinking ?? level) as ThinkingLevel;
  const same = model.provider === own.provider && model.id === own.id;
  if (same && thinking === level) return;
  pi.appendEntry<Loan>(LOAN_ENTRY, {
    version: 1,
    own: { provider: own.provider, id: own.id, thinking: level },
    borrowed: { provider: model.provider, id: model.id, thinking },
  });
  if (!same) await pi.setModel(model);
  pi.setThinkingLevel(thinking);
}

/** Does nothing without an open loan. A model that the user has picked meanwhile stays. */
export async function returnModel(pi: ExtensionAPI, ctx: ExtensionContext): Promise<void> {
  const entry = ctx.sessionManager
    .getBranch()
    .findLast((one) => one.type === "custom" && one.customType === LOAN_ENTRY);
  const loan = entry?.type === "custom" ? (entry.data as Loan | undefined) : undefined;
  if (loan?.version !== 1) return;
  const holds = ({ provider, id }: Seat): boolean => ctx.model?.provider === provider && ctx.model.id === id;
  if (holds(loan.borrowed)) {
    const own = ctx.modelRegistry.find(loan.own.provider, loan.own.id);
    if (own && !holds(loan.own)) await pi.setModel(own);
    pi.setThinkingLevel(loan.own.thinking);
  }
  pi.appendEntry(LOAN_ENTRY);
}
