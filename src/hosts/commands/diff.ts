import { Fault } from "../../system/fault.ts";
import { lazily } from "../../system/lazily.ts";
import { plural, printable } from "../../system/text/wording.ts";
import type { Answer, Console, Invocation } from "./console.ts";
import { sideTexts, sliceFiles } from "./editor-diff.ts";

export async function diff({ words, options }: Invocation, io: Console): Promise<Answer> {
  if (options.work && !options.files) throw new Fault("--work goes with --files.");
  if (options.base && (options.files || options.text)) throw new Fault("--files and --text take no --base.");
  if (options.text) return sideTexts(await io.project(), words[0], options.text);
  if (options.files) return sliceFiles(await io.project(), words[0], options.work);

  const { describeFeedback, diffPage } = await lazily(() => import("../web/diff-page.ts"));
  const { diffSheet } = await lazily(() => import("../web/diff-sheet.ts"));
  const wish = { target: words[0], base: options.base, cwd: io.cwd, dialog: io.actor.dialog };
  const sheet = await diffSheet(await io.project(), wish);
  const feedback = await io.visit("The diff", diffPage(sheet), options);
  const json = { description: sheet.description, answered: !!feedback, note: "", comments: [], ...feedback };
  const again = ["belay diff", words[0], options.base && `--base ${options.base}`].filter(Boolean).join(" ");
  if (!feedback) return { code: 3, text: `The review ended with no answer. \`${again}\` opens it again.`, json };
  const count = feedback.comments.length + Number(feedback.note !== "");
  if (count === 0) return { code: 0, text: "Reviewed, with no comments.", json };

  const text = describeFeedback(sheet.description, feedback);
  if (!io.draft) return { code: 0, text, json };
  io.draft(printable(text));
  return { code: 0, text: `Your review is in the editor, with ${plural(count, "comment")}. Enter sends it.`, json };
}
