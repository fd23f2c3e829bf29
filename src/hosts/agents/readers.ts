/** Readers that run in Claude Code, Codex or Cursor's CLI, with Belay's own tools in place of theirs. */
import type { Models } from "../../roles/models.ts";
import { type Agent, modelReaders, type Readers, type Spending } from "../../roles/readers.ts";
import { Fault } from "../../system/fault.ts";
import type { Project } from "../../system/project.ts";
import { readSettings } from "../../system/settings/settings.ts";
import { runAgent } from "./agent-process.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { AgentConversation } from "./conversation.ts";
import { cursor } from "./cursor.ts";
import type { Driver } from "./driver.ts";
import { complaintOf } from "./ending.ts";

const DRIVERS = { claude, codex, cursor };
/** None of them says beforehand what its model's window is. */
const WINDOW = 128_000;
const PROBE_MS = 60_000;

/** Throws when the agent's program cannot be run. */
export async function agentReaders(
  project: Project,
  { agent, model }: { agent: Exclude<Agent, "pi">; model: string | undefined },
  signal: AbortSignal | undefined,
): Promise<Readers> {
  const driver = DRIVERS[agent];
  // The models that the settings name are Pi's.
  const settings = { ...readSettings(project).readers, model: undefined, fallback: [] };
  const probed = await probe(driver, signal);
  const spent = { tokens: 0, dollars: 0 };
  const bill = ({ tokens, dollars }: Spending): void => {
    spent.tokens += tokens;
    spent.dollars += dollars;
  };
  const name = model ? `${agent}/${model}` : agent;
  const models: Models = {
    main: { model: name, thinking: "off" },
    find: () => ({ model: name, window: WINDOW }),
    converse: (_name, instructions, tools) =>
      new AgentConversation({ driver, model, probed, bill }, instructions, tools),
  };
  return modelReaders(project, models, settings, () => ({ ...spent }));
}

async function probe({ title, program, probe: args }: Driver, signal: AbortSignal | undefined): Promise<string> {
  const limit = AbortSignal.timeout(PROBE_MS);
  const exit = await runAgent(program, { args, stdin: "" }, signal ? AbortSignal.any([signal, limit]) : limit);
  if (signal?.aborted) throw new Fault("Cancelled.");
  if (exit.isMissing) throw new Fault(`\`${program}\` is not on PATH. Install ${title}, or choose another --agent.`);
  if (limit.aborted) throw new Fault(`${title} did not start in ${PROBE_MS / 1_000} s.`);
  if (exit.failure) throw new Fault(`${title} did not start: ${complaintOf(exit)}`);
  return exit.stdout;
}
