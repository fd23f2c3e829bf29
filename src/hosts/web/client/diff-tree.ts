/** The list of files, by folder. */
import { counted, draft, onDraft, written } from "./diff-draft.ts";
import { type FileView, sizeOf } from "./diff-file.ts";
import { badge, h } from "./dom.ts";

/** Folders come before files, so that the page reads in the tree's order. */
export function byFolder({ path: a }: { path: string }, { path: b }: { path: string }): number {
  const [ours, theirs] = [a.split("/"), b.split("/")];
  const at = ours.findIndex((part, n) => part !== theirs[n]);
  const files = Number(at === ours.length - 1) - Number(at === theirs.length - 1);
  return files || ((ours[at] ?? "") < (theirs[at] ?? "") ? -1 : 1);
}

export class FileTree {
  readonly element: HTMLElement;
  readonly filter = h("input", { type: "text", placeholder: "Filter files", "aria-label": "Filter files" });
  readonly #entries = new Map<FileView, HTMLElement>();
  #current: HTMLElement | undefined;

  constructor(views: readonly FileView[], go: (view: FileView) => void) {
    const progress = h("p", { class: "muted" });
    this.element = h("nav", { "aria-label": "Files" }, this.filter, progress, this.#branch(views, 0, go));
    const update = (): void => {
      const wanted = this.filter.value.trim().toLowerCase();
      const comments = Map.groupBy(written(), ({ file }) => file);
      for (const [{ file, element, isViewed }, entry] of this.#entries) {
        element.hidden = entry.hidden = !file.path.toLowerCase().includes(wanted);
        entry.classList.toggle("viewed", isViewed);
        entry.querySelector(".accent")?.replaceChildren(String(comments.get(file.id)?.length ?? ""));
      }
      const found = views.filter(({ element }) => !element.hidden).length;
      const all = counted(views.length, "file");
      progress.textContent = wanted ? `Showing ${found} of ${all}` : `${draft.viewed.length} of ${all} viewed`;
    };
    onDraft(update);
    this.filter.addEventListener("input", update);
    this.filter.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== "Escape") return;
      event.preventDefault();
      if (event.key === "Escape") this.filter.value = "";
      update();
      const first = event.key === "Enter" && views.find(({ element }) => !element.hidden);
      if (first) go(first);
      else document.querySelector("main")?.focus();
    });
  }

  point(view: FileView | undefined): void {
    const entry = view && this.#entries.get(view);
    if (entry === this.#current) return;
    this.#current?.removeAttribute("aria-current");
    this.#current = entry;
    entry?.setAttribute("aria-current", "true");
    entry?.scrollIntoView({ block: "nearest" });
  }

  #branch(views: readonly FileView[], depth: number, go: (view: FileView) => void): DocumentFragment {
    const folderAt = ({ file }: FileView, level: number): string | undefined =>
      file.path.split("/").slice(0, -1)[level];
    const branch = new DocumentFragment();
    for (const [folder, inside] of Map.groupBy(views, (view) => folderAt(view, depth))) {
      if (folder === undefined) {
        for (const view of inside) branch.append(this.#entry(view, go));
        continue;
      }
      // Folders that hold only one another share a line.
      const names = [folder];
      for (;;) {
        const [only, ...others] = new Set(inside.map((view) => folderAt(view, depth + names.length)));
        if (only === undefined || others.length > 0) break;
        names.push(only);
      }
      const rest = h("div", {}, this.#branch(inside, depth + names.length, go));
      branch.append(h("details", { open: true }, h("summary", {}, names.join("/")), rest));
    }
    return branch;
  }

  #entry(view: FileView, go: (view: FileView) => void): HTMLElement {
    const { file, notes } = view;
    const tone = (["bad", "warn"] as const).find((one) => notes.some((note) => note.tone === one));
    const entry = h(
      "button",
      { class: "entry", title: [file.path, ...notes.map(({ title }) => title)].join("\n"), onclick: () => go(view) },
      h("span", { class: `kind ${file.kind}` }, file.kind.charAt(0).toUpperCase()),
      h("span", { class: "name" }, file.path.split("/").at(-1)),
      notes.length > 0 && badge(`! ${notes.length}`, tone),
      badge("", "accent"),
      sizeOf(file),
    );
    this.#entries.set(view, entry);
    return entry;
  }
}
