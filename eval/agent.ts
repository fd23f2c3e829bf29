/** Starts and ends Pi, bare or with Belay, in a workspace. */
import { setTimeout as delay } from "node:timers/promises";
import { errorText, Fault } from "../src/system/fault.ts";
import { BELAY_BIN, PI_BIN } from "../test/support/environment.ts";
import { killGroup, startProcess } from "../test/support/processes.ts";
import { type Answer, RpcSession } from "../test/support/rpc.ts";
import { Script } from "../test/support/scripted-model.ts";
import { carryCredentials } from "./credentials.ts";
import { inWorkspace, type Workspace } from "./workspace.ts";

export const ARMS = ["pi", "belay"] as const;
export type Arm = (typeof ARMS)[number];

export interface Setup {
  model: string;
  /** The user's environment, from which the credentials are taken. */
  user: Record<string, string | undefined>;
}

export interface Usage {
  tokens: { input: number; output: number; cacheRead: number; cacheWrite: number; total: number };
  cost: number;
}

export interface Agent {
  session: RpcSession;
  /** Stops whatever it is doing. Returns what it spent, unless it no longer answers. */
  end(): Promise<Usage | undefined>;
}

const GRACE_MS = 10_000;
const START_LIMIT_MS = 120_000;

export function startAgent(arm: Arm, { model, user }: Setup, workspace: Workspace, answer?: Answer): Agent {
  // The scratch variables come last, so that a `$HOME` in models.json does not bring the real home in.
  const env = { ...carryCredentials(user, workspace.agentDir), ...workspace.env };
  const args = [arm === "pi" ? PI_BIN : BELAY_BIN, "--model", model, "--mode", "rpc"];
  const running = startProcess(process.execPath, args, { cwd: workspace.cwd, env });
  const session = new RpcSession(running, new Script("unused", []), answer);
  return {
    session,
    async end() {
      const spent = async (): Promise<Usage> => {
        await session.send({ type: "abort" });
        const { tokens, cost } = (await session.send({ type: "get_session_stats" })).data as Usage;
        return { tokens, cost };
      };
      const usage = await within(GRACE_MS, spent()).catch(() => undefined);
      // Pi is let go before it is killed: it ends its shells, and may be saving a refreshed login.
      await within(GRACE_MS, session.close()).finally(() => killGroup(running.child));
      return usage;
    },
  };
}

/** Refuses a model that Pi does not know or has no credentials for, before anything is spent. Returns its full name. */
export function resolveModel(setup: Setup): Promise<string> {
  return inWorkspace({ files: {} }, async (workspace) => {
    const { session, end } = startAgent("pi", setup, workspace);
    type Model = { provider: string; id: string };
    const ask = async (): Promise<string | undefined> => {
      const { model } = (await session.send({ type: "get_state" })).data as { model?: Model };
      const { models } = (await session.send({ type: "get_available_models" })).data as { models: Model[] };
      const found = models.find(({ provider, id }) => provider === model?.provider && id === model.id);
      return found && `${found.provider}/${found.id}`;
    };
    const advice = "Sign in or set the provider's key. `npm start -- --list-models` shows the models that you can use.";
    const name = await within(START_LIMIT_MS, ask())
      .catch((cause) => {
        throw new Fault(`Pi did not start with "${setup.model}". ${errorText(cause).trim()}\n${advice}`, { cause });
      })
      .finally(end);
    if (!name) throw new Fault(`Pi does not know "${setup.model}", or has no credentials for it.\n${advice}`);
    return name;
  });
}

function within<T>(ms: number, job: Promise<T>): Promise<T | undefined> {
  return Promise.race([job, delay(ms, undefined, { ref: false })]);
}
