/** The chosen line or lines, by pointer and by key. */
import type { Side } from "../diff-rows.ts";
import type { FileView } from "./diff-file.ts";

const IN_SIGHT = ".file:not(.shut, [hidden])";
/** Below the file's own heading, which sticks to the top. */
const HEADING_PIXELS = 56;

/** The sign before the code is a handle, as the numbers are. */
const SIGN_PIXELS = 20;

interface Choice {
  view: FileView;
  side: Side;
  /** Rows: where the range began, and where it has got to. */
  anchor: number;
  head: number;
}

export class Cursor {
  readonly #main: HTMLElement;
  readonly #views: Map<string | undefined, FileView>;
  #choice: Choice | undefined;
  /** The file that was last gone to, which the page may be too short to scroll to its top. */
  #visited: FileView | undefined;
  #dragging = false;

  constructor(main: HTMLElement, views: readonly FileView[]) {
    this.#main = main;
    this.#views = new Map(views.map((view) => [String(view.file.id), view]));
    const cellOf = ({ target }: Event): HTMLElement | null => (target as Element).closest(".cell");
    main.addEventListener("mousedown", (event) => {
      const cell = cellOf(event);
      const { classList } = event.target as Element;
      if (!cell || event.button !== 0) return;
      const code = cell.lastElementChild?.getBoundingClientRect();
      this.#dragging = event.clientX < (code?.left ?? 0) + SIGN_PIXELS;
      this.#choose(cell, event.shiftKey, classList.contains("old") && cell.matches(".same") ? "old" : undefined);
      if (!this.#dragging) return;
      event.preventDefault();
      main.focus({ preventScroll: true });
    });
    main.addEventListener("mouseover", (event) => {
      const cell = this.#dragging && cellOf(event);
      if (cell) this.#choose(cell, true);
    });
    document.addEventListener("mouseup", () => {
      if (this.#dragging) this.comment();
      this.#dragging = false;
    });
  }

  /** The file that the person is in. */
  get view(): FileView | undefined {
    if (this.#visited && this.#isSeen(this.#visited.element)) return this.#visited;
    const top = this.#main.getBoundingClientRect().top + HEADING_PIXELS;
    return [...this.#views.values()].find(({ element }) => element.getBoundingClientRect().bottom > top);
  }

  visit(view: FileView): void {
    this.#choice = undefined;
    this.mark();
    this.#enter(view);
    view.element.scrollIntoView();
    this.#main.focus({ preventScroll: true });
  }

  stepFile(by: number): void {
    const views = [...this.#views.values()].filter(({ element }) => !element.hidden);
    const next = this.view && views[views.indexOf(this.view) + by];
    if (next) this.visit(next);
  }

  stepLine(by: number, extend = false): void {
    const cell = this.#cell();
    const side = this.#choice?.side ?? "new";
    const cellIn = (row: Element): HTMLElement | null =>
      row.querySelector(extend ? `.cell[data-side=${side}], .same:only-of-type` : `.cell[data-side=${side}]`);
    const row = this.#neighbour(".row", by, cell?.parentElement, (one) => !extend || !!cellIn(one));
    const next = row && (cellIn(row) ?? row.querySelector<HTMLElement>(".cell"));
    if (next) this.#go(next, extend && !!cell, "nearest");
  }

  stepChange(by: number): void {
    const isChanged = (row?: Element | null): boolean => !!row?.querySelector(".added, .removed");
    const above = (row: Element): Element | null | undefined =>
      row.previousElementSibling ?? row.parentElement?.previousElementSibling?.lastElementChild;
    const row = this.#neighbour(
      ".row",
      by,
      this.#cell()?.parentElement,
      (one) => isChanged(one) && !isChanged(above(one)),
    );
    const cell = row?.querySelector<HTMLElement>(".added") ?? row?.querySelector<HTMLElement>(".cell");
    if (cell) this.#go(cell, false, "center");
  }

  stepCard(by: number): void {
    const card = this.#neighbour(".aside", by, document.activeElement?.closest(".aside") ?? this.#cell());
    if (!card) return;
    const cell = card.parentElement?.querySelector<HTMLElement>(`.cell[data-side=${card.dataset.side}]`);
    if (cell) this.#choose(cell, false);
    card.scrollIntoView({ block: "center" });
    card.focus({ preventScroll: true });
  }

  toSide(side: Side): void {
    const cell = this.#cell();
    const other = cell?.parentElement?.querySelector<HTMLElement>(`.cell[data-side=${side}], .same:only-of-type`);
    if (other) this.#choose(other, false, side);
  }

  /** With no line chosen, the comment is on the file. */
  comment(): void {
    if (!this.#choice) return void this.view?.comment();
    const { view, side } = this.#choice;
    const lines = this.#rows().flatMap((at) => view.table?.rows[at]?.[side] ?? []);
    const [line, endLine] = [lines[0], lines.at(-1)];
    // A click and then a shift-click mean one comment, so a box that is still empty gives way.
    for (const box of view.element.querySelectorAll("textarea"))
      if (!box.value) box.dispatchEvent(new KeyboardEvent("keydown", { key: "Escape" }));
    if (line && endLine) view.comment({ side, line, endLine });
  }

  clear(): void {
    this.#choice = undefined;
    this.mark();
    this.#main.focus({ preventScroll: true });
  }

  mark(): void {
    for (const cell of this.#main.querySelectorAll(".chosen")) cell.classList.remove("chosen");
    if (!this.#choice) return;
    const { view, side } = this.#choice;
    for (const at of this.#rows()) view.table?.cellAt(at, side)?.classList.add("chosen");
  }

  /** Keeps the person's place while the lines are drawn anew. */
  keepPlace(redraw: () => void): void {
    const cell = this.#cell() ?? this.#neighbour(".cell", 1);
    const view = this.#viewOf(cell);
    const top = this.#main.scrollTop > 0 ? cell?.getBoundingClientRect().top : undefined;
    redraw();
    this.mark();
    const now = view?.table?.cellAt(Number(cell?.dataset.at), cell?.dataset.side as Side);
    if (now && top !== undefined) this.#main.scrollTop += now.getBoundingClientRect().top - top;
  }

  #rows(): number[] {
    if (!this.#choice) return [];
    const { view, side, anchor, head } = this.#choice;
    const all = Array.from({ length: Math.abs(head - anchor) + 1 }, (_, n) => Math.min(anchor, head) + n);
    return all.filter((at) => view.table?.rows[at]?.[side]);
  }

  /** The chosen cell, unless the person has scrolled away from it. */
  #cell(): HTMLElement | undefined {
    const cell = this.#choice?.view.table?.cellAt(this.#choice.head, this.#choice.side);
    return cell && this.#isSeen(cell) ? cell : undefined;
  }

  #isSeen(element: Element): boolean {
    const [one, main] = [element.getBoundingClientRect(), this.#main.getBoundingClientRect()];
    return one.bottom > main.top && one.top < main.bottom;
  }

  #viewOf(element: Element | undefined): FileView | undefined {
    return this.#views.get(element?.closest<HTMLElement>(".file")?.dataset.file);
  }

  /** The next or the last of a kind, counted from an element or else from the top of what is in sight. */
  #neighbour(
    kind: string,
    by: number,
    from?: Element | null,
    fits = (_one: Element): boolean => true,
  ): HTMLElement | undefined {
    const all = [...this.#main.querySelectorAll<HTMLElement>(`${IN_SIGHT} ${kind}`)];
    const start = from ?? this.view?.element;
    const top = this.#main.getBoundingClientRect().top;
    const isAbove = (one: Element | null): boolean => (one?.getBoundingClientRect().bottom ?? 0) <= top;
    // Asking after the block first spares laying out the rows that are out of sight.
    const first = all.findIndex(
      (one) =>
        start &&
        start.compareDocumentPosition(one) & Node.DOCUMENT_POSITION_FOLLOWING &&
        (from || !(isAbove(one.closest(".block") ?? one) || isAbove(one))),
    );
    const at = first < 0 ? all.length : first;
    return by > 0 ? all.slice(at).find(fits) : all.slice(0, at).findLast((one) => one !== from && fits(one));
  }

  #go(cell: HTMLElement, extend: boolean, block: ScrollLogicalPosition): void {
    if (!this.#choose(cell, extend)) return;
    this.#main.focus({ preventScroll: true });
    cell.scrollIntoView({ block });
  }

  /** A range stays within one file and one side. */
  #choose(cell: HTMLElement, extend: boolean, side = cell.dataset.side as Side): boolean {
    const [view, head] = [this.#viewOf(cell), Number(cell.dataset.at)];
    const begun = extend ? this.#choice : undefined;
    if (!view || (begun && begun.view !== view)) return false;
    this.#choice = begun ? { ...begun, head } : { view, side, anchor: head, head };
    this.#enter(view);
    this.mark();
    return true;
  }

  #enter(view: FileView): void {
    this.#visited = view;
    this.#main.dispatchEvent(new Event("scroll"));
  }
}
