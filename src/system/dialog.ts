export interface Question<T extends string> {
  title: string;
  body?: string;
  /** Each answer, with its label. */
  options: Partial<Record<T, string>>;
  /** Takes the question away, unanswered. */
  signal?: AbortSignal | undefined;
}

/** A way to reach a person. Undefined always means "no answer", never "no". */
export interface Dialog {
  choose<T extends string>(question: Question<T>): Promise<T | undefined>;
  input(title: string, signal?: AbortSignal): Promise<string | undefined>;
  edit(title: string, text: string): Promise<string | undefined>;
  /** Shows what the next question is about, where that is too long to be part of it. */
  show(text: string): void;
}
