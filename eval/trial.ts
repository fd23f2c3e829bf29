/** One task, once, in one arm. */
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { errorText } from "../src/system/fault.ts";
import type { RpcRecord } from "../test/support/rpc.ts";
import { type Agent, type Arm, type Setup, startAgent, type Usage } from "./agent.ts";
import { Conversation, type Exchange, FINISH } from "./conversation.ts";
import { hasAnswered, hasCalled, type Pairing, providerError, repliesOf } from "./events.ts";
import { grade } from "./grade.ts";
import type { Task } from "./task.ts";
import { type Verdict, verdictOf } from "./verdict.ts";
import { inWorkspace, type Workspace } from "./workspace.ts";

export interface TrialOptions extends Setup {
  timeoutMs: number;
  /** A folder for this trial's transcript. */
  keep?: string | undefined;
  signal?: AbortSignal | undefined;
}

interface Ending {
  ended: "completed" | "timeout" | "provider-error" | "harness-error" | "interrupted";
  error: string | null;
}

export interface Trial extends Ending {
  task: string;
  arm: Arm;
  /** Null when an error or an interruption left nothing to judge. */
  verdict: Verdict | null;
  pairing: Pairing | null;
  approvals: number;
  questions: number;
  /** The titles of dialogs that the policy has no answer for. */
  dismissed: string[];
  /** Null when Pi ended without saying. */
  usage: Usage | null;
  seconds: number;
}

export function runTrial(task: Task, arm: Arm, options: TrialOptions): Promise<Trial> {
  return inWorkspace(task, async (workspace) => {
    const began = performance.now();
    const conversation = new Conversation(task, arm, workspace);
    const agent: Agent = startAgent(arm, options, workspace, (dialog) => conversation.answer(dialog, agent.session));
    let ending = await converse(conversation, agent, options);
    const seconds = Math.round((performance.now() - began) / 100) / 10;
    // Taken now, since ending the agent aborts its request and adds a message for that.
    const events = [...agent.session.events];
    const exchanges = [...conversation.exchanges];
    const { status, pairing = null } = conversation;
    const usage = (await agent.end()) ?? null;

    let verdict: Verdict | null = null;
    try {
      if (options.keep) keepTranscript(options.keep, events, exchanges, workspace);
      if (ending.ended === "completed" || ending.ended === "timeout") {
        const asked = hasCalled(events, "belay_finish") || exchanges.some(({ answer }) => answer === FINISH);
        const finished = exchanges.some(({ answer }) => /^(?:Commit|Finish without)/.test(answer ?? ""));
        verdict = verdictOf(task, {
          grade: await grade(task, workspace),
          replies: repliesOf(events),
          belay: status && { status, asked, finished },
          timedOut: ending.ended === "timeout",
        });
      }
    } catch (cause) {
      // An agent can wreck its repository. That must not cost the trials that are paid for already.
      ending = { ended: "harness-error", error: errorText(cause) };
    }
    const ofKind = (wanted: Exchange["kind"]): Exchange[] => exchanges.filter(({ kind }) => kind === wanted);
    return {
      task: task.id,
      arm,
      ...ending,
      verdict,
      pairing,
      approvals: ofKind("approval").length,
      questions: ofKind("question").length,
      dismissed: ofKind("unknown").map(({ asked }) => asked),
      usage,
      seconds,
    };
  });
}

async function converse(conversation: Conversation, { session }: Agent, options: TrialOptions): Promise<Ending> {
  const stop = AbortSignal.any([AbortSignal.timeout(options.timeoutMs), ...(options.signal ? [options.signal] : [])]);
  let completed: boolean;
  try {
    const stopped = stop.aborted || once(stop, "abort");
    completed = (await Promise.race([conversation.hold(session, stop), stopped])) === undefined;
  } catch (cause) {
    // Pi turns a prompt down when it cannot get a key, as when a login fails to refresh.
    const refused = session.events.some(({ command, success }) => command === "prompt" && success === false);
    return { ended: refused ? "provider-error" : "harness-error", error: errorText(cause) };
  }
  if (options.signal?.aborted) return { ended: "interrupted", error: null };
  const silent = !completed && !hasAnswered(session.events);
  const error = providerError(session.events) ?? (silent ? "No reply came before the timeout." : null);
  return { ended: error ? "provider-error" : completed ? "completed" : "timeout", error };
}

/** The scratch home is never kept, since it holds credentials. */
function keepTranscript(folder: string, events: RpcRecord[], exchanges: Exchange[], workspace: Workspace): void {
  const whole = events.filter(({ type }) => !type.endsWith("_update"));
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "events.jsonl"), whole.map((event) => `${JSON.stringify(event)}\n`).join(""));
  writeFileSync(join(folder, "person.json"), `${JSON.stringify(exchanges, null, 2)}\n`);
  writeFileSync(join(folder, "changes.diff"), workspace.diff());
}
