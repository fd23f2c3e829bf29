import { expect, test } from "vitest";
import { reconcileSkills } from "../../../src/skills/slices.ts";
import { kitchen, person, skillText, TEA } from "../../skills/fixtures.ts";
import { PACKAGE_ROOT } from "../../support/environment.ts";
import { sandbox } from "../../support/sandbox.ts";
import { write } from "../../support/steps.ts";
import { textOf } from "../../support/transcript.ts";

const BUNDLED =
  "audit brainstorming escalation execution find-skills grill-me init planning review skill-creator verification".split(
    " ",
  );
const systemOf = ({ requests }) => textOf(requests[0].messages[0]);

async function skillsIn(pi) {
  const { data } = await pi.send({ type: "get_commands" });
  return data.commands.filter(({ source }) => source === "skill");
}

test("installed in Pi, Belay offers its skills within 600 characters, and headless just the same", async () => {
  const box = await sandbox();
  box.write(`${box.agentDir}/settings.json`, JSON.stringify({ packages: [PACKAGE_ROOT] }));
  const pi = await box.rpc([], { bare: true });
  expect((await skillsIn(pi)).map(({ name }) => name)).toEqual(BUNDLED.map((name) => `skill:${name}`));
  await pi.prompt("/skill:grill-me a tea timer");
  expect(pi.told).toMatch(/<skill name="grill-me".*one question at a time.*a tea timer/s);
  const [section] = /<belay_skills>.*<\/belay_skills>/s.exec(systemOf(pi));
  expect(section.match(/^[\w-]+(?=: )/gm)).toEqual(["audit", "escalation", "find-skills", "review", "skill-creator"]);
  // Wherever Belay is installed, up to a path of this length.
  expect(section.replaceAll(PACKAGE_ROOT, "x".repeat(150)).length).toBeLessThanOrEqual(600);
  expect(systemOf(pi)).not.toContain("<available_skills>");

  const headless = await box.agent([], { prompt: "/skill:grill-me a tea timer" });
  expect(systemOf(headless)).toContain(section);
  const request = ({ requests }) => requests[0].messages.map(textOf).find((text) => text.startsWith("<skill "));
  expect(request(headless)).toBe(request(pi));
});

test("loaded twice, each skill is there once; the user's wins; a clone's is off until trusted", async () => {
  const box = await sandbox({ files: { [TEA]: skillText("tea-brewing") } });
  box.write(`${box.agentDir}/settings.json`, JSON.stringify({ packages: [PACKAGE_ROOT] }));
  box.write(`${box.agentDir}/skills/planning/SKILL.md`, skillText("planning", "My own way."));
  const pi = await box.rpc();
  const skills = await skillsIn(pi);
  expect(skills).toHaveLength(BUNDLED.length);
  expect(skills.find(({ name }) => name === "skill:planning").description).toBe("My own way.");
  await pi.prompt("Hello");
  expect(systemOf(pi)).not.toContain("tea-brewing");
  expect(pi.notices).toEqual([expect.stringMatching(/skills trust`: tea-brewing$/)]);

  expect(await box.belay(["skills", "trust", "--yes"])).toMatchObject({ code: 0 });
  expect(systemOf(await box.agent([]))).toContain("<name>tea-brewing</name>");
  expect(box.git("status", "--porcelain")).toBe("");
});

test("a skill that the agent wrote goes with its slice, unless a person had a hand in it", async () => {
  const { box, project, equip } = await kitchen();
  const jam = ".belay/skills/jam/SKILL.md";
  await equip(["tea-brewing", "jam"], { dialog: person("create", "create") });
  box.write(".belay/skills/jam/mine.md", "Plums.");
  await box.agent([write(TEA, "Draft"), write(TEA, skillText("tea-brewing")), write(jam, skillText("jam"))]);
  expect(await equip(["tea-brewing"])).toMatch(/^Read these/);
  await reconcileSkills(project, "tea", []);
  expect([box.exists(TEA), box.exists(jam)]).toEqual([false, true]);
});
