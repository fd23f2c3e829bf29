import type { Watcher } from "../proof/checks/run.ts";
import type { RoleAgents } from "../roles/role-agents.ts";
import type { Scope } from "../scope/declared.ts";
import type { KnownSkill } from "../skills/places.ts";
import type { Dialog } from "../system/dialog.ts";
import type { Browser } from "./approval/browser.ts";

export type Admission = { ran: true; passed: boolean } | { ran: false; reason: string };

export interface ScopeTracker {
  readonly scope: Scope | undefined;
  change(scope: Scope | undefined): Promise<void>;
  catchUp(): Promise<void>;
}

/** Who is calling a use case, and what the host can do for it. */
export interface Actor extends Watcher {
  kind: "model" | "person";
  /** Absent when nobody is there to answer. */
  dialog?: Dialog | undefined;
  /** Used only beside a dialog. */
  browser?: Browser;
  /** `--auto` was given. approval/policy.ts says what that allows. */
  auto?: boolean;
  /** It works in another agent than Pi, where there is no `/belay` and no `belay -c`. */
  guest?: boolean;
  /** Absent where the host has no models. */
  roleAgents?: () => Promise<RoleAgents>;
  scoping?: ScopeTracker | undefined;
  /** The skills that the host has loaded. */
  skills?: () => readonly KnownSkill[];
  /** Runs a model-written check where the user's permission rules see it. */
  admit?: (command: string) => Promise<Admission>;
}

/** What a use case did. The host follows it with the state and the next move. */
export interface Outcome {
  ok: boolean;
  text: string;
  /** The blockers that the text states already, by their codes; and `reported`, for findings that block nothing. */
  covers?: readonly string[] | undefined;
}

export const done = (text: string): Outcome => ({ ok: true, text });
export const refused = (text: string): Outcome => ({ ok: false, text });
