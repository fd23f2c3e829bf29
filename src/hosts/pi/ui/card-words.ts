/** What a card says about a call. The input may be half streamed, or of the wrong shape. */
import { oneLine } from "./line.ts";

export interface CardWords {
  verb: string;
  subject: string;
  /** Shown when the card is expanded. */
  input: string[];
}

const text = (value: unknown): string => (typeof value === "string" ? value : "");
const list = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const fields = (value: unknown): Record<string, unknown> => Object(value);
const words = (...values: unknown[]): string => values.map(text).filter(Boolean).join(" ");

export function wordsOf(tool: string, args: unknown): CardWords {
  const input = fields(args);
  const card = (verb: string, subject: unknown, ...more: unknown[]): CardWords => ({
    verb: oneLine(verb).replace(/^./, (first) => first.toUpperCase()),
    subject: text(subject).trim().split("\n")[0] ?? "",
    input: more.map(text).filter(Boolean),
  });
  switch (tool) {
    case "belay_plan": {
      const criteria = list(input.criteria).map((one) => words(fields(one).id, fields(one).text));
      const slices = list(input.slices)
        .map(fields)
        .map(({ id, title, files }) => `${words(id, title)}: ${words(...list(files))}`);
      return card("plan", input.title, input.goal, ...criteria, ...slices);
    }
    case "belay_finish":
      return card("finish", input.message, input.message, input.summary !== input.message && input.summary);
    case "belay_note":
      return card("note", words(input.type, input.title), input.title, input.body);
    case "belay_ask": {
      const options = [...list(input.options), ...list(input.fields).map((field) => fields(field).label)];
      return card(
        "ask",
        input.question,
        input.question,
        ...options.map((option) => `- ${text(option)}`),
        input.preview,
      );
    }
    case "belay_map":
      return card("map", words(input.query, ...list(input.paths)));
    case "belay_delegate":
      return card(text(input.role) || "delegate", input.task, input.task);
    default:
      return card(tool.replace("belay_", ""), "");
  }
}
