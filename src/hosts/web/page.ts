import type { Static, TSchema } from "typebox";
import { Fault } from "../../system/fault.ts";
import { firstProblem } from "../../system/schema.ts";

/** What one screen of the web app gives the server. */
export interface Page<Answer> {
  /** Names its script, client/<name>.ts, and its style sheet. */
  name: string;
  title: string;
  /** Each is served as JSON at `api/<key>`. A fault's message is shown to the person. */
  reads: Record<string, (query: URLSearchParams) => Promise<object> | object>;
  /** Takes what the person sent, and ends the visit. A fault is shown, and leaves the page open. */
  answer?(body: unknown): Promise<Answer> | Answer;
}

/** How a host gets a person to a page. */
export interface Visit {
  signal?: AbortSignal | undefined;
  /** Gets the address, and whether a window was opened for it. */
  announce(url: string, opened: boolean): void;
  /** False only prints the address. */
  open?: boolean | undefined;
}

export function parseAnswer<S extends TSchema>(schema: S, body: unknown): Static<S> {
  const problem = firstProblem(schema, body);
  if (problem) throw new Fault(`The answer was not taken: ${problem.cause}.`);
  return body as Static<S>;
}
