/** Pi's own editor in a rounded box, with the model on its top edge and the folder on its bottom edge. */
import { homedir } from "node:os";
import { basename, sep } from "node:path";
import { CustomEditor, type ExtensionAPI, type ExtensionContext } from "@earendil-works/pi-coding-agent";
import { visibleWidth } from "@earendil-works/pi-tui";
import { textOf } from "../session/messages.ts";
import { paint } from "./display.ts";
import { cut, oneLine, uncolouredIfAsked } from "./line.ts";

type Factory = NonNullable<ReturnType<ExtensionContext["ui"]["getEditorComponent"]>>;
type Mouse = CustomEditor["handleMouse"];

/** The columns that each side takes. */
const SIDE = 2;
const NARROWEST = 20;
const HISTORY = 100;

/** Pi's editor keeps its history through `/new` and `/reload`. This one is made anew, so the process keeps it. */
const KEPT = Symbol.for("belay.history");
const kept = (): string[] => Reflect.get(globalThis, KEPT) ?? [];

class BoxedEditor extends CustomEditor {
  labels = (_room: number): { top: string; bottom: string } => ({ top: "", bottom: "" });
  #edges = { top: "", bottom: "" };
  #bottom = "";
  #boxed = false;

  override render(width: number): string[] {
    this.#boxed = width >= NARROWEST;
    if (!this.#boxed) {
      this.#edges = { top: "", bottom: "" };
      return super.render(width);
    }
    const inner = width - 2 * SIDE;
    this.#edges = this.labels(Math.floor(inner / 2) - 2);
    const lines = super.render(inner);
    const last = lines.lastIndexOf(this.#bottom);
    const edge = (text: string): string => uncolouredIfAsked(this.borderColor(text));
    return lines.map((line, row) => {
      if (row === 0) return edge("╭─") + uncolouredIfAsked(line) + edge("─╮");
      if (row === last) return edge("╰─") + uncolouredIfAsked(line) + edge("─╯");
      // Completions hang below the box.
      return row < last ? `${edge("│")} ${line} ${edge("│")}` : `  ${line}`;
    });
  }

  protected override renderTopBorder(width: number, hidden: number): string {
    return super.renderTopBorder(width - visibleWidth(this.#edges.top), hidden) + this.#edges.top;
  }

  protected override renderBottomBorder(width: number, hidden: number): string {
    this.#bottom = super.renderBottomBorder(width - visibleWidth(this.#edges.bottom), hidden) + this.#edges.bottom;
    return this.#bottom;
  }

  override handleMouse(event: Parameters<Mouse>[0]): ReturnType<Mouse> {
    return super.handleMouse(this.#boxed ? { ...event, x: event.x - SIDE, width: event.width - 2 * SIDE } : event);
  }

  override addToHistory(text: string): void {
    super.addToHistory(text);
    Reflect.set(globalThis, KEPT, [...kept().filter((earlier) => earlier !== text), text].slice(-HISTORY));
  }
}

export function editorFactory(pi: ExtensionAPI, live: () => ExtensionContext | undefined, startup: boolean): Factory {
  return (tui, theme, keybindings) => {
    const editor = new BoxedEditor(tui, theme, keybindings, { embedWorkingStatus: true });
    editor.labels = (room) => {
      const ctx = live();
      if (!ctx) return { top: "", bottom: "" };
      const label = (text: string): string => ` ${paint(ctx.ui.theme, "muted", text)} `;
      const thinking = ctx.model?.reasoning ? ` · ${pi.getThinkingLevel()}` : "";
      const model = cut(oneLine(ctx.model?.id ?? "no model"), Math.max(1, room - thinking.length));
      const name = ctx.sessionManager.getSessionName();
      const places = [fromHome(ctx.cwd), basename(ctx.cwd)].map((folder) =>
        oneLine(name ? `${folder} · ${name}` : folder),
      );
      const place = places.find((one) => visibleWidth(one) <= room) ?? places[1] ?? "";
      return { top: label(cut(model + thinking, room)), bottom: label(cut(place, room)) };
    };
    const entries = startup ? [] : (live()?.sessionManager.getBranch() ?? []);
    const said = entries.flatMap((entry) =>
      entry.type === "message" && entry.message.role === "user" ? textOf(entry.message.content) : [],
    );
    const earlier = kept();
    for (const text of [...earlier, ...said.slice(-HISTORY).filter((one) => !earlier.includes(one))])
      editor.addToHistory(text);
    return editor;
  };
}

function fromHome(folder: string): string {
  const home = homedir();
  return `${folder}${sep}`.startsWith(`${home}${sep}`) ? `~${folder.slice(home.length)}` : folder;
}
