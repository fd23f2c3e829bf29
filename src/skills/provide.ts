/** Gets a slice the skills that it names, asking a person about any that is missing or not trusted. */
import { dirname } from "node:path";
import { withMemory } from "../memory/writing.ts";
import type { Dialog } from "../system/dialog.ts";
import { Fault } from "../system/fault.ts";
import { type Project, relativePosix } from "../system/project.ts";
import { shorten } from "../system/text/wording.ts";
import { isNamed, readCatalogue, type Skill } from "./catalogue.ts";
import { describeCandidate, fetchSkill, folderNamed, installQuestion, installSkill } from "./install.ts";
import { CREATED, recordUse, restore, withUse } from "./lifetime.ts";
import { changeLocal, readLocal, trustKeys, type Use } from "./local.ts";
import { type KnownSkill, keyOf, SKILLS_FOLDER, slugOf } from "./places.ts";
import { addEntry, entryOf } from "./record.ts";

export interface Means {
  dialog?: Dialog | undefined;
  known: readonly KnownSkill[];
  signal?: AbortSignal | undefined;
}

export type Provision = { kind: "read"; skill: KnownSkill } | { kind: "create" | "without"; name: string };

export async function provide(project: Project, name: string, use: Use, means: Means): Promise<Provision> {
  const without: Provision = { kind: "without", name };
  const local = readLocal(project);
  const declined = `${use.work}/${keyOf(name)}`;
  const dialog = local.declined.includes(declined) || means.signal?.aborted ? undefined : means.dialog;
  const decline = (): Promise<void> =>
    withMemory(project, () => changeLocal(project, (now) => ({ declined: [...now.declined, declined] })));
  const find = (): Skill | undefined => {
    const namesakes = readCatalogue(project, means.known).skills.filter((skill) => isNamed(skill, name));
    return namesakes.find(({ trusted }) => trusted) ?? namesakes[0];
  };

  let skill = find();
  const copy = local.shelved.find((shelved) => keyOf(shelved.name) === keyOf(name));
  if (!skill && copy) {
    await withMemory(project, () => restore(project, copy, withUse(copy.uses, use)));
    skill = find();
  }
  if (!skill) {
    const create: Provision = { kind: "create", name: slugOf(name) };
    if (local.trusted.includes(keyOf(name)) && entryOf(project, name)?.source === CREATED) {
      await withMemory(project, () => recordUse(project, create.name, use));
      return create;
    }
    const answer = dialog && (await askForMissing(project, name, use, { ...means, dialog }));
    if (answer === "create") return create;
    if (answer === "without") await decline();
    skill = answer === "install" ? find() : undefined;
    if (!skill) return without;
  }
  const { folder, name: own } = skill;
  if (!skill.trusted) {
    const answer = await dialog?.choose({
      title: `Slice ${use.slice} names the skill ${own}, which was not installed on this machine. Trust it?`,
      body: `${shorten(skill.description, 1024)}\nIts files are in ${relativePosix(project.root, dirname(skill.path))}.`,
      options: { trust: "Trust it", without: "Go without it" },
    });
    if (answer === "without") await decline();
    if (answer !== "trust") return without;
    await withMemory(project, () => trustKeys(project, [keyOf(own)]));
  }
  if (folder) await withMemory(project, () => recordUse(project, folder, use));
  return { kind: "read", skill };
}

/** Carries out the answer. A source that fails or is turned down leads back to the question. */
async function askForMissing(
  project: Project,
  name: string,
  use: Use,
  { dialog, signal }: Means & { dialog: Dialog },
): Promise<"install" | "create" | "without" | undefined> {
  const slug = slugOf(name);
  const taken = folderNamed(project, name);
  let body = taken ? `${SKILLS_FOLDER}/${taken} does not load; \`belay skills\` says why.` : "";
  while (!signal?.aborted) {
    const answer = await dialog.choose<"install" | "create" | "without">({
      title: `Slice ${use.slice} names the skill ${name}, which is missing.`,
      body,
      options: {
        without: "Go without it",
        ...(!taken && { install: "Install it from a folder, git URL or npm package" }),
        ...(!taken &&
          slug &&
          keyOf(slug) === keyOf(name) && { create: `Have the agent write it in ${SKILLS_FOLDER}/${slug}` }),
      },
    });
    if (answer === "create")
      await withMemory(project, () => {
        addEntry(project, { name: slug, source: CREATED, hash: undefined, managed: true, uses: [use] });
        trustKeys(project, [keyOf(slug)]);
      });
    if (answer !== "install") return answer;
    const source = await dialog.input(`Where is ${name}? A folder, a git URL or npm:<package>`);
    if (source === undefined) return undefined;
    try {
      const candidate = await fetchSkill(project, { source, cwd: project.root, name, signal });
      dialog.show(describeCandidate(candidate));
      const consent = await dialog.choose(installQuestion(candidate));
      if (consent === undefined) return undefined;
      if (consent === "install") return await installSkill(project, candidate, use).then(() => "install");
      body = "";
    } catch (cause) {
      if (!(cause instanceof Fault)) throw cause;
      body = `Nothing was installed. ${cause.message}`;
    }
  }
  return undefined;
}
