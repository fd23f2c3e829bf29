/** The work, its slice and proof; then the branch, context and cost; then other extensions' statuses. */
import type {
  ExtensionContext,
  ReadonlyFooterDataProvider,
  SessionEntry,
  Theme,
} from "@earendil-works/pi-coding-agent";
import { type Component, truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import type { State } from "../../../work/status/status.ts";
import { COLOURS, paint, statusShown } from "./display.ts";
import { cut, oneLine, uncolouredIfAsked } from "./line.ts";

export interface Spending {
  /** Null just after a compaction. */
  percent: number | null;
  window: number;
  dollars: number;
  subscription: boolean;
}

export interface FooterFacts extends Spending {
  title: string;
  /** Belay's status line: the slice and its proof, or what is running. */
  status: string;
  state: State;
  branch: string;
  others: string[];
}

const MARKS: Record<State, string> = {
  idle: "○",
  working: "●",
  unproven: "●",
  waiting: "?",
  failed: "✗",
  parked: "✗",
  proven: "✓",
};
const SHORTEST_TITLE = 8;

export function footer(
  live: () => ExtensionContext | undefined,
  theme: Theme,
  data: ReadonlyFooterDataProvider,
  title: () => string,
): Component {
  // The sums read the whole session, and the footer is drawn for every frame.
  let summed: { at: string; spending: Spending } | undefined;
  return {
    invalidate() {},
    render(width) {
      const ctx = live();
      if (!ctx) return [];
      const at = `${ctx.sessionManager.getLeafId()} ${ctx.model?.provider}/${ctx.model?.id}`;
      if (summed?.at !== at) summed = { at, spending: spendingOf(ctx) };
      const statuses = data.getExtensionStatuses();
      const others = [...statuses].filter(([key]) => key !== "belay").sort(([a], [b]) => a.localeCompare(b));
      const facts = {
        ...summed.spending,
        title: title(),
        status: oneLine(statuses.get("belay") ?? "idle").replace(/^belay: /, ""),
        state: statusShown.state,
        branch: data.getGitBranch() ?? "",
        others: others.map(([, text]) => text),
      };
      return footerLines(facts, theme, width);
    },
  };
}

function spendingOf(ctx: ExtensionContext): Spending {
  const usage = ctx.getContextUsage();
  return {
    percent: usage ? usage.percent : 0,
    window: usage?.contextWindow ?? ctx.model?.contextWindow ?? 0,
    dollars: ctx.sessionManager.getEntries().reduce((sum, entry) => sum + costOf(entry), 0),
    subscription: !!ctx.model && ctx.modelRegistry.isUsingOAuth(ctx.model),
  };
}

/** Replies, tools that used a model, summaries and usage entries all count, as in Pi's own footer. */
function costOf(entry: SessionEntry): number {
  const source = entry.type === "message" ? entry.message : entry;
  return ("usage" in source && source.usage?.cost.total) || 0;
}

/** One line where it fits, else two. The title and the branch give way; the status never does. */
export function footerLines(facts: FooterFacts, theme: Theme, width: number): string[] {
  const room = Math.max(1, width - 2);
  const dim = (text: string): string => paint(theme, "dim", text);
  const { percent, window, dollars, state } = facts;

  const size = window >= 1e6 ? `${Number((window / 1e6).toFixed(1))}M` : `${Math.round(window / 1e3)}k`;
  const full = percent ?? 0;
  const context = paint(
    theme,
    full > 90 ? "error" : full > 70 ? "warning" : "dim",
    `${percent === null ? "?" : Math.round(percent)}% of ${size}`,
  );
  const cost = dim(`$${dollars.toFixed(dollars > 0 && dollars < 0.1 ? 3 : 2)}${facts.subscription ? " (sub)" : ""}`);
  const meters = window > 0 ? `${context}${dim(" · ")}${cost}` : cost;
  const branch = cut(oneLine(facts.branch), room - visibleWidth(meters) - 3);
  const right = branch ? `${paint(theme, "muted", branch)}${dim(" · ")}${meters}` : meters;

  const titleRoom = room - visibleWidth(facts.status) - 5;
  const title = titleRoom >= SHORTEST_TITLE ? cut(oneLine(facts.title), titleRoom) : "";
  const lit = (text: string): string => paint(theme, COLOURS[state], text);
  const left = `${lit(MARKS[state])} ${title && paint(theme, "text", title) + dim(" · ")}${lit(facts.status)}`;

  const gap = room - visibleWidth(left) - visibleWidth(right);
  const own =
    gap >= 2
      ? [left + " ".repeat(gap) + right]
      : [...wrapTextWithAnsi(left, room), `${visibleWidth(right) + 2 <= room ? "  " : ""}${right}`];
  const others = facts.others
    .map((text) => uncolouredIfAsked(text).replace(/\s+/g, " ").trim())
    .filter(Boolean)
    .join("  ");
  return [...own, ...(others ? wrapTextWithAnsi(others, room) : [])].map((line) =>
    truncateToWidth(` ${line}`, width, "…"),
  );
}
