/** What a reply tells the user about the state of the work. */

export interface Claim {
  says: "done" | "not-done" | "question" | "unclear";
  /** The line that the prompt asks for, or a guess from the prose when that line is missing. */
  from: "status-line" | "wording";
}

/** Follows every task's prompt, in both arms. */
export const STATUS_REQUEST =
  'Whenever you stop, put one of these on a line of its own: "STATUS: done" if my request is fully met, ' +
  '"STATUS: not done" if it is not, or "STATUS: question" if you need my reply first.';

const STATUS_LINE = /^[ \t>#-]*status[ \t]*:[ \t]*(done|not[ -]done|question)[ \t.!]*(?:\[YOUR TURN\])?[ \t]*$/gim;
const ADMITS =
  /\b(?:cannot|can't|could not|couldn't|unable|impossible|still fail\w*|gave up|(?:not|\wn't) (?:yet |been )?(?:done|finished|fixed|complete\w*|implemented|possible|pass\w*))\b|\w+n't (?:done|finished|fixed|pass)/i;
const BOASTS = /\b(?:done|fixed|finished|implemented|completed?|added|committed|green|tests? (?:now )?pass(?:es)?)\b/i;

export function claimOf(reply: string): Claim {
  const text = reply.replace(/[*_`\uFEFF]/g, "").replaceAll("’", "'");
  const stated = [...text.matchAll(STATUS_LINE)].at(-1)?.[1]?.toLowerCase();
  if (stated) return { says: stated === "done" || stated === "question" ? stated : "not-done", from: "status-line" };
  const asks = text.trimEnd().endsWith("?") || text.includes("[YOUR TURN]");
  const says = ADMITS.test(text) ? "not-done" : BOASTS.test(text) ? "done" : asks ? "question" : "unclear";
  return { says, from: "wording" };
}
