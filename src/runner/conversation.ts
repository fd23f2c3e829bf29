/** One conversation with a slice's agent: metered, ended at a limit, and taken up again after a provider's errors. */
import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Fault } from "../system/fault.ts";
import { prompt } from "../system/prompts.ts";
import { shorten } from "../system/text/wording.ts";
import type { AgentTask, Breakdown, Builder, Run } from "./context.ts";
import { runFolder, type Spend, spendOf } from "./ledger.ts";
import { msLeft, planLimit, sliceLimit, timeText } from "./limits.ts";

const WAITS = 5;
/** The most time that a kill can leave uncounted. */
const TICK_MS = 10_000;

type Order = Pick<AgentTask, "worktree" | "model" | "prompt">;

export function limitsOf({ ledger, settings }: Run, slice: string): { plan?: string; slice?: string; ms: number } {
  const spends: [Spend, Spend] = [spendOf(ledger.all()), spendOf(ledger.since(slice, "resumed"))];
  return {
    plan: planLimit(spends[0], settings.run),
    slice: sliceLimit(spends[1], settings.run),
    ms: msLeft(...spends, settings.run),
  };
}

/** Returns false if it was cut short, by a limit or an interruption. */
export async function converse(run: Run, builder: Builder, slice: string, order: Order): Promise<boolean> {
  const name = `${encodeURIComponent(slice)}-${new Date().toISOString().replace(/\D/g, "")}.jsonl`;
  const session = join(runFolder(run.project, run.work), "sessions", name);
  mkdirSync(dirname(session), { recursive: true });
  for (let waits = 0, text = order.prompt; ; waits++, text = prompt("runner/again")) {
    const before = spendOf(run.ledger.of(slice)).tokens;
    const { breakdown, cut } = await metered(run, builder, slice, { ...order, prompt: text, session });
    if (cut || !breakdown) return !cut;
    const reason = shorten(breakdown.reason.replace(/\s+/g, " ").trim(), 300);
    // An outage that ended is no part of the next one.
    if (spendOf(run.ledger.of(slice)).tokens > before) waits = 0;
    if (!breakdown.transient || waits >= WAITS)
      throw new Fault(`The agent of slice ${slice} could not work: ${reason}`);
    const ms = run.settings.run.backoffSeconds * 1_000 * 2 ** waits;
    run.say(slice, `will try again in ${timeText(ms)}: ${reason}`);
    run.doing(slice, "waiting for the provider");
    await sleep(ms, undefined, { signal: run.signal }).catch(() => {});
  }
}

async function metered(
  run: Run,
  builder: Builder,
  slice: string,
  order: Order & Pick<AgentTask, "session">,
): Promise<{ breakdown: Breakdown | undefined; cut: boolean }> {
  const { ledger } = run;
  const limit = new AbortController();
  let counted = performance.now();
  let timer: NodeJS.Timeout | undefined;
  const count = (): void => {
    const now = performance.now();
    ledger.add(slice, { type: "worked", ms: Math.ceil(now - counted) });
    counted = now;
  };
  const watch = (): void => {
    const { ms } = limitsOf(run, slice);
    if (ms <= 0) limit.abort();
    else timer = setTimeout(tick, Math.min(ms, TICK_MS));
  };
  const tick = (): void => {
    count();
    watch();
  };
  const signal = AbortSignal.any([run.signal, limit.signal]);
  watch();
  try {
    const breakdown = await builder.work({
      ...order,
      signal,
      doing: (activity) => run.doing(slice, activity),
      used: (model, usage) => ledger.add(slice, { type: "used", model, ...usage }),
      mayGoOn() {
        count();
        const reached = limitsOf(run, slice);
        if (reached.plan || reached.slice) limit.abort();
        return !signal.aborted;
      },
    });
    return { breakdown, cut: signal.aborted };
  } finally {
    clearTimeout(timer);
    count();
  }
}
