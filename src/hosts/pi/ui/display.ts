import type { ExtensionAPI, ExtensionContext, Theme, ThemeColor } from "@earendil-works/pi-coding-agent";
import { Text } from "@earendil-works/pi-tui";
import { printable } from "../../../system/text/wording.ts";
import type { State } from "../../../work/status/status.ts";

export type Tone = "info" | "warning" | "error";
export const MESSAGE_TYPE = "belay";

interface Note {
  text: string;
  tone: Tone;
}

export const COLOURS = {
  idle: "dim",
  working: "accent",
  unproven: "warning",
  waiting: "warning",
  failed: "error",
  parked: "error",
  proven: "success",
} as const;

/** The state behind the status line. Pi keeps only the text, in the colours of the theme of that moment. */
export const statusShown: { state: State } = { state: "idle" };

/** Pi's themes take no notice of NO_COLOR. */
export function paint(theme: Theme, colour: ThemeColor, text: string): string {
  return process.env.NO_COLOR ? text : theme.fg(colour, text);
}

export function showStatus(ctx: ExtensionContext, text: string, state: State): void {
  statusShown.state = state;
  const line = `belay: ${printable(text).replace(/\s+/g, " ")}`;
  if (ctx.hasUI) ctx.ui.setStatus("belay", ctx.mode === "tui" ? paint(ctx.ui.theme, COLOURS[state], line) : line);
}

/** Names commands as they are typed inside Pi. */
export function inPi(text: string): string {
  return text.replace(/`belay (?!-)/g, "`/belay ");
}

/** Says something to the person, and not to the model. */
export function tell(pi: ExtensionAPI, ctx: ExtensionContext, text: string, tone: Tone = "info"): undefined {
  if (ctx.mode === "tui") pi.appendEntry<Note>("belay-note", { text: printable(text), tone });
  else if (ctx.hasUI) ctx.ui.notify(printable(text), tone);
  else console.error(printable(text));
}

export function registerRenderers(pi: ExtensionAPI): void {
  pi.registerEntryRenderer<Note>("belay-note", ({ data }, _options, theme) => {
    if (!data) return undefined;
    const [first = "", ...rest] = data.text.split("\n");
    return new Text([paint(theme, data.tone === "info" ? "accent" : data.tone, first), ...rest].join("\n"), 1, 0);
  });
  pi.registerMessageRenderer(MESSAGE_TYPE, ({ content }, { expanded, keyText }, theme) => {
    const [first = "", ...rest] = printable(String(content)).split("\n");
    const shown = expanded ? rest : rest.slice(0, 12);
    const more = shown.length < rest.length ? [`… ${keyText("app.tools.expand")} to expand`] : [];
    return new Text(
      [paint(theme, "warning", first), ...shown.map((line) => paint(theme, "muted", line)), ...more].join("\n"),
      1,
      0,
    );
  });
}
