/** A plan, for a person to comment on, approve or send back. */
import { diffLines } from "diff";
import { type Static, Type } from "typebox";
import { Fault } from "../../system/fault.ts";
import { printable, shorten } from "../../system/text/wording.ts";
import type { PlanSheet, PlanVerdict } from "../../work/approval/browser.ts";
import { type Picture, pictureOf } from "./graph.ts";
import { renderMarkdown } from "./markdown.ts";
import { type Page, parseAnswer } from "./page.ts";

export interface PlanData extends Pick<PlanSheet, "path" | "hash" | "projectChecks" | "advice" | "objections"> {
  title: string;
  html: string;
  picture: Picture;
  /** Exactly what would run, which no markup can disguise. */
  sliceChecks: string[];
  since: { changes: string[]; lines: { sign: "+" | "-"; text: string }[] } | null;
}

const AnswerSchema = Type.Object({
  approved: Type.Boolean(),
  hash: Type.String(),
  note: Type.String(),
  comments: Type.Array(Type.Object({ quote: Type.String(), text: Type.String() })),
});

export type PlanAnswer = Static<typeof AnswerSchema>;

export function planPage(title: string, current: () => Promise<PlanSheet>): Page<PlanVerdict> {
  return {
    name: "plan",
    title,
    reads: { plan: async () => dataOf(await current()) },
    async answer(body) {
      const answer = parseAnswer(AnswerSchema, body);
      const sheet = await current();
      if (answer.approved && answer.hash !== sheet.hash)
        throw new Fault("The plan has changed since this page showed it. Read it again, and then decide.");
      if (answer.approved && sheet.objections.length > 0) throw new Fault(sheet.objections.join("\n"));
      return { approved: answer.approved, sheet, comments: describeComments(answer) };
    },
  };
}

function dataOf({ plan, text, accepted, finished, ...sheet }: PlanSheet): PlanData {
  const steps = plan.slices.map(({ id, title, dependsOn }) =>
    finished.includes(id)
      ? ({ id, title, dependsOn, tone: "good", state: "done" } as const)
      : ({ id, title, dependsOn, tone: "accent", state: "" } as const),
  );
  return {
    ...sheet,
    title: printable(plan.title),
    html: renderMarkdown(text).replace(
      /(<li>\s*(?:<p>)?)\[([ xX])\] /g,
      (_box, start, mark) => `${start}${mark === " " ? "☐" : "☑"} `,
    ),
    picture: pictureOf(steps),
    sliceChecks: plan.slices.flatMap(({ id, checks }) => checks.map((run) => printable(`${id}: ${run}`))),
    projectChecks: sheet.projectChecks.map(printable),
    since: accepted ? { changes: accepted.changes.map(printable), lines: changedLines(accepted.text, text) } : null,
  };
}

/** A tick is progress, and no change to the plan. */
function changedLines(before: string, after: string): NonNullable<PlanData["since"]>["lines"] {
  const plain = (text: string): string =>
    `${printable(text)
      .replace(/^(\s*\S+ )\[[xX]\]/gm, "$1[ ]")
      .trimEnd()}\n`;
  return diffLines(plain(before), plain(after)).flatMap(({ added, removed, value }) =>
    added || removed
      ? value
          .split("\n")
          .flatMap((text) => (text.trim() ? { sign: added ? ("+" as const) : ("-" as const), text } : []))
      : [],
  );
}

function describeComments({ note, comments }: PlanAnswer): string {
  const said = comments.filter(({ text }) => text.trim());
  const lines = said.map(
    ({ quote, text }) => `- On "${shorten(quote.replace(/\s+/g, " ").trim(), 300)}": ${text.trim()}`,
  );
  return [note.trim() || (lines.length > 0 && "see their comments."), ...lines].filter(Boolean).join("\n");
}
