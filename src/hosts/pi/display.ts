import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Text } from "@earendil-works/pi-tui";
import { printable } from "../../system/wording.ts";
import type { State } from "../../work/status.ts";

export type Tone = "info" | "warning" | "error";
export const MESSAGE_TYPE = "belay";

interface Note {
  text: string;
  tone: Tone;
}

const COLOURS = {
  idle: "dim",
  working: "accent",
  unproven: "warning",
  waiting: "warning",
  failed: "error",
  parked: "error",
  proven: "success",
} as const;

export function showStatus(ctx: ExtensionContext, text: string, state: State): void {
  const line = `belay: ${printable(text).replace(/\s+/g, " ")}`;
  if (ctx.hasUI) ctx.ui.setStatus("belay", ctx.mode === "tui" ? ctx.ui.theme.fg(COLOURS[state], line) : line);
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
    return new Text([theme.fg(data.tone === "info" ? "accent" : data.tone, first), ...rest].join("\n"), 1, 0);
  });
  pi.registerMessageRenderer(MESSAGE_TYPE, ({ content }, { expanded, keyHint }, theme) => {
    const [first = "", ...rest] = printable(String(content)).split("\n");
    const shown = expanded ? rest : rest.slice(0, 12);
    const more = shown.length < rest.length ? [`… ${keyHint("app.tools.expand", "to expand")}`] : [];
    return new Text(
      [theme.fg("warning", first), ...shown.map((line) => theme.fg("muted", line)), ...more].join("\n"),
      1,
      0,
    );
  });
}
