/** How a command has the project read, outside any conversation: module notes, reviews and audits. */
import { Fault } from "../system/fault.ts";
import type { Project } from "../system/project.ts";
import type { AgentSettings } from "../system/settings/roles.ts";
import { choicesOf, type Models } from "./models.ts";
import type { Submission } from "./reader.ts";
import type { Sight } from "./reader-tools.ts";
import type { Watcher } from "./relay.ts";
import { Team } from "./team.ts";

/** Whose command line the readers run in. */
export const AGENTS = ["claude", "codex", "cursor", "pi"] as const;

export type Agent = (typeof AGENTS)[number];

export interface ReadingTask<T> extends Sight {
  /** Labels its cost. */
  name: string;
  instructions: string;
  task: string;
  submission: Submission<T>;
  /** Scales its limits on turns, time and cost. */
  effort?: number;
}

export type ReadingResult<T> =
  { ended: "completed"; value: T; model: string } | { ended: "failed"; reason: string } | { ended: "cancelled" };

export interface Spending {
  tokens: number;
  dollars: number;
}

/** No price is shown where none is known. */
export function describeSpending({ tokens, dollars }: Spending): string {
  return `${tokens} tokens${dollars > 0 ? `, $${dollars.toFixed(2)}` : ""}`;
}

export interface Readers {
  /** The smallest context window, in tokens, among the models that may be tried. */
  window: number;
  /** A few tasks run at once, and the rest wait. It never throws for what a model or a provider does. */
  read<T>(reading: ReadingTask<T>, watcher: Watcher): Promise<ReadingResult<T>>;
  spent(): Spending;
  close(): Promise<void>;
}

/** Throws when none of the chosen models can be used, so that nothing is begun in vain. */
export function modelReaders(
  project: Project,
  models: Models,
  settings: AgentSettings,
  spent: () => Spending,
): Readers {
  const found = choicesOf(settings, models.main).map(({ model }) => ({ asked: model, ...models.find(model) }));
  const windows = found.flatMap((one) => ("window" in one ? one.window : []));
  if (windows.length === 0) {
    const problems = found.flatMap((one) => ("problem" in one ? `${one.asked} ${one.problem}.` : []));
    throw new Fault(
      `${problems.join(" ") || "No model is available."} Start \`belay\` and sign in with /login, or name a model with --model.`,
    );
  }
  const team = new Team(project);
  return {
    window: Math.min(...windows),
    async read(reading, watcher) {
      const { effort = 1 } = reading;
      const limits = {
        ...settings,
        maxTurns: Math.ceil(settings.maxTurns * effort),
        timeoutSeconds: settings.timeoutSeconds * effort,
        maxDollars: settings.maxDollars * effort,
      };
      const outcome = await team.read(models, limits, reading, watcher);
      return outcome.ended === "asked" ? { ended: "failed", reason: "It asked a question." } : outcome;
    },
    spent,
    close: () => team.close(),
  };
}
