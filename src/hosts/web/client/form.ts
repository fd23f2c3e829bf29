import type { FormData } from "../form-page.ts";
import { h, isSend, topBar, trusted } from "./dom.ts";
import { answer, leaveWhenOver, read } from "./link.ts";

leaveWhenOver();
const { question, previewHtml, fields } = await read<FormData>("form");

const inputs = fields.map(({ label, options }, at) => {
  const name = label || "Your answer";
  const radios = options.map((value) => h("input", { type: "radio", name: `field-${at}`, value }));
  const words = h("textarea", {
    "aria-label": options.length > 0 ? `${name}: in your own words` : name,
    placeholder: options.length > 0 && "Something else, or a remark",
  });
  const element = h(
    "fieldset",
    {},
    h("legend", {}, name),
    ...radios.map((radio) => h("label", {}, radio, radio.value)),
    words,
  );
  const value = (): string =>
    [radios.find(({ checked }) => checked)?.value, words.value.trim()].filter(Boolean).join(". ");
  return { element, value };
});

function send(event: Event): void {
  event.preventDefault();
  void answer({ answers: inputs.map(({ value }) => value()) }, "The agent has your answer.");
}

document.body.append(
  topBar("The agent asks", question.split("\n")[0] ?? ""),
  h(
    "main",
    { class: "stack" },
    previewHtml && trusted(h("article", { class: "card prose", "aria-label": "Preview" }), previewHtml),
    h(
      "form",
      { class: "card stack", onsubmit: send, onkeydown: (event: KeyboardEvent) => isSend(event) && send(event) },
      h("p", { class: "question" }, question),
      ...inputs.map(({ element }) => element),
      h("div", {}, h("button", { class: "primary" }, "Answer"), h("span", { class: "muted" }, " or Ctrl+Enter")),
    ),
  ),
);
document.querySelector<HTMLElement>("input, textarea")?.focus({ preventScroll: true });
