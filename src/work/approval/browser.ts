/** What a host that has a browser can put before a person. The terminal asks the same at the same time. */

import type { Plan } from "../../plan/schema.ts";
import type { Form, FormAnswers } from "./form.ts";

export interface PlanSheet {
  plan: Plan;
  path: string;
  text: string;
  /** Of the contract. An approval holds only for this. */
  hash: string;
  /** The text that was last accepted, and how the contract differs from it. */
  accepted?: { text: string; changes: string[] } | undefined;
  finished: string[];
  projectChecks: string[];
  advice: string[];
  /** Why it cannot be accepted as it is. */
  objections: string[];
}

export interface PlanVerdict {
  approved: boolean;
  /** The plan that was shown. */
  sheet: PlanSheet;
  /** The person's comments, in words for the model. */
  comments: string;
}

/** Each resolves with undefined when the page is closed unanswered. */
export interface Browser {
  /** `current` gives the plan as its file now has it. */
  reviewPlan(current: () => Promise<PlanSheet>, signal: AbortSignal): Promise<PlanVerdict | undefined>;
  fillIn(form: Form, signal: AbortSignal): Promise<FormAnswers | undefined>;
}

/** The first answer counts, and takes the other question away. A page that is closed, or fails, leaves the terminal asking. */
export async function firstAnswer<A, B>(
  terminal: (signal: AbortSignal) => Promise<A | undefined>,
  page: (signal: AbortSignal) => Promise<B | undefined>,
): Promise<A | B | undefined> {
  const over = new AbortController();
  const inPage = page(over.signal).catch(() => undefined);
  const inTerminal = terminal(over.signal);
  try {
    return await Promise.race([
      inTerminal,
      inPage.then(async (answer): Promise<A | B | undefined> => answer ?? inTerminal),
    ]);
  } finally {
    over.abort();
    await Promise.allSettled([inTerminal, inPage]);
  }
}
