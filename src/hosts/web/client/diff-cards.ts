/** What stands between the lines: the person's comments, and Belay's notes. */
import type { Note } from "../diff-sheet.ts";
import { draft, type Remark, rangeName, saveDraft } from "./diff-draft.ts";
import { badge, h, isSend } from "./dom.ts";

/** Every keystroke is kept, so a comment that was never saved is still sent. `done` hands the keyboard back. */
export function commentCard(remark: Remark, done: () => void): HTMLElement {
  const card = h("div", { class: "aside comment", tabindex: -1 });
  const where = rangeName(remark.range);
  const remove = (): void => {
    draft.comments = draft.comments.filter((one) => one !== remark);
    card.remove();
    saveDraft();
    done();
  };
  const show = (): void =>
    card.replaceChildren(
      h(
        "header",
        {},
        badge("you", "accent"),
        h("span", { class: "muted" }, `on ${where}`),
        h("button", { class: "quiet", onclick: edit }, "Edit"),
        h("button", { class: "quiet", onclick: remove }, "Remove"),
      ),
      h("p", {}, remark.text),
    );
  const close = (text: string): void => {
    remark.text = text;
    if (!text.trim()) return void remove();
    show();
    saveDraft();
    done();
  };
  const edit = (): void => {
    const before = remark.text;
    const box = h("textarea", { "aria-label": `Comment on ${where}`, placeholder: `Comment on ${where}` }, before);
    box.addEventListener("input", () => {
      remark.text = box.value;
      saveDraft();
    });
    box.addEventListener("keydown", (event) => {
      if (event.isComposing || !(isSend(event) || event.key === "Escape")) return;
      event.preventDefault();
      close(box.value);
    });
    card.replaceChildren(
      box,
      h(
        "footer",
        {},
        h("span", { class: "muted" }, "Ctrl+Enter saves"),
        h("button", { onclick: () => close(before) }, "Cancel"),
        h("button", { class: "primary", onclick: () => close(box.value) }, "Save"),
      ),
    );
    box.focus();
    box.setSelectionRange(before.length, before.length);
  };
  card.addEventListener("keydown", (event) => {
    const act = event.target === card && !isSend(event) && { Enter: edit, e: edit, Delete: remove }[event.key];
    if (!act) return;
    event.preventDefault();
    act();
  });
  if (remark.text) show();
  else edit();
  return card;
}

/** `pass` starts a comment from a finding. Without it, the note is of a file that is not in the diff. */
export function noteCard(note: Note, pass?: (text: string) => void): HTMLElement {
  const { path, label, tone, title, source, finding, spot } = note;
  const words = [title, finding?.why, finding?.fix && `Fix: ${finding.fix}`].filter(Boolean).join("\n");
  const astray = `Its quote cannot be placed in this version. It was at line ${finding?.line}:`;
  const moved = !!finding && spot?.side === "new" && spot.line !== finding.line && `, was line ${finding.line}`;
  return h(
    "div",
    { class: `aside note tone-${tone}`, tabindex: -1 },
    h(
      "header",
      {},
      badge(label, tone),
      h("strong", {}, title),
      h("span", { class: "muted" }, source, moved),
      pass && h("button", { class: "quiet", onclick: () => pass(words) }, "Add to my comments"),
    ),
    !pass && h("p", {}, h("code", {}, finding ? `${path}:${finding.line}` : path)),
    finding?.why && h("p", {}, finding.why),
    finding?.fix && h("p", {}, h("span", { class: "muted" }, "Fix: "), finding.fix),
    finding && !spot && pass && h("p", { class: "muted" }, astray),
    finding && !spot && h("pre", {}, finding.quote),
  );
}
