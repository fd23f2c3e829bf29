import type { Agent, Readers } from "../../roles/readers.ts";
import type { Dialog } from "../../system/dialog.ts";
import { Fault } from "../../system/fault.ts";
import type { JobStatus, Program } from "../../system/process/jobs.ts";
import type { Project } from "../../system/project.ts";
import type { Actor } from "../../work/actor.ts";
import type { Spent } from "../../work/records/spending.ts";
import type { Rewind } from "../../work/restore/rewind.ts";
import type { ExitCode } from "../../work/status/status.ts";
import type { Page } from "../web/page.ts";
import type { COMMANDS, CommandName } from "./catalogue.ts";
import type { OptionsOf } from "./entry.ts";

/** What a host gives the commands. */
export interface Console {
  name: string;
  cwd: string;
  project(): Promise<Project>;
  actor: Actor;
  out(text: string): void;
  err(text: string): void;
  /** The models that Pi can use, as `provider/id`. Absent outside Pi. */
  models?: () => readonly string[];
  /** What the person named. A host supplies only Pi's readers. They are closed when the command ends. */
  readers(model?: string, agent?: Agent): Promise<Readers>;
  /** How to run one of these commands in another process, with this one's models. */
  relaunch(words: readonly string[]): Promise<Program>;
  /** Asks now and then for as long as the host lives, and tells the person the first answer. */
  follow?(poll: () => Answer | undefined): void;
  /** Shows a page, and tells the person its address. Undefined is no answer. */
  visit<T>(what: string, page: Page<T>, options: Invocation["options"]): Promise<T | undefined>;
  /** Puts text where the person is typing. Absent outside Pi. */
  draft?(text: string): void;
  /** What this conversation has spent, and each provider's last response headers. Absent outside Pi. */
  conversation?(): Promise<{ spent: Spent[]; headers: ReadonlyMap<string, Record<string, string>> }>;
  /** Brings the conversation into line with a rewind. Absent outside Pi. */
  rewound?(done: Rewind, text: string, dialog: Dialog | undefined): Promise<void>;
  /** Present only in Pi's own terminal. */
  restart?: (() => void) | undefined;
  piVersion(): Promise<string | undefined>;
  /** Node's arguments for starting Pi with Belay. */
  startPi: readonly string[];
}

export interface Invocation<Name extends CommandName = CommandName> {
  words: string[];
  options: OptionsOf<(typeof COMMANDS)[Name]>;
}

export interface Answer {
  code: ExitCode;
  text: string;
  json: object;
}

export function countOption(flag: string, written: string | undefined, usual: number): number {
  const count = Number(written ?? usual);
  if (!Number.isInteger(count) || count < 1) throw new Fault(`${flag} takes a whole number, 1 or more.`);
  return count;
}

/** A job's status with the keys in camel case. */
export function jobJson(job: JobStatus): object {
  const pairs = Object.entries(job).filter(([key, value]) => value && key !== "format" && key !== "pid_birth");
  return Object.fromEntries(
    pairs.map(([key, value]) => [
      key.replace(/_(.)/g, (_whole, letter: string) => letter.toUpperCase()),
      key === "pid" || key === "exit_code" ? Number(value) : value,
    ]),
  );
}
