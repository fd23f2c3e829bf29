import { expect, test } from "vitest";
import { reconcileSkills } from "../../src/skills/slices.ts";
import { fitting } from "../../src/skills/suggest.ts";
import { kitchen, person, RECORD, skillText, TEA } from "./fixtures.ts";

test("a slice that names no skill, or a bundled one, writes nothing", async () => {
  const { box, project, equip } = await kitchen();
  expect(await equip([])).toBe("");
  expect(await equip(["Grill Me"])).toMatch(/^Read .*\n- grill-me: .*SKILL.md$/);
  expect(await equip(["audio"])).toMatch(/^Go on without .*: audio$/);
  await reconcileSkills(project, "tea", []);
  expect([box.exists(".belay"), box.exists(project.local)]).toEqual([false, false]);
});

test("the user's skill wins over a bundled one, and one that Pi loaded needs no further trust", async () => {
  const { box, equip } = await kitchen({ ".pi/skills/pdf/SKILL.md": skillText("pdf") });
  box.write(`${box.agentDir}/skills/mine/SKILL.md`, skillText("planning"));
  expect(await equip(["PLANNING"])).toContain(`${box.agentDir}/skills/mine/SKILL.md`);
  const path = `${box.dir}/.pi/skills/pdf/SKILL.md`;
  expect(await equip(["pdf"])).not.toContain(path);
  expect(await equip(["pdf"], { known: [{ name: "pdf", description: "", path }] })).toContain(path);
});

test("a managed skill is shown, installed, removed after its last slice, and back after an undo", async () => {
  const { box, project, equip } = await kitchen();
  const dialog = person("install", "../nowhere", "install", "../tea", "install");
  expect(await equip(["Tea_Brewing"], { dialog })).toContain(`${box.dir}/${TEA}`);
  expect(dialog.seen.join("\n")).toMatch(/not a folder.*How to do tea-brewing.*SKILL.md.*notes\/green.md/s);
  await equip(["tea brewing"], { work: "scones", id: "S2" });
  await reconcileSkills(project, "tea", []);
  expect(box.read(RECORD)).toContain("Used by: tea/S1 (done), scones/S2\n");
  await reconcileSkills(project, "scones", [{ id: "S3" }]);
  expect([box.exists(TEA), box.exists(RECORD)]).toEqual([false, false]);
  for (const _ of [1, 2]) {
    await reconcileSkills(project, "tea", [{ id: "S1" }]);
    expect(box.read(TEA)).toBe(skillText("tea-brewing"));
    expect(box.read(RECORD)).toContain("Used by: tea/S1, scones/S2 (done)\n");
  }
  await reconcileSkills(project, "tea", [{ id: "S2" }]);
  expect(box.exists(TEA)).toBe(false);
  expect(await equip(["tea-brewing"], { id: "S2" })).toContain(TEA);
});

test.each([
  ["only its line endings changed", false, TEA, (text) => text.replaceAll("\n", "\r\n")],
  ["the record was saved on Windows", false, RECORD, (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`],
  ["it was edited", true, TEA, (text) => `${text}Milk last.\n`],
  ["a person ended its management", true, RECORD, (text) => text.replace("yes", "no")],
  ["a use cannot be read", true, RECORD, (text) => text.replace("tea/S1", "tea/S1, the next one")],
  ["the record has a conflict", true, RECORD, (text) => `<<<<<<< ours\n${text}=======\n>>>>>>> theirs\n`],
  ["the record is not text", true, RECORD, (text) => `\0${text}`],
])("when %s, the skill stays: %s", async (_name, stays, path, change) => {
  const { box, project, install } = await kitchen();
  await install();
  box.write(path, change(box.read(path)));
  await reconcileSkills(project, "tea", []);
  expect(box.exists(TEA)).toBe(stays);
});

test("a skill added by command or by hand is never removed, and the latter needs trust once", async () => {
  const { box, project, equip, command } = await kitchen({ ".belay/skills/jam/SKILL.md": skillText("jam") });
  await command(["add", "../tea"]);
  expect(await equip(["jam"])).toMatch(/^Go on without/);
  expect(await equip(["jam", "tea-brewing"], { dialog: person("trust") })).toMatch(/- jam: .*\n- tea-brewing: /);
  expect(await equip(["jam"])).toContain("- jam: ");
  await reconcileSkills(project, "tea", []);
  expect([box.exists(TEA), box.exists(".belay/skills/jam")]).toEqual([true, true]);
  expect(box.read(RECORD).match(/Used by: tea\/S1 \(done\)/g)).toHaveLength(2);
});

test.each([
  ["without", /^Go on without/, 0],
  ["create", /skill-creator.SKILL.md, write .*tea-brewing.SKILL.md/, 0],
  [undefined, /^Go on without/, 1],
])("after the answer %s, the model is told %s and the person is asked %i more times", async (answer, told, more) => {
  const { equip } = await kitchen();
  const dialog = person(answer);
  for (const _ of [1, 2]) expect(await equip(["Tea brewing"], { dialog })).toMatch(told);
  expect(dialog.seen).toHaveLength(1 + more);
});

test.each([
  ["an imported section", "# Skills\r\n\r\n## From GedPi\r\n\r\n- tea-brewing [auto] - good\r\n- jam\r\nSource: me"],
  ["prose", "# Skills\n\nOurs are few.\n"],
])("%s in the record survives", async (_name, text) => {
  const { box, project, install } = await kitchen({ [RECORD]: text });
  await install();
  expect(box.read(RECORD).split("## From")[0]).toContain("Used by: tea/S1");
  await reconcileSkills(project, "tea", []);
  expect(box.exists(TEA)).toBe(false);
  expect(box.read(RECORD).trimEnd()).toBe(text.trimEnd());
});

test.each([
  ["Export invoices as PDF", [], ["pdf"]],
  ["Add a column", ["db/migrations/004.sql"], ["db-migrations"]],
  ["Review the table of contents", [], []],
  ["Fix the tests and update the code", ["src/index.ts"], []],
])("the slice %j with %j suggests %j", (title, files, names) => {
  const skills = [
    { name: "pdf", description: "Use when reading or writing PDF files and tables." },
    { name: "db-migrations", description: "Write and test SQL that alters a table." },
    { name: "security-review", description: "Use to fix and update code with tests." },
  ];
  expect(fitting(skills, title, files).map(({ name }) => name)).toEqual(names);
});

test("two skills at most are suggested, and none that is hidden or gone", async () => {
  const { box, equip } = await kitchen();
  const known = ["gone", "hidden", "tea", "jam", "scone"].map((name) => {
    const path = `${box.root}/known/${name}/SKILL.md`;
    if (name !== "gone") box.write(path, skillText(name, `Yes\ndisable-model-invocation: ${name === "hidden"}`));
    return { name, description: "Yes", path };
  });
  const told = await equip([], { title: "Gone: hidden tea, jam and scones", known });
  expect(told.match(/^- \w+/gm)).toEqual(["- tea", "- jam"]);
  expect(box.exists(".belay")).toBe(false);
});
