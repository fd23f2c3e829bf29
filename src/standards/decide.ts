/** Asks a person which rules to keep. No answer leaves the question open, and writes nothing. */
import type { Dialog } from "../system/dialog.ts";
import type { Project } from "../system/project.ts";
import { bullets, listOf, plural, shorten } from "../system/text/wording.ts";
import { STANDARDS_FILE } from "./places.ts";
import { recordConsent, recordStandards } from "./record.ts";
import { type Rule, scopeOf } from "./rule.ts";
import type { Survey } from "./survey.ts";

const PREVIEW_CHARS = 600;

/** One for each file. A file that could never send anything is not worth a question. */
export function openQuestions({ rules }: Survey): Rule[] {
  const importers = new Set(rules.filter(({ status }) => status === "follows").map(({ via }) => via));
  const open = rules.filter(
    ({ status, when, text, path, outside }) =>
      status === "undecided" && when !== "never" && (text !== "" || outside || importers.has(path)),
  );
  return [...new Map(open.map((rule) => [rule.path, rule])).values()];
}

export function describe(rule: Rule): string {
  const unread = rule.outside && rule.text === "";
  const facts = [rule.tool, !unread && scopeOf(rule), rule.via && `with ${rule.via}`];
  if (rule.outside) facts.push(rule.outside === rule.path ? "outside the project" : `a link to ${rule.outside}`);
  return `${rule.path} (${facts.filter(Boolean).join("; ")})`;
}

/** A choice about a file outside the project stays on this machine. */
export async function decide(project: Project, rules: readonly Rule[], keep: boolean): Promise<void> {
  const paths = rules.filter(({ outside }) => !outside).map(({ path }) => path);
  const outside = rules.flatMap(({ outside }) => outside ?? []);
  await recordStandards(project, keep ? { keep: paths, skip: [] } : { keep: [], skip: paths });
  await recordConsent(project, outside, keep);
}

/** `asked` holds the paths that are not to be put to the person again, and gains those that are put now. */
export async function askAboutRules(
  project: Project,
  dialog: Dialog,
  survey: () => Survey,
  asked: Set<string>,
): Promise<Survey> {
  // An answer can bring to light imports that need an answer of their own.
  for (let now = survey(); ; now = survey()) {
    const open = openQuestions(now).filter(({ path }) => !asked.has(path));
    if (open.length === 0) return now;
    const inside = open.filter(({ outside }) => !outside);
    const batch = inside.length > 0 ? inside : open;
    for (const { path } of batch) asked.add(path);
    if (await askAbout(project, dialog, batch, now)) continue;
    const left = survey();
    for (const { path } of openQuestions(left)) asked.add(path);
    return left;
  }
}

/** False when a question was dismissed. */
async function askAbout(project: Project, dialog: Dialog, rules: readonly Rule[], survey: Survey): Promise<boolean> {
  const followers = Map.groupBy(
    survey.rules.filter(({ status, outside }) => status === "follows" && !outside),
    ({ via }) => via,
  );
  const withFollowers = (rule: Rule): string => {
    const paths = new Set([rule.path]);
    for (const path of paths) for (const follower of followers.get(path) ?? []) paths.add(follower.path);
    return describe(rule) + (paths.size > 1 ? `, which brings ${listOf([...paths].slice(1), 5)}` : "");
  };
  const outside = rules.some((rule) => rule.outside);
  const many = rules.length > 1;
  const keep = many ? "Keep all" : "Keep";
  const skip = many ? "Skip all" : "Skip";
  const files = plural(rules.length, outside ? "file" : "rule file");
  const answer = await dialog.choose<"keep" | "skip" | "each">({
    title: outside
      ? `This project's rules lead to ${files} outside it. Read and send ${many ? "them" : "it"} to the model?`
      : `Found ${files} that Pi does not load. Pass ${many ? "them" : "it"} on to the model?`,
    body: `${bullets(rules.map(withFollowers), outside ? rules.length : 20)}\n\n${
      outside ? "Your answer holds on this machine only." : `Your answer is listed in ${STANDARDS_FILE}.`
    }`,
    // Enter takes the first, which must not hand over a private file.
    options: { ...(outside ? { skip, keep } : { keep, skip }), ...(many && { each: "Choose one by one" }) },
  });
  if (answer === undefined) return false;
  if (answer !== "each") await decide(project, rules, answer === "keep");
  else {
    for (const [index, rule] of rules.entries()) {
      const one = await dialog.choose({
        title: `${index + 1} of ${rules.length}: ${withFollowers(rule)}`,
        body: shorten(rule.text.split("\n", 12).join("\n"), PREVIEW_CHARS),
        options: outside ? { skip: "Skip", keep: "Keep" } : { keep: "Keep", skip: "Skip" },
      });
      if (one === undefined) return false;
      await decide(project, [rule], one === "keep");
    }
  }
  return true;
}
