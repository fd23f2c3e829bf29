/** A question with several fields, or with something to look at first. */
import type { Dialog } from "../../system/dialog.ts";

export interface Field {
  label: string;
  /** With none, the answer is free text. */
  options: readonly string[];
}

export interface Form {
  question: string;
  /** Markdown. */
  preview: string;
  /** A plain question has one, with no label. */
  fields: readonly Field[];
}

/** One for each field; empty where it was left blank. */
export type FormAnswers = readonly string[];

export interface AskInput {
  question: string;
  options?: readonly string[] | undefined;
  fields?: readonly { label: string; options?: readonly string[] | undefined }[] | undefined;
  preview?: string | undefined;
}

const MAX_QUESTION_CHARS = 4_000;
const MAX_OPTIONS = 12;
const MAX_FIELDS = 12;
const MAX_PREVIEW_CHARS = 50_000;

export function formOf({ question, options, fields = [], preview = "" }: AskInput): Form {
  const clean = (list: readonly string[] = []): string[] => [...new Set(list.map((one) => one.trim()).filter(Boolean))];
  const named = fields.map((field) => ({ label: field.label.trim(), options: clean(field.options) }));
  const own = named.length === 0 || clean(options).length > 0 ? [{ label: "", options: clean(options) }] : [];
  return { question: question.trim(), preview: preview.trim(), fields: [...own, ...named] };
}

export function problemOf(form: Form): string | undefined {
  if (form.fields.length > MAX_FIELDS || form.preview.length > MAX_PREVIEW_CHARS)
    return `A form may have ${MAX_FIELDS} fields, and a preview ${MAX_PREVIEW_CHARS} characters.`;
  const fits = form.question && describeForm(form).length <= MAX_QUESTION_CHARS;
  return fits && form.fields.every(({ options }) => options.length <= MAX_OPTIONS)
    ? undefined
    : `Ask one question, in at most ${MAX_QUESTION_CHARS} characters and with at most ${MAX_OPTIONS} options.`;
}

export function describeForm({ question, fields }: Form): string {
  const lines = fields.flatMap(({ label, options }) =>
    label
      ? `- ${label}${options.length > 0 ? ` (${options.join(" / ")})` : ""}`
      : options.map((option, at) => `  ${at + 1}. ${option}`),
  );
  return [question, ...lines].join("\n");
}

/** Empty when nothing was answered. */
export function describeAnswers({ fields }: Form, answers: FormAnswers): string {
  if (!answers.some(Boolean)) return "";
  if (fields.length === 1 && !fields[0]?.label) return answers[0] ?? "";
  return fields.map(({ label }, at) => `\n- ${label || "The question"}: ${answers[at] || "(left blank)"}`).join("");
}

/** One field at a time. Leaving midway keeps what was answered. */
export async function askInTerminal(
  dialog: Dialog,
  form: Form,
  signal?: AbortSignal,
): Promise<FormAnswers | undefined> {
  const { question, preview, fields } = form;
  if (preview) dialog.show(preview);
  const answers: string[] = [];
  for (const [at, { label, options }] of fields.entries()) {
    const place = fields.length > 1 ? ` (${at + 1} of ${fields.length})` : "";
    const answer = await askField(dialog, label ? `${question}${place}\n${label}` : question, options, signal);
    if (answer === undefined) break;
    answers.push(answer);
  }
  return answers.length > 0 && !signal?.aborted ? answers : undefined;
}

async function askField(
  dialog: Dialog,
  title: string,
  choices: readonly string[],
  signal?: AbortSignal,
): Promise<string | undefined> {
  if (choices.length > 0) {
    const options = Object.fromEntries([
      ...choices.map((label, index) => [`option ${index}`, label]),
      ["other", "Something else…"],
    ]);
    const picked = await dialog.choose<string>({ title, options, signal });
    if (picked !== "other") return picked && options[picked];
  }
  return (await dialog.input(title, signal))?.trim();
}
