/** The agent's question, with its fields and its preview. */
import { Type } from "typebox";
import { Fault } from "../../system/fault.ts";
import { printable } from "../../system/text/wording.ts";
import type { Field, Form, FormAnswers } from "../../work/approval/form.ts";
import { renderMarkdown } from "./markdown.ts";
import { type Page, parseAnswer } from "./page.ts";

export interface FormData {
  question: string;
  previewHtml: string;
  fields: Field[];
}

export function formPage({ question, preview, fields }: Form): Page<FormAnswers> {
  const AnswerSchema = Type.Object({
    answers: Type.Array(Type.String(), { minItems: fields.length, maxItems: fields.length }),
  });
  const data: FormData = {
    question: printable(question),
    previewHtml: renderMarkdown(preview),
    fields: fields.map(({ label, options }) => ({ label: printable(label), options: options.map(printable) })),
  };
  return {
    name: "form",
    title: "A question",
    reads: { form: () => data },
    answer(body) {
      const answers = parseAnswer(AnswerSchema, body).answers.map((one) => one.trim());
      if (!answers.some(Boolean)) throw new Fault("Answer at least one field, or close this window to leave it open.");
      return answers;
    },
  };
}
