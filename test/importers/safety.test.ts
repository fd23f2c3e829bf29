import { mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { Changes } from "../../src/importers/changes.ts";
import { importAll } from "../../src/importers/import.ts";
import { offerImport } from "../../src/importers/offer.ts";
import { findProject } from "../../src/system/project.ts";
import { EVERYTHING, filesIn, GEDPI, GSD_LITE, orchard, SPEC_KIT } from "./orchard.ts";

const PREFERENCES = '{"preferences":{"autoCommitVerifiedWork":"on"}}';

test("a dry run writes nothing and reports what the real run does, which leaves the originals alone", async () => {
  const { box, run } = await orchard(EVERYTHING);
  box.write(join(box.home, ".gedoc/settings.json"), PREFERENCES);
  const before = filesIn(box.root);
  const dry = await run(true);
  expect(filesIn(box.root)).toEqual(before);
  expect(await run()).toEqual(dry);
  const after = filesIn(box.root);
  expect(after).toMatchObject(before);
  for (const { path } of dry.changes) expect(box.exists(path), path).toBe(true);
  expect((await run()).changes).toEqual([]);
  expect(filesIn(box.root)).toEqual(after);
});

test("nothing returns after an edit, an archive, a switch of branch or a clone", async () => {
  const { box, run, memory } = await orchard(EVERYTHING);
  await run();
  for (const name of ["PROJECT", "LOG", "STANDARDS"]) box.write(`.belay/${name}.md`, "# Mine now\n");
  for (const name of ["imported", "skills", "archive", "INBOX.md"])
    rmSync(join(box.dir, ".belay", name), { recursive: true });
  renameSync(join(box.dir, ".belay/work"), join(box.dir, ".belay/archive"));
  box.git("symbolic-ref", "HEAD", "refs/heads/zebra");
  const edited = memory();
  await run();
  expect(memory()).toEqual(edited);

  box.sh(
    "echo runtime/ > .git/info/exclude; git add -A; git commit -qm Import; git -c core.autocrlf=true clone -q . ../clone",
  );
  const clone = join(box.root, "clone");
  const cloned = filesIn(clone);
  expect((await importAll(await findProject(clone, box.agentDir), { home: box.home })).changes).toEqual([]);
  expect(filesIn(clone)).toEqual(cloned);
});

test("a source that changed adds its new entries and a new copy, and rewrites nothing", async () => {
  const { box, run, memory, notes } = await orchard(GSD_LITE);
  await run();
  const before = memory();
  const grown = `${GSD_LITE["gsd-lite/WORK.md"].replace("weekly", "monthly")}\n### [LOG-020] - [EXEC] - Summed\n`;
  box.write("gsd-lite/WORK.md", grown);
  expect((await run()).remarks).toEqual([expect.stringContaining("gsd-lite/WORK.md has changed")]);
  for (const [path, text] of Object.entries(before)) expect(memory()[path].startsWith(text), path).toBe(true);
  expect(Object.values(memory())).toContain(grown);
  expect(notes().filter(({ title }) => /Summed|Total by week/.test(title))).toHaveLength(2);
  expect((await run()).changes).toEqual([]);
});

test("what the user already has comes first, and stays", async () => {
  const own = {
    "PROJECT.md": "# Mine\r\n\r\nWords",
    "LOG.md": "### [LOG-007] - [NOTE] - Mine\n",
    "STANDARDS.md": "- [ ] CLAUDE.md\n",
    "skills/scales/SKILL.md": "Mine\n",
    "imported/ged/IDEAS.md": "Mine\n",
  };
  const { box, run, memory } = await orchard({ ...GEDPI, ...GSD_LITE });
  for (const [path, text] of Object.entries(own)) box.write(`.belay/${path}`, text);
  const { remarks } = await run();
  for (const [path, text] of Object.entries(own)) expect(memory()[path].slice(0, text.length)).toBe(text);
  expect(memory()["PROJECT.md"]).toContain("\r\nWeigh each crate of apples.\r\n");
  expect(Object.values(memory())).toContain(GEDPI[".ged/IDEAS.md"]);
  expect(remarks).toEqual([expect.stringContaining("LOG-007"), expect.stringContaining("scales/ is yours")]);
});

test("a run that stops after any of its writes is completed by the next", async ({ onTestFinished }) => {
  const few = Object.entries(GEDPI).filter(([path]) => /DECISIONS|IMPORT|scales|first|zebra.TASKS/.test(path));
  const { box, run, memory } = await orchard({
    ...Object.fromEntries(few),
    "gsd-lite/WORK.md": GSD_LITE["gsd-lite/WORK.md"],
  });
  const { quietly } = Changes.prototype;
  onTestFinished(() => void Object.assign(Changes.prototype, { quietly }));
  let [writes, stopAt] = [0, -1];
  Changes.prototype.quietly = function (write) {
    quietly.call(this, () => {
      write();
      if (++writes === stopAt) throw new Error("stopped");
    });
  };
  await run();
  const [whole, all] = [memory(), writes];
  // The copies, which come first, are all alike.
  for (const stop of [1, ...Array.from({ length: 6 }, (_, back) => all - back)]) {
    rmSync(join(box.dir, ".belay"), { recursive: true });
    [writes, stopAt] = [0, stop];
    await expect(run()).rejects.toThrow("stopped");
    if (stop === 1) box.write(".belay/skills/scales/SKILL.md.importing", "Cut sho");
    await run();
    expect(memory(), `after write ${stop}`).toEqual(whole);
  }
});

test("two imports at once write everything once", async () => {
  const { run, notes, memory } = await orchard(GSD_LITE);
  await Promise.all([run(), run()]);
  expect(notes()).toHaveLength(8);
  expect(memory()["LOG.md"].match(/Total by day/g)).toHaveLength(1);
});

test("an unreadable file is named, the rest import, and it follows once it is mended", async () => {
  const { box, run, plans, memory } = await orchard({ ...GEDPI, ".ged/IMPORT-STATE.json": "{\n oops" });
  const tasks = ".ged/work/feat-tare/TASKS.md";
  writeFileSync(join(box.dir, tasks), Buffer.from("caf\xe9", "latin1"));
  mkdirSync(join(box.dir, ".belay/INBOX.md"), { recursive: true });
  expect((await run()).problems).toEqual([
    `${tasks} is not UTF-8 text. Save it as UTF-8.`,
    ".ged/IMPORT-STATE.json:2: not valid JSON.",
    ".belay/INBOX.md is not a file.",
  ]);
  expect(Object.keys(plans())).toEqual(["archive/imported-first", "work/imported-zebra"]);
  box.write(tasks, GEDPI[tasks]);
  rmSync(join(box.dir, ".belay/INBOX.md"), { recursive: true });
  await run();
  expect(plans()["work/imported-feat-tare"].plan.slices).toHaveLength(2);
  expect(memory()["INBOX.md"]).toContain("Sort by variety.");
});

test("links that leave the project are neither read nor written through", async () => {
  const { box, run } = await orchard({ ...GSD_LITE, ".belay/VERSION": "1\n" });
  box.write("../outside/private.md", "Private words\n");
  const outside = join(box.root, "outside");
  symlinkSync(join(outside, "private.md"), join(box.dir, "gsd-lite/NOTES.md"));
  symlinkSync(outside, join(box.dir, ".ged"));
  symlinkSync(join(outside, "private.md"), join(box.dir, ".belay/PROJECT.md"));
  const { problems } = await run();
  expect(problems.map((problem) => /^(\S+) .*leaves the project/.exec(problem)?.[1])).toEqual([
    ".ged",
    "gsd-lite/NOTES.md",
    ".belay/PROJECT.md",
  ]);
  expect(filesIn(outside)).toEqual({ "private.md": "Private words\n" });
  expect(Object.values(filesIn(join(box.dir, ".belay/imported"))).join()).not.toContain("Private");
  expect(box.read(".belay/LOG.md")).toContain("Total by day");
});

test.each([
  [".ged/VERSION", "3\n", /GedPi's format 3.*Update Belay/],
  [".ged/VERSION", "two\n", /expected 1 or 2/],
  [".belay/VERSION", "2\n", /uses format 2.*Update Belay/],
  [".belay/IMPORTED.md", "Format: 2\n", /uses format 2.*Update Belay/],
])("%s holding %j is refused, with nothing written", async (path, text, message) => {
  const { box, run } = await orchard({ ...GEDPI, [path]: text });
  const before = filesIn(box.root);
  await expect(run()).rejects.toThrow(message);
  expect(filesIn(box.root)).toEqual(before);
});

test.each([
  ["now", { asked: 1, imported: true, inEightDays: 1 }],
  ["later", { asked: 1, imported: false, inEightDays: 2 }],
  ["never", { asked: 1, imported: false, inEightDays: 1 }],
  [undefined, { asked: 2, imported: false, inEightDays: 3 }],
])("an offer answered with %s, and then made again", async (answer, expected) => {
  const { box, project } = await orchard(GSD_LITE);
  const titles = [];
  const choose = async ({ title }) => titles.push(title) && answer;
  const offer = () => offerImport(project, { show() {}, choose }, box.home);
  await offer();
  await offer();
  const asked = titles.length;
  const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 8 * 86_400_000);
  await offer().finally(() => clock.mockRestore());
  expect({ asked, imported: box.exists(".belay"), inEightDays: titles.length }).toEqual(expected);
  for (const [path, text] of Object.entries(SPEC_KIT)) box.write(path, text);
  await offer();
  expect(titles.at(-1)).toContain("spec-kit");
});

test("nothing that git ignores reaches a committed file, and the checkpoint says where it is", async () => {
  const { box, run, memory } = await orchard({ ...EVERYTHING, ".gitignore": ".ged/runtime/\ngsd-lite/\n" });
  expect((await run()).remarks.join()).toContain("Git ignores these, so they were left where they are: .ged/runtime/");
  expect(JSON.stringify(memory())).not.toMatch(
    /The scale is away|Buy labels|lifecycleStatus|weekly|imported\/gsd-lite/,
  );
  expect(box.read(".belay/LOG.md")).toContain("Next: Read .ged/runtime/feat-tare/STATE.md, which git ignores");
  expect((await run()).changes).toEqual([]);

  box.write(".git/info/exclude", ".belay/\n");
  await run();
  expect(box.read(".belay/LOG.md")).toContain("The scale is away");
});
