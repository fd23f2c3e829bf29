/** One file's lines, unified or split, with the unchanged stretches folded. */
import type { Row, Side } from "../diff-rows.ts";
import { counted } from "./diff-draft.ts";
import { h, trusted } from "./dom.ts";

const CONTEXT = 3;
const STEP = 20;
/** The browser lays out only the blocks that are in sight. */
const BLOCK_ROWS = 60;
export const ROW_PIXELS = 20;

export class LineTable {
  readonly element = h("div", { class: "lines" });
  readonly rows: readonly Row[];
  /** The cells that show each row: two for an unchanged row in the split view. */
  #cells: HTMLElement[][] = [];
  #html: readonly string[] = [];
  #split = false;
  readonly #shown: Uint8Array;

  constructor(rows: readonly Row[]) {
    this.rows = rows;
    this.#shown = new Uint8Array(rows.length);
    for (const [at, row] of rows.entries()) if (!row.old || !row.new) this.reveal(at, at);
  }

  indexOf(side: Side, line: number): number {
    return this.rows.findIndex((row) => row[side] === line);
  }

  cellAt(at: number, side: Side): HTMLElement | undefined {
    return this.#cells[at]?.at(side === "old" ? 0 : -1);
  }

  /** Takes effect at the next drawing. */
  reveal(first: number, last: number): void {
    this.#shown.fill(1, Math.max(first - CONTEXT, 0), last + CONTEXT + 1);
  }

  draw(split: boolean): void {
    this.#split = split;
    this.#cells = [];
    this.element.className = split ? "lines split" : "lines";
    this.element.replaceChildren(this.#stretch(0, this.rows.length));
  }

  paint(html: readonly string[]): void {
    this.#html = html;
    this.#cells.forEach((cells, at) => {
      for (const { lastElementChild: code } of cells) if (code) trusted(code, html[at] ?? "");
    });
  }

  #stretch(start: number, end: number): DocumentFragment {
    const parts = new DocumentFragment();
    for (let at = start, next = start; at < end; at = next) {
      while (next < end && this.#shown[next] === this.#shown[at]) next++;
      if (!this.#shown[at] && next - at > CONTEXT) {
        parts.append(this.#fold(at, next));
        continue;
      }
      const lines = this.#lines(at, next);
      for (let first = 0; first < lines.length; first += BLOCK_ROWS) {
        const block = h("div", { class: "block" }, ...lines.slice(first, first + BLOCK_ROWS));
        block.style.containIntrinsicHeight = `auto ${block.childElementCount * ROW_PIXELS}px`;
        parts.append(block);
      }
    }
    return parts;
  }

  #fold(start: number, end: number): HTMLElement {
    const opener = (text: string, first: number, last: number): HTMLElement => {
      const open = (): void => {
        this.#shown.fill(1, first, last);
        fold.replaceWith(this.#stretch(start, end));
        this.element.closest("main")?.focus({ preventScroll: true });
      };
      return h("button", { class: "quiet", onclick: open }, text);
    };
    const long = end - start > 2 * STEP;
    const fold = h(
      "div",
      { class: "fold" },
      opener(`Show ${counted(end - start, "unchanged line")}`, start, end),
      long && start > 0 && opener(`↓ ${STEP} more`, start, start + STEP),
      long && end < this.rows.length && opener(`↑ ${STEP} more`, end - STEP, end),
    );
    return fold;
  }

  #lines(start: number, end: number): HTMLElement[] {
    const lines: HTMLElement[] = [];
    const add = (...cells: HTMLElement[]): number => lines.push(h("div", { class: "row" }, ...cells));
    for (let at = start; at < end; ) {
      const row = this.rows[at];
      if (!this.#split) add(this.#cell(at++, row?.new ? "new" : "old"));
      else if (row?.old && row.new) add(this.#cell(at, "old"), this.#cell(at++, "new"));
      else {
        const [left, right]: [HTMLElement[], HTMLElement[]] = [[], []];
        while (at < end && !this.rows[at]?.new) left.push(this.#cell(at++, "old"));
        while (at < end && !this.rows[at]?.old) right.push(this.#cell(at++, "new"));
        for (let n = 0; n < Math.max(left.length, right.length); n++)
          add(...[left, right].map((cells) => cells[n] ?? h("div", { class: "blank" })));
      }
    }
    return lines;
  }

  #cell(at: number, side: Side): HTMLElement {
    const row = this.rows[at] ?? { text: "" };
    const html = this.#html[at];
    const number = (of: Side): HTMLElement => h("span", { class: `number ${of}`, "data-n": row[of] });
    const cell = h(
      "div",
      { class: `cell ${!row.new ? "removed" : row.old ? "same" : "added"}`, "data-at": at, "data-side": side },
      ...(this.#split ? [number(side)] : [number("old"), number("new")]),
      html === undefined ? h("code", {}, row.text) : trusted(h("code"), html),
    );
    this.#cells[at] = [...(this.#cells[at] ?? []), cell];
    return cell;
  }
}
