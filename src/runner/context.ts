/** What the parts of a run share, and what they need from a host that has agents. */

import type { Dialog } from "../system/dialog.ts";
import type { Project } from "../system/project.ts";
import type { Settings } from "../system/settings/schema.ts";
import type { Usage } from "../system/usage.ts";
import type { Ledger } from "./ledger.ts";

export interface AgentTask {
  worktree: Project;
  /** Undefined is the host's default. */
  model: string | undefined;
  prompt: string;
  /** The file of the conversation, which is carried on if it exists. */
  session: string;
  signal: AbortSignal;
  doing(activity: string): void;
  used(model: string, usage: Usage): void;
  /** Asked before each request. */
  mayGoOn(): boolean;
}

export interface Breakdown {
  reason: string;
  /** Trying again later may help. */
  transient: boolean;
}

export interface Builder {
  /** Gives a new worktree what this machine knows of the project, such as its map. */
  equip(worktree: Project): Promise<void>;
  /** One agent process, from its prompt to its end. */
  work(task: AgentTask): Promise<Breakdown | undefined>;
}

export interface Run {
  project: Project;
  work: string;
  settings: Settings;
  auto: boolean;
  /** For the flags of a branch that was built elsewhere. */
  acceptFlags: boolean;
  dialog: Dialog | undefined;
  ledger: Ledger;
  signal: AbortSignal;
  /** Something that happened to a slice, and what it is at now. */
  say(slice: string, line: string): void;
  doing(slice: string, activity: string): void;
}

/** A slice that cannot go on. Others can. */
export interface Hold {
  state: "parked" | "waiting" | "failed";
  reason: string;
  /** What a person does about it. */
  next: string;
  folder?: string;
  attempts?: readonly string[];
}

/** A finished slice that has yet to land: the changes from `base` to `source`. */
export interface Delivery {
  base: string;
  source: string;
  /** The commit whose message and author it keeps. */
  commit: string;
  /** Absent when it was built elsewhere. */
  worktree?: Project;
}

/** No slice can go on: a limit of the whole plan, or an interruption. */
export class Halt extends Error {}

/** Runs jobs one at a time, in the order of asking. */
export function queue(): <T>(job: () => Promise<T>) => Promise<T> {
  let last: Promise<unknown> = Promise.resolve();
  return (job) => {
    const result = last.then(job);
    last = result.catch(() => {});
    return result;
  };
}
