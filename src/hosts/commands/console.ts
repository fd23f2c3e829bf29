import type { Project } from "../../system/project.ts";
import type { Actor } from "../../work/actor.ts";
import type { ExitCode } from "../../work/status.ts";

/** What a host gives the commands. */
export interface Console {
  name: string;
  cwd: string;
  project(): Promise<Project>;
  actor: Actor;
  out(text: string): void;
  err(text: string): void;
  piVersion(): Promise<string | undefined>;
  /** Node's arguments for starting Pi with Belay. */
  startPi: readonly string[];
}

export interface Invocation {
  words: string[];
  options: {
    json?: boolean;
    yes?: boolean;
    all?: boolean;
    keep?: boolean;
    manual?: boolean;
    commit?: boolean;
    message?: string;
    reject?: string[];
    limit?: string;
    path?: string[];
  };
}

export interface Answer {
  code: ExitCode;
  text: string;
  json: object;
}
