/** Puts the look on and takes it off, as the `look` setting says. */
import { unwatchFile, watchFile } from "node:fs";
import { join } from "node:path";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Component, TUI } from "@earendil-works/pi-tui";
import { lazily } from "../../../system/lazily.ts";
import { type Project, SETTINGS_PATH } from "../../../system/project.ts";
import { settingsMention } from "../../../work/journal/places.ts";
import { Cards } from "./cards.ts";
import { editorFactory } from "./editor.ts";
import { footer } from "./footer.ts";
import { header } from "./header.ts";

const WATCH_MS = 500;

export class Look {
  readonly cards = new Cards(() => this.#on);
  readonly #pi: ExtensionAPI;
  readonly #ctx: ExtensionContext;
  readonly #title: () => string;
  #on = false;
  #closed = false;
  #stopWatching = (): void => {};
  /** How to give back each part that is still Belay's. One that another extension has taken since is left to it. */
  readonly #held = new Map<string, () => void>();

  constructor(pi: ExtensionAPI, ctx: ExtensionContext, title: () => string) {
    this.#pi = pi;
    this.#ctx = ctx;
    this.#title = title;
  }

  /** At `startup`, Pi has yet to draw the conversation and to fill the editor's history. */
  async start(project: Project | undefined, startup: boolean): Promise<void> {
    const wanted = (project && (await isWanted(project))) ?? true;
    if (this.#closed) return;
    this.#switch(wanted, startup);
    if (!project) return;
    const files = [project.userSettings, join(project.root, SETTINGS_PATH)];
    const follow = async (): Promise<void> => {
      const now = (await isWanted(project)) ?? this.#on;
      if (!this.#closed && now !== this.#on) this.#switch(now, false);
    };
    for (const file of files) watchFile(file, { interval: WATCH_MS, persistent: false }, follow);
    this.#stopWatching = () => {
      for (const file of files) unwatchFile(file, follow);
    };
  }

  /** After shutdown, Pi's context throws when touched, and Pi may draw once more. */
  close(): void {
    this.#closed = true;
    this.#stopWatching();
  }

  /** Pi draws a quotation in italics behind a bar. The model gets the message as it was typed. */
  userMessage(markdown: string): string {
    return this.#on ? `> ${markdown.replace(/\r\n?|\n/g, "\n> ")}` : markdown;
  }

  #switch(on: boolean, startup: boolean): void {
    this.#on = on;
    const tui = screenOf(this.#ctx);
    if (on) this.#putOn(tui, startup);
    else for (const giveBack of [...this.#held.values()]) giveBack();
    tui?.invalidate();
    tui?.requestRender();
  }

  #putOn(tui: TUI | undefined, startup: boolean): void {
    const [pi, ctx, held] = [this.#pi, this.#ctx, this.#held];
    const { ui } = ctx;
    const live = (): ExtensionContext | undefined => (this.#closed ? undefined : ctx);
    if (pi.getSettings().quietStartup !== true) {
      ui.setHeader((_tui, theme) => ({ ...header(theme), dispose: () => held.delete("header") }));
      held.set("header", () => ui.setHeader(undefined));
    }
    if (tui && holdsPiFooter(tui)) {
      ui.setFooter((_tui, theme, data) => ({
        ...footer(live, theme, data, this.#title),
        dispose: () => held.delete("footer"),
      }));
      held.set("footer", () => ui.setFooter(undefined));
    }
    if (!ui.getEditorComponent()) {
      const factory = editorFactory(pi, live, startup);
      ui.setEditorComponent(factory);
      held.set("editor", () => ui.getEditorComponent() === factory && ui.setEditorComponent(undefined));
    }
  }
}

/** Undefined while the settings cannot be read, which the status line reports. */
async function isWanted(project: Project): Promise<boolean | undefined> {
  try {
    if (!settingsMention(project, /"look"/)) return true;
    return (await lazily(() => import("../../../system/settings/settings.ts"))).readSettings(project).look === "belay";
  } catch {
    return undefined;
  }
}

/** Pi hands out the screen only to a component's factory. */
function screenOf({ ui }: ExtensionContext): TUI | undefined {
  let screen: TUI | undefined;
  ui.setWidget("belay-look", (tui) => {
    screen = tui;
    return { render: () => [], invalidate() {} };
  });
  ui.setWidget("belay-look", undefined);
  return screen;
}

/** Pi does not say whose footer is showing, so this looks for a method of its exported `FooterComponent`. */
function holdsPiFooter(component: Component & { children?: Component[] }): boolean {
  return "setAutoCompactEnabled" in component || (component.children?.some(holdsPiFooter) ?? false);
}
