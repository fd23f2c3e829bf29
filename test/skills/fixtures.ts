import { onTestFinished, vi } from "vitest";
import { skills } from "../../src/hosts/commands/skills.ts";
import { equipSlice } from "../../src/skills/slices.ts";
import { findProject } from "../../src/system/project.ts";
import { sandbox } from "../support/sandbox.ts";

export const RECORD = ".belay/SKILLS.md";
export const TEA = ".belay/skills/tea-brewing/SKILL.md";

export const skillText = (name, description = `How to do ${name}.`) =>
  `---\nname: ${name}\ndescription: ${description}\n---\n\nWarm the pot.\n`;

/** A person who gives these answers in turn, and then none. */
export function person(...answers) {
  const seen = [];
  const reply = async (text) => {
    seen.push(text);
    return answers.shift();
  };
  return {
    seen,
    choose: ({ title, body }) => reply(`${title}\n${body}`),
    input: reply,
    edit: reply,
    show: (text) => seen.push(text),
  };
}

/** A project with a scratch home, and beside it the folder `../tea`, which holds a skill. */
export async function kitchen(files = {}) {
  const box = await sandbox({ files, commit: false });
  box.write("../tea/SKILL.md", skillText("tea-brewing"));
  box.write("../tea/notes/green.md", "Eighty degrees.\n");
  for (const [name, value] of Object.entries({ ...box.env, PI_SESSION_ID: "", BELAY_CHECK: "" }))
    vi.stubEnv(name, value);
  vi.stubEnv("npm_config_offline", "true");
  onTestFinished(() => void vi.unstubAllEnvs());
  const project = await findProject(box.dir, box.agentDir);
  const equip = (names, { work = "tea", id = "S1", title = "Do it", dialog = undefined, known = [] } = {}) =>
    equipSlice(project, { work, slice: { id, title, files: [], skills: names } }, { dialog, known });
  const command = (words, options = { yes: true }, dialog = undefined) =>
    skills({ words, options }, { cwd: box.dir, project: async () => project, actor: { kind: "person", dialog } });
  const install = (options = {}) =>
    equip(["tea-brewing"], { dialog: person("install", "../tea", "install"), ...options });
  return { box, project, equip, command, install };
}
