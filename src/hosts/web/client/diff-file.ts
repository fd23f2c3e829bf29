/** One file of the diff: its heading, its lines once they are wanted, and the cards between them. */
import type { FileData } from "../diff-page.ts";
import type { Lines, Note } from "../diff-sheet.ts";
import { commentCard, noteCard } from "./diff-cards.ts";
import { counted, draft, type Range, type Remark, saveDraft } from "./diff-draft.ts";
import { LineTable, ROW_PIXELS } from "./diff-lines.ts";
import { badge, h } from "./dom.ts";
import { read } from "./link.ts";

const MAX_UNASKED_LINES = 20_000;
const OPAQUE = {
  binary: "A binary file, so it has no lines to show.",
  huge: "Over 1 MB, so its lines are not shown.",
  submodule: "A submodule. Its own changes are not shown.",
};
const narrow = matchMedia("(width < 760px)");

export function sizeOf({ added, deleted }: { added: number; deleted: number }): HTMLElement {
  return h(
    "span",
    { class: "size" },
    added > 0 && h("span", { class: "good" }, `+${added}`),
    deleted > 0 && h("span", { class: "bad" }, `−${deleted}`),
  );
}

export class FileView {
  readonly file: FileData;
  readonly notes: readonly Note[];
  readonly element: HTMLElement;
  table: LineTable | undefined;
  readonly #top = h("div", { class: "top" });
  readonly #rest = h("div");
  readonly #cards = new Map<Note | Remark, { card: HTMLElement; range: Range | undefined }>();
  readonly #viewed: HTMLInputElement = h("input", {
    type: "checkbox",
    onchange: () => this.setViewed(this.#viewed.checked),
  });
  readonly #toggle = h("button", { class: "quiet toggle", onclick: () => this.setOpen(!this.isOpen) });
  #loading: Promise<void> | undefined;
  #painting: Promise<void> | undefined;
  #held = false;

  constructor(file: FileData, notes: readonly Note[]) {
    this.file = file;
    this.notes = notes;
    const { id, path, oldPath, kind, mode, opaque, generated, added, deleted } = file;
    this.#toggle.ariaLabel = `Fold ${path}`;
    this.element = h(
      "section",
      { class: "file", "aria-label": path, "data-file": id },
      h(
        "header",
        {},
        this.#toggle,
        h("h2", {}, kind === "renamed" && h("span", { class: "muted" }, `${oldPath} → `), path),
        kind !== "modified" && badge(kind),
        mode && badge(`mode ${mode}`),
        sizeOf(file),
        h("button", { class: "quiet", title: "Comment on the whole file", onclick: () => this.comment() }, "Comment"),
        h("label", {}, this.#viewed, "Viewed"),
      ),
      h("div", { class: "body" }, this.#top, this.#rest),
    );
    for (const note of notes) {
      const range = note.spot && { ...note.spot, endLine: note.spot.line };
      this.#add(
        note,
        noteCard(note, (text) => this.comment(range, text)),
        range,
      );
    }
    for (const remark of draft.comments) if (remark.file === id) this.#addRemark(remark);

    const changed = added + deleted;
    const pinned = [...this.#cards.values()].some(({ range }) => range);
    const same = kind === "added" || kind === "deleted" ? "An empty file." : "Its content has not changed.";
    const why = generated ? "A generated file. " : changed > MAX_UNASKED_LINES && "A very long change. ";
    this.#held = !!opaque || (!pinned && (changed === 0 || !!why));
    if (!this.#held) this.#rest.style.height = `${(changed + 2) * ROW_PIXELS}px`;
    else if (opaque || changed === 0) this.#rest.append(h("p", { class: "plainly" }, opaque ? OPAQUE[opaque] : same));
    else {
      const show = (): void => {
        this.#held = false;
        void this.paint();
      };
      const button = h("button", { onclick: show }, `Show ${counted(changed, "changed line")}`);
      this.#rest.append(h("p", { class: "plainly" }, why, button));
    }
    this.#viewed.checked = this.isViewed;
    this.setOpen(!this.isViewed);
  }

  get isOpen(): boolean {
    return this.#toggle.ariaExpanded === "true";
  }

  get isViewed(): boolean {
    return draft.viewed.includes(this.file.id);
  }

  setOpen(open: boolean): void {
    this.#toggle.ariaExpanded = String(open);
    this.element.classList.toggle("shut", !open);
    if (!open && this.element.isConnected) this.element.scrollIntoView({ block: "nearest" });
  }

  setViewed(viewed: boolean): void {
    draft.viewed = [...draft.viewed.filter((id) => id !== this.file.id), ...(viewed ? [this.file.id] : [])];
    this.#viewed.checked = viewed;
    this.setOpen(!viewed);
    saveDraft();
  }

  async load(): Promise<void> {
    if (this.#held) return;
    this.#loading ??= read<Lines>("lines", { file: String(this.file.id) }).then(({ rows, remarks }) => {
      this.table = new LineTable(rows);
      this.#top.append(...remarks.map((remark) => h("p", { class: "plainly" }, remark)));
      this.draw();
      this.#rest.style.height = "";
      this.#rest.replaceChildren(this.table.element);
    });
    await this.#loading;
  }

  async paint(): Promise<void> {
    await this.load();
    if (!this.table) return;
    this.#painting ??= read<string[]>("paint", { file: String(this.file.id) }).then((html) => this.table?.paint(html));
    await this.#painting;
  }

  draw(): void {
    const { table, file } = this;
    if (!table) return;
    for (const { range } of this.#cards.values())
      if (range) table.reveal(table.indexOf(range.side, range.line), table.indexOf(range.side, range.endLine));
    // Half of a new or deleted file's table would be blank.
    table.draw(draft.split && !narrow.matches && file.kind !== "added" && file.kind !== "deleted");
    for (const { card, range } of this.#cards.values()) if (range) this.#place(card, range);
  }

  comment(range?: Range, text = ""): void {
    const remark: Remark = { file: this.file.id, range, text };
    draft.comments.push(remark);
    this.setOpen(true);
    const card = this.#addRemark(remark);
    (card.querySelector("textarea") ?? card).focus({ preventScroll: true });
    card.scrollIntoView({ block: "nearest" });
    saveDraft();
  }

  async showCard(of: Note | Remark): Promise<void> {
    this.setOpen(true);
    await this.load();
    const card = this.#cards.get(of)?.card;
    card?.scrollIntoView({ block: "center" });
    card?.focus({ preventScroll: true });
  }

  #addRemark(remark: Remark): HTMLElement {
    const card = commentCard(remark, () => {
      if (!draft.comments.includes(remark)) this.#cards.delete(remark);
      this.element.closest("main")?.focus({ preventScroll: true });
    });
    this.#add(remark, card, remark.range);
    return card;
  }

  #add(of: Note | Remark, card: HTMLElement, range: Range | undefined): void {
    this.#cards.set(of, { card, range });
    if (range) this.#place(card, range);
    else this.#top.append(card);
  }

  #place(card: HTMLElement, { side, endLine }: Range): void {
    card.dataset.side = side;
    this.table?.cellAt(this.table.indexOf(side, endLine), side)?.parentElement?.append(card);
  }
}

export function onNarrow(changed: () => void): void {
  narrow.addEventListener("change", changed);
}
