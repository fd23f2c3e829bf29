/** What Belay must know about another agent's command line to use it as a reader. */
import type { Spending } from "../../roles/readers.ts";

/** The MCP server that holds a reader's tools. `belay` is the name that `belay setup` gives to another. */
export const SERVER = "belay_reader";

export interface Start {
  url: string;
  /** For the server. It goes in a file or the environment, since anyone can read a program's arguments. */
  token: string;
  instructions: string;
  task: string;
  model: string | undefined;
  dollars: number;
  /** What the program printed for `probe`. */
  probed: string;
}

export interface Launch {
  args: string[];
  stdin: string;
  /** Written to the empty folder in which it runs. */
  files?: Record<string, string>;
  env?: Record<string, string>;
}

export interface Ending {
  said?: string;
  error?: string;
  spent?: Spending;
}

export interface Driver {
  title: string;
  program: string;
  signIn: string;
  /** Arguments that need no model, and show that the program is there. */
  probe: string[];
  /** It must make one more request after its result is in, or it reports no tokens. */
  countsOnlyAtTheEnd?: true;
  /** Leaves the model no tool that writes, runs or fetches. */
  launch(start: Start): Launch;
  /** What one line of its JSON output says about how it ended. Later lines count over earlier ones. */
  read(event: unknown): Ending | undefined;
}
