import type { DiffData } from "../diff-page.ts";
import { noteCard } from "./diff-cards.ts";
import { Cursor } from "./diff-cursor.ts";
import { type Shortcut, showFinish, showKeys } from "./diff-dialogs.ts";
import { counted, draft, onDraft, saveDraft, written } from "./diff-draft.ts";
import { FileView, onNarrow, sizeOf } from "./diff-file.ts";
import { byFolder, FileTree } from "./diff-tree.ts";
import { badge, h, isSend, topBar } from "./dom.ts";
import { read } from "./link.ts";

/** This much is loaded unasked, so that the browser's own search finds it. The rest comes as it nears the screen. */
const AHEAD = { lines: 20_000, files: 300 };
const MOST_FACTS = 6;

const { description, facts, notes, files } = await read<DiffData>("diff");
const notesOf = Map.groupBy(notes, ({ path }) => path);
const views = files.toSorted(byFolder).map((file) => new FileView(file, notesOf.get(file.path) ?? []));
const main = h("main", { tabindex: -1 });
const cursor = new Cursor(main, views);
const tree = new FileTree(views, (view) => {
  document.body.classList.remove("listing");
  view.setOpen(true);
  cursor.visit(view);
});

function redraw(): void {
  cursor.keepPlace(() => {
    for (const view of views) view.draw();
  });
}

function setSplit(split: boolean): void {
  draft.split = split;
  saveDraft();
  redraw();
}

function toggleViewed(): void {
  const { view } = cursor;
  view?.setViewed(!view.isViewed);
  const next = view?.isViewed && views.slice(views.indexOf(view)).find((one) => !one.isViewed && !one.element.hidden);
  if (view) cursor.visit(next || view);
}

function findFile(): void {
  document.body.classList.add("listing");
  tree.filter.select();
}

const key = (does: string, names: string[], act: () => void): Shortcut => ({ does, keys: [[names, act]] });
const pair = (does: string, next: string[], last: string[], act: (by: number) => void): Shortcut => ({
  does,
  keys: [
    [next, () => act(1)],
    [last, () => act(-1)],
  ],
});
const SHORTCUTS: Shortcut[] = [
  pair("Next or previous line", ["j", "ArrowDown"], ["k", "ArrowUp"], (by) => cursor.stepLine(by)),
  pair("Extend the range", ["J", "Shift+ArrowDown"], ["K", "Shift+ArrowUp"], (by) => cursor.stepLine(by, true)),
  pair("Old or new side", ["h", "ArrowLeft"], ["l", "ArrowRight"], (by) => cursor.toSide(by > 0 ? "old" : "new")),
  pair("Next or previous change", ["n"], ["p"], (by) => cursor.stepChange(by)),
  pair("Next or previous file", ["]"], ["["], (by) => cursor.stepFile(by)),
  pair("Next or previous finding or comment", ["."], [","], (by) => cursor.stepCard(by)),
  key("Comment on the chosen lines, or else the file", ["c"], () => cursor.comment()),
  key("Choose no line", ["Escape"], () => cursor.clear()),
  key("Mark the file as viewed, and go on", ["v"], toggleViewed),
  key("Fold or unfold the file", ["x"], () => cursor.view?.setOpen(!cursor.view.isOpen)),
  key("Unified or split", ["s"], () => setSplit(!draft.split)),
  key("Filter the files", ["/"], findFile),
  key("Finish the review", ["f", "Send"], () => showFinish(views)),
  key("These keys", ["?"], () => showKeys(SHORTCUTS)),
];

document.addEventListener("keydown", (event) => {
  const isTyping = (event.target as Element).closest("textarea, input[type=text], dialog");
  // AltGr, which some layouts need for a bracket, arrives as Ctrl with Alt.
  const isBrowsers =
    (event.metaKey || (event.ctrlKey && !event.altKey) || (event.altKey && event.key.length > 1)) && !isSend(event);
  if (isTyping || isBrowsers || event.defaultPrevented || !main.isConnected) return;
  const name = isSend(event) ? "Send" : event.shiftKey && event.key.length > 1 ? `Shift+${event.key}` : event.key;
  const act = SHORTCUTS.flatMap(({ keys }) => keys).find(([names]) => names.includes(name))?.[1];
  if (!act) return;
  event.preventDefault();
  act();
});

function drawSummary(): HTMLElement | false {
  const paths = new Set(files.map(({ path }) => path));
  const elsewhere = notes.filter(({ path }) => !paths.has(path));
  const lines = facts.map(({ name, state, tone, detail }) =>
    h("p", { class: "fact" }, h("span", {}, name), badge(state, tone), h("span", { class: "muted" }, detail)),
  );
  const links = views.flatMap((view) =>
    view.notes.map((note) =>
      h(
        "button",
        { class: "quiet", title: note.title, onclick: () => view.showCard(note) },
        badge(note.label, note.tone),
        ` ${note.path}${note.spot ? `:${note.spot.line}` : ""}`,
      ),
    ),
  );
  const more = (title: string, rest: HTMLElement[]): HTMLElement | false =>
    rest.length > 0 && h("details", {}, h("summary", {}, title), ...rest);
  return (
    lines.length + notes.length > 0 &&
    h(
      "section",
      { class: "card summary", "aria-label": "Summary" },
      ...lines.slice(0, MOST_FACTS),
      more(`${lines.length - MOST_FACTS} more`, lines.slice(MOST_FACTS)),
      links.length > 0 && h("div", { class: "links" }, ...links),
      more(
        `${counted(elsewhere.length, "note")} outside these files`,
        elsewhere.map((note) => noteCard(note)),
      ),
    )
  );
}

function drawBar(): HTMLElement {
  const layouts = ["Unified", "Split"].map((name, at) => h("button", { onclick: () => setSplit(at === 1) }, name));
  const finish = h("button", { class: "primary", onclick: () => showFinish(views) });
  onDraft(() => {
    for (const [at, button] of layouts.entries()) button.ariaPressed = String(draft.split === (at === 1));
    finish.textContent = `Finish review${written().length > 0 ? ` (${written().length})` : ""}`;
  });
  const total = (of: "added" | "deleted"): number => files.reduce((sum, file) => sum + file[of], 0);
  return topBar(
    "Diff",
    description.replace(/^the /, "The ").replace(/^slice /, "Slice "),
    sizeOf({ added: total("added"), deleted: total("deleted") }),
    h("button", { class: "lister", onclick: () => document.body.classList.toggle("listing") }, "Files"),
    h("span", { class: "layouts" }, ...layouts),
    h("button", { "aria-label": "Keys", title: "Keys", onclick: () => showKeys(SHORTCUTS) }, "?"),
    finish,
  );
}

const nothing = h("p", { class: "plainly" }, `There are no changes in ${description}.`);
main.append(files.length === 0 ? nothing : drawSummary() || "", ...views.map(({ element }) => element));
document.body.replaceChildren(drawBar(), files.length > 0 ? tree.element : "", main);
main.focus();
main.addEventListener("scroll", () => tree.point(cursor.view));
tree.point(views[0]);
onNarrow(redraw);

const byElement = new Map<Element, FileView>(views.map((view) => [view.element, view]));
const nearing = new IntersectionObserver(
  async (entries) => {
    const near = entries.flatMap(({ isIntersecting, target }) => (isIntersecting && byElement.get(target)) || []);
    await Promise.all(near.map((view) => view.load()));
    await Promise.all(near.map((view) => view.paint()));
  },
  { root: main, rootMargin: "800px" },
);
for (const { element } of views) nearing.observe(element);

let loaded = 0;
for (const view of views.slice(0, AHEAD.files)) {
  if (loaded > AHEAD.lines || !main.isConnected) break;
  await view.load().catch((cause) => main.isConnected && Promise.reject(cause));
  if (view.table) loaded += view.file.added + view.file.deleted;
}
