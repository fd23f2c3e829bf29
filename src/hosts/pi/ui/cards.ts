/** Each call of a Belay tool: a heading and a few lines of its result, or when expanded its input and all the result. */
import type { AgentToolResult, Theme, ToolRenderers } from "@earendil-works/pi-coding-agent";
import { type Component, truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { plural, printable } from "../../../system/text/wording.ts";
import { textOf } from "../session/messages.ts";
import { wordsOf } from "./card-words.ts";
import { paint } from "./display.ts";
import { cut, oneLine } from "./line.ts";

type Row = Pick<
  Parameters<NonNullable<ToolRenderers["renderCall"]>>[2],
  "args" | "expanded" | "isError" | "isPartial" | "keyText" | "outputPad"
>;

/** Rows kept from the start and the end. A failure's name is at the top, and its summary and log at the bottom. */
const KEPT = { passed: [4, 0], failed: [3, 5] } as const;

export class Cards {
  readonly #styled: () => boolean;

  /** Unstyled, a card sits on the panel that Pi gives every tool. */
  constructor(styled: () => boolean) {
    this.#styled = styled;
  }

  call(tool: string, theme: Theme, row: Row): Component {
    const { verb, subject } = wordsOf(tool, row.args);
    const [mark, colour] = row.isPartial
      ? (["●", "accent"] as const)
      : row.isError
        ? (["✗", "error"] as const)
        : (["✓", "success"] as const);
    const name = paint(theme, "toolTitle", theme.bold(this.#styled() ? verb : `belay ${verb.toLowerCase()}`));
    const lead = this.#styled() ? `${paint(theme, colour, mark)} ${name}` : name;
    return this.#framed(theme, row, "top", (room) => [
      `${lead} ${paint(theme, "accent", cut(oneLine(subject), room - visibleWidth(lead) - 1))}`,
    ]);
  }

  result(tool: string, { content }: AgentToolResult<unknown>, theme: Theme, row: Row): Component {
    // The last line tells the model its next move; the person has the status line for that.
    const output = printable(textOf(content))
      .replace(/\nState: .*$/, "")
      .trim();
    const input = printable(wordsOf(tool, row.args).input.join("\n")).trim();
    const bar = this.#styled() ? paint(theme, row.isError ? "error" : "borderMuted", "│ ") : "";
    return this.#framed(theme, row, "bottom", (room) => {
      const width = Math.max(1, room - visibleWidth(bar));
      const wrap = (text: string): string[] => (text ? wrapTextWithAnsi(text.replaceAll("\t", "   "), width) : []);
      const shown = wrap(output).map((line) => paint(theme, "toolOutput", line));
      if (row.expanded) {
        const asked = wrap(input).map((line) => paint(theme, "dim", line));
        return [...asked, ...(input && output ? [""] : []), ...shown].map((line) => bar + line);
      }
      const lines = shown.filter((line) => visibleWidth(line) > 0);
      const [head, tail] = KEPT[row.isError ? "failed" : "passed"];
      const hidden = lines.length - head - tail;
      const key = row.keyText("app.tools.expand");
      if (hidden > 1)
        lines.splice(
          head,
          hidden,
          paint(theme, "dim", `… ${plural(hidden, "more line")}${key && `, ${key} to expand`}`),
        );
      return lines.map((line) => bar + line);
    });
  }

  /** Pi asks for a new component whenever the row or the theme changes, so only the width can outdate the lines. */
  #framed(theme: Theme, row: Row, end: "top" | "bottom", draw: (room: number) => string[]): Component {
    const panel = row.isPartial ? "toolPendingBg" : row.isError ? "toolErrorBg" : "toolSuccessBg";
    const onPanel = !this.#styled() && !process.env.NO_COLOR;
    let drawn: { width: number; lines: string[] } | undefined;
    return {
      invalidate() {},
      render(width) {
        if (drawn?.width === width) return drawn.lines;
        const own = draw(width - 2 * row.outputPad).map((line) => " ".repeat(row.outputPad) + line);
        const padded = !onPanel ? own : end === "top" ? ["", ...own] : [...own, ""];
        const lines = padded.map((line) => truncateToWidth(line, width, "…", onPanel));
        drawn = { width, lines: onPanel ? lines.map((line) => theme.bg(panel, line)) : lines };
        return drawn.lines;
      },
    };
  }
}
