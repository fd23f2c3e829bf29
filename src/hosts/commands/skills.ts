import { readSources } from "../../memory/reading.ts";
import { withMemory } from "../../memory/writing.ts";
import { isNamed, projectSkills, readCatalogue } from "../../skills/catalogue.ts";
import { describeCandidate, fetchSkill, installQuestion, installSkill, removeSkill } from "../../skills/install.ts";
import { trustKeys } from "../../skills/local.ts";
import { keyOf, SKILLS_FOLDER, SKILLS_RECORD } from "../../skills/places.ts";
import { parseRecord, renderUses } from "../../skills/record-format.ts";
import type { Question } from "../../system/dialog.ts";
import { Fault } from "../../system/fault.ts";
import { inModelShell, needPerson, OWN_TERMINAL } from "../../system/package.ts";
import type { Project } from "../../system/project.ts";
import { bullets, listOf, shorten } from "../../system/text/wording.ts";
import type { Answer, Console, Invocation } from "./console.ts";

const USAGE = "Use `belay skills`, or follow it with `add <source> [name]`, `remove <name>` or `trust [name...]`.";
const RELOAD = "A running Pi sees the change after /reload.";
const HEADINGS = { project: "This project", user: "Yours", bundled: "Bundled" } as const;

export async function skills({ words, options }: Invocation, io: Console): Promise<Answer> {
  const [action = "list", ...rest] = words;
  const [first, second] = rest;
  if (action === "list" && rest.length === 0) return list(await io.project());
  if (!["add", "remove", "trust"].includes(action)) throw new Fault(USAGE);
  needPerson(`\`belay skills ${action}\``, OWN_TERMINAL);
  const project = await io.project();
  /** Undefined when the person agrees; otherwise the command's answer. */
  const withoutConsent = async (shown: string, question: Question<string>): Promise<Answer | undefined> => {
    if (options.yes) return undefined;
    const dialog = options.json ? undefined : io.actor.dialog;
    dialog?.show(shown);
    const reply = await dialog?.choose(question);
    if (reply === "cancel") return answer(1, "Nothing was changed.");
    return reply ? undefined : answer(3, `${dialog ? "" : `${shown}\n\n`}Nothing was changed. To agree, add --yes.`);
  };

  if (action === "add" && first !== undefined && rest.length <= 2) {
    const candidate = await fetchSkill(project, { source: first, cwd: io.cwd, name: second, signal: io.actor.signal });
    const shown = describeCandidate(candidate);
    const refusal = await withoutConsent(shown, installQuestion(candidate));
    if (refusal) return refusal;
    await installSkill(project, candidate);
    return answer(0, `${options.yes ? `${shown}\n\n` : ""}Installed ${SKILLS_FOLDER}/${candidate.name}. ${RELOAD}`);
  }
  if (action === "remove" && first !== undefined && rest.length === 1) {
    const removed = await removeSkill(project, first);
    if (removed === undefined) return answer(1, `${SKILLS_FOLDER} has no skill named "${first}".`);
    return answer(0, `Removed ${SKILLS_FOLDER}/${removed}. ${RELOAD}`);
  }
  if (action !== "trust") throw new Fault(USAGE);

  const own = projectSkills(project).skills;
  const unknown = rest.find((name) => !own.some((skill) => isNamed(skill, name)));
  if (unknown !== undefined) return answer(1, `${SKILLS_FOLDER} has no skill named "${unknown}".`);
  const waiting = own.filter((skill) => !skill.trusted && (!first || rest.some((name) => isNamed(skill, name))));
  if (waiting.length === 0) return answer(0, "No skill is waiting to be trusted.");
  const lines = waiting.map(({ name, description }) => `${name}: ${shorten(description, 1024)}`);
  const refusal = await withoutConsent(bullets(lines, lines.length), {
    title: `Let the agent use these skills from ${SKILLS_FOLDER}?`,
    options: { trust: "Trust them", cancel: "Leave them off" },
  });
  if (refusal) return refusal;
  const names = waiting.map(({ name }) => name);
  await withMemory(project, () => trustKeys(project, names.map(keyOf)));
  return answer(0, `Trusted ${listOf(names)}. ${RELOAD}`);
}

function answer(code: Answer["code"], text: string): Answer {
  return { code, text, json: { ok: code === 0, message: text } };
}

function list(project: Project): Answer {
  const catalogue = readCatalogue(project);
  const record = readSources(project, [SKILLS_RECORD]);
  const entries = parseRecord(record.sources[0]?.text ?? "");
  const unclear = entries
    .filter(({ doubtful }) => doubtful)
    .map(
      ({ name, line }) =>
        `${SKILLS_RECORD}:${line}: ${name} is left alone, for a repeated name or field, a use that is not work/slice, or a merge conflict.`,
    );
  const problems = [...catalogue.problems, ...record.problems, ...unclear];
  const all = catalogue.skills.map(({ folder, ...skill }) => {
    const entry = entries.find(({ name }) => folder !== undefined && keyOf(name) === keyOf(folder));
    // The model may run this command, and must not read what nobody has trusted.
    const description = skill.trusted || !inModelShell() ? skill.description : "";
    return { ...skill, description, source: entry?.source, managed: entry?.managed ?? false, uses: entry?.uses ?? [] };
  });
  const sections = [...Map.groupBy(all, ({ origin }) => origin)].map(([origin, group]) => {
    const lines = group.map(({ name, description, trusted, managed, uses }) => {
      const marks = [!trusted && "not trusted", managed && "managed", uses.length > 0 && `used by ${renderUses(uses)}`];
      const remark = marks.filter(Boolean).join("; ");
      return `${name}${remark && ` (${remark})`}${description && `: ${shorten(description, 100)}`}`;
    });
    return `${HEADINGS[origin]}\n${bullets(lines, lines.length)}`;
  });
  if (problems.length > 0) sections.push(`Problems\n${bullets(problems)}`);
  return { code: 0, text: sections.join("\n\n"), json: { ok: true, skills: all, problems } };
}
