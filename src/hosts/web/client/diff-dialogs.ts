/** The two things that open over the diff: the keys, and the last look before sending. */
import type { DiffAnswer } from "../diff-page.ts";
import { counted, draft, rangeName, saveDraft, written } from "./diff-draft.ts";
import type { FileView } from "./diff-file.ts";
import { type Child, h, isSend } from "./dom.ts";
import { answer } from "./link.ts";

export interface Shortcut {
  does: string;
  /** The first key of each is shown. */
  keys: [names: string[], act: () => void][];
}

function open(title: string, ...children: Child[]): HTMLDialogElement {
  const dialog = h("dialog", { "aria-label": title, closedby: "any" }, h("h2", { class: "title" }, title), ...children);
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

export function showKeys(shortcuts: readonly Shortcut[]): void {
  const line = (keys: string[], does: string): HTMLElement[] => [
    h("dt", {}, ...keys.map((key) => h("kbd", {}, key))),
    h("dd", {}, does),
  ];
  const shown = shortcuts.flatMap(({ keys, does }) =>
    line(
      keys.map(([[name = ""]]) => name),
      does,
    ),
  );
  const dialog = open(
    "Keys",
    h("dl", {}, ...shown, ...line(["e", "Delete"], "Edit or remove the comment that you went to")),
    h("p", { class: "muted" }, "Click a line's number to comment. Drag or shift-click for a range."),
    h("footer", {}, h("button", { onclick: () => dialog.close() }, "Close")),
  );
}

export function showFinish(views: readonly FileView[]): void {
  const label = "A comment on the whole change";
  const note = h("textarea", { "aria-label": label, placeholder: label }, draft.note);
  const count = (): number => written().length + Number(draft.note.trim() !== "");
  const send = async (): Promise<void> => {
    const body: DiffAnswer = { note: draft.note, comments: written() };
    // The reason for a refusal would lie behind the dialog.
    if (!(await answer(body, count() > 0 ? "Your comments are sent." : "Reviewed, with no comments."))) dialog.close();
  };
  const button = h("button", { class: "primary", onclick: send });
  const name = (): void =>
    button.replaceChildren(count() > 0 ? `Send ${counted(count(), "comment")}` : "Finish with no comments");
  name();
  note.addEventListener("input", () => {
    draft.note = note.value;
    saveDraft();
    name();
  });
  const byFile = Map.groupBy(written(), ({ file }) => file);
  const entries = views.flatMap((view) =>
    (byFile.get(view.file.id) ?? []).map((remark) => {
      const go = (): void => {
        dialog.close();
        void view.showCard(remark);
      };
      const place = h("code", { class: "muted" }, `${view.file.path}, ${rangeName(remark.range)}`);
      return h("button", { class: "said", onclick: go }, place, h("span", {}, remark.text));
    }),
  );
  const dialog = open(
    "Finish the review",
    note,
    ...entries,
    h(
      "footer",
      {},
      h("span", { class: "muted" }, "Ctrl+Enter sends"),
      h("button", { onclick: () => dialog.close() }, "Keep reading"),
      button,
    ),
  );
  dialog.addEventListener("keydown", (event) => isSend(event) && !event.repeat && void send());
}
