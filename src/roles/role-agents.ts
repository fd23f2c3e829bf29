/** How the workflow reaches other agents. A host that has models supplies it. */
import type { Role, RoleSettings } from "../system/settings/roles.ts";
import type { Finding } from "./findings.ts";

export interface Assignment {
  role: Role;
  settings: RoleSettings;
  /** The main agent's words, and what Belay adds: the plan, the diff, the rules. */
  task: string;
  /** Whether it may put a question to the main agent. */
  mayAsk: boolean;
  /** Texts that a finding may cite though they are not in the working tree, such as a deleted file or a draft plan. */
  documents?: ReadonlyMap<string, string>;
  /** For a worker, the id of its slice. */
  slice?: string;
  /** For a worker, whether the user has declared a scope. Its task names the paths. */
  scoped?: boolean;
  signal?: AbortSignal | undefined;
  progress?: ((line: string) => void) | undefined;
}

export type Run =
  /** `report` is its own account, bounded, without the findings. Findings' citations have been checked; `dropped` says which did not hold. */
  | { ended: "completed"; model: string; report: string; findings: Finding[]; dropped: string[] }
  /** It waits, with its conversation and what is left of its limits, for `answer`. */
  | { ended: "asked"; id: string; question: string }
  /** Every model failed, or a limit was reached. The reason says what each did. */
  | { ended: "failed"; reason: string }
  | { ended: "cancelled" };

export interface RoleAgents {
  /** Never throws for what a model or a provider does. */
  run(assignment: Assignment): Promise<Run>;
  /** Undefined when no agent of that role waits under that id. */
  answer(
    role: Role,
    id: string,
    answer: string,
    watcher: Pick<Assignment, "signal" | "progress">,
  ): Promise<Run | undefined>;
}
