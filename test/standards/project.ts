import { askAboutRules } from "../../src/standards/decide.ts";
import { findNested } from "../../src/standards/find.ts";
import { surveyStandards } from "../../src/standards/survey.ts";
import { findProject } from "../../src/system/project.ts";
import { sandbox } from "../support/sandbox.ts";

export const front = (fields, body = "Body.") => `---\n${fields}\n---\n${body}\n`;

/** A project with these files, and a person who gives the listed answers and then dismisses every dialog. */
export async function withRules(files, { git = true, folder = "" } = {}) {
  const box = await sandbox({ files, git, commit: false });
  const project = await findProject(`${box.dir}/${folder}`, box.agentDir);
  const survey = async (surroundings = {}) =>
    surveyStandards(project, { nested: await findNested(project), ...surroundings });
  const statuses = async (surroundings = {}) =>
    Object.fromEntries((await survey(surroundings)).rules.map(({ path, status }) => [path, status]));
  const ask = async (answers, asked = new Set<string>()) => {
    const questions = [];
    const dialog = { choose: async (question) => questions.push(question) && answers.shift() };
    const nested = await findNested(project);
    const { rules } = await askAboutRules(project, dialog, () => surveyStandards(project, { nested }), asked);
    return { questions, rules };
  };
  return { box, project, survey, statuses, ask };
}
