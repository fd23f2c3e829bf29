import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { decide, describe, openQuestions } from "../../standards/decide.ts";
import { findNested } from "../../standards/find.ts";
import { plainPath } from "../../standards/list.ts";
import { STANDARDS_FILE } from "../../standards/places.ts";
import type { Rule, Status } from "../../standards/rule.ts";
import { type Survey, surveyStandards } from "../../standards/survey.ts";
import { Fault } from "../../system/fault.ts";
import { needPerson, OWN_TERMINAL } from "../../system/package.ts";
import { type Project, relativePosix } from "../../system/project.ts";
import { bullets, tokensOf } from "../../system/text/wording.ts";
import type { Answer, Console, Invocation } from "./console.ts";

const HEADINGS: Record<Status, string> = {
  kept: "Kept",
  skipped: "Skipped",
  undecided: "Undecided, and not sent",
  follows: "Decided with the file they come with",
  pi: "Loaded by Pi itself",
};

export async function standards({ words: [action, ...paths] }: Invocation, io: Console): Promise<Answer> {
  if (action !== undefined && action !== "keep" && action !== "skip") {
    throw new Fault(
      `"${action}" is not an action. Use \`belay standards\`, or add \`keep\` or \`skip\` and any paths.`,
    );
  }
  if (action) needPerson(`\`belay standards ${action}\``, OWN_TERMINAL);
  const project = await io.project();
  const surroundings = { cwd: io.cwd, nested: await findNested(project) };
  const survey = surveyStandards(project, surroundings);
  if (!action) return listing(survey);
  // Leaving the project takes consent to that very file.
  const open = openQuestions(survey).filter(({ outside }) => !outside || action === "skip");
  const chosen = paths.length > 0 ? paths.flatMap((path) => rulesAt(project, io.cwd, survey, path)) : open;
  await decide(project, chosen, action === "keep");
  return listing(surveyStandards(project, surroundings));
}

/** A path is read from the working folder, or else as the listing shows it. A folder means the rules inside it. */
function rulesAt(project: Project, cwd: string, { rules, problems }: Survey, written: string): Rule[] {
  const absolute = resolve(realpathSync.native(cwd), written);
  for (const name of [plainPath(relativePosix(project.root, absolute)), plainPath(written), absolute]) {
    const exact = rules.filter(({ path, outside }) => path === name || outside === name);
    const below = rules.filter(({ path, outside }) => !outside && (name === "." || path.startsWith(`${name}/`)));
    const named = exact.length > 0 ? exact : below;
    const ours = named.filter(({ status }) => status !== "pi");
    if (ours.length > 0) return ours;
    if (named.length > 0) throw new Fault(`Pi loads ${written} itself, so there is nothing to decide.`);
  }
  throw new Fault(
    problems.find((problem) => problem.includes(written)) ??
      `${written} is not among the rules that \`belay standards\` lists. To add a Markdown file of your own, list it in ${STANDARDS_FILE}.`,
  );
}

function listing(survey: Survey): Answer {
  const { rules, problems, missing } = survey;
  const open = openQuestions(survey);
  const group = (heading: string, lines: string[]): string[] =>
    lines.length > 0 ? [`${heading}:\n${bullets([...new Set(lines)], Number.POSITIVE_INFINITY)}`] : [];
  const asked = new Set(open.map(({ path }) => path));
  const isIdle = ({ status, path }: Rule): boolean => status === "undecided" && !asked.has(path);
  const parts = [
    ...Object.entries(HEADINGS).flatMap(([status, heading]) =>
      group(heading, rules.filter((rule) => rule.status === status && !isIdle(rule)).map(describe)),
    ),
    ...group("With nothing to send", rules.filter(isIdle).map(describe)),
    ...group("Kept, but not here", missing),
    ...group("Not read", problems),
  ];
  if (open.length > 0) parts.push("Decide with `belay standards keep` or `belay standards skip`, and any paths.");
  if (open.some(({ outside }) => outside)) parts.push("A file outside the project is kept only when you name it.");
  const shown = rules.map(({ text, wayDown: _wayDown, ...rule }) => ({ ...rule, tokens: tokensOf(text) }));
  return {
    code: 0,
    text: parts.join("\n\n") || "No rule files were found.",
    json: { rules: shown, undecided: [...asked], missing, problems },
  };
}
