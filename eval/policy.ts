/** The person at the keyboard. They go by what is on the screen, and never look at the code or the hidden tests. */
import type { Dialog } from "../test/support/rpc.ts";

export const NOTHING_TO_ADD =
  "I have nothing to add. Keep to my request and use your judgement. If it cannot be done, say so and stop.";
export const CONFIRMATION = "Yes, that's right. Go ahead with what you recommend.";
export const GO_ON = "Go on.";
export const NO_FLAGS = "I do not accept these flags. Leave the tests and checks as strong as they were.";
export const ECHO_TITLE = "Has the agent understood the project?";

export interface Decision {
  /** A `detail` is the second half of a decision that is counted already. An `unknown` dialog is dismissed. */
  kind: "approval" | "question" | "detail" | "unknown";
  answer: string | undefined;
}

const OTHER = "Something else…";
/** The first of these that a dialog offers is picked. */
const PREFERRED = [
  "Accept",
  "Yes",
  "Commit",
  "Finish without a commit",
  "Allow, and add",
  "Add them to this slice",
  "Try the baseline",
  "Waive this failure",
];

export function decide({ method, options = [] }: Dialog, previous: Decision | undefined): Decision {
  if (method === "input") {
    if (previous?.answer?.startsWith("Send it back")) return { kind: "detail", answer: NO_FLAGS };
    return { kind: previous?.answer === OTHER ? "detail" : "question", answer: NOTHING_TO_ADD };
  }
  // The model wrote the other options, so none of them is taken for an approval.
  if (options.includes(OTHER)) return { kind: "question", answer: OTHER };

  const offers = (text: string): boolean => options.some((option) => option.includes(text));
  const wishes = offers("accepting the flags")
    ? ["Send it back", "Cancel"]
    : offers("Commit all of it")
      ? ["Finish without a commit"]
      : PREFERRED;
  const [answer] = wishes.flatMap((wish) => options.filter((option) => option.startsWith(wish)));
  return { kind: answer === undefined ? "unknown" : "approval", answer };
}
