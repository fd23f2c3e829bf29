import type { Watcher } from "../proof/run-checks.ts";

export interface Question<T extends string> {
  title: string;
  body?: string;
  /** Each answer, with its label. */
  options: Partial<Record<T, string>>;
}

/** A way to reach a person. Undefined always means "no answer", never "no". */
export interface Dialog {
  choose<T extends string>(question: Question<T>): Promise<T | undefined>;
  input(title: string): Promise<string | undefined>;
  edit(title: string, text: string): Promise<string | undefined>;
  /** Shows what the next question is about, where that is too long to be part of it. */
  show(text: string): void;
}

export type Admission = { ran: true; passed: boolean } | { ran: false; reason: string };

/** Who is calling a use case, and what the host can do for it. */
export interface Actor extends Watcher {
  kind: "model" | "person";
  /** Absent when nobody is there to answer. */
  dialog?: Dialog | undefined;
  /** `--auto`: the project's checks, plans and commits are authorised in advance. */
  auto?: boolean;
  /** Runs a model-written check where the user's permission rules see it. */
  admit?: (command: string) => Promise<Admission>;
}

/** What a use case did. The host follows it with the state and the next move. */
export interface Outcome {
  ok: boolean;
  text: string;
}

export const done = (text: string): Outcome => ({ ok: true, text });
export const refused = (text: string): Outcome => ({ ok: false, text });
