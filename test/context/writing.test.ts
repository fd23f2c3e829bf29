import { expect, test } from "vitest";
import { buildNotes } from "../../src/context/build.ts";
import { needNotes } from "../../src/context/notes.ts";
import { staleModules } from "../../src/context/staleness.ts";
import { updateNotes } from "../../src/context/update.ts";
import { CODE, edc, MANIFEST, shelf } from "./shelf.ts";

const LOANS = ".belay/context/modules/loans.md";
const EDC_MANIFEST = "edc-context/manifest.json";

test("progress gives its count before any colon, where Pi's status line ends", async () => {
  const { project } = await shelf();
  const lines: string[] = [];
  const readers = {
    window: 100_000,
    read: async () => ({ ended: "failed", reason: "No." }),
    spent: () => ({ tokens: 0, dollars: 0 }),
  };
  await buildNotes(project, {}, async () => readers, { progress: (line) => lines.push(line) });
  expect(lines.at(-1)).toMatch(/^Module notes, 3 of 3: \w+ failed$/);
});

test("an update redoes what changed and what imports it, and hand edits survive", async () => {
  const { box, project, run } = await shelf();
  const stale = () => staleModules(project, needNotes(project));
  expect((await run(buildNotes)).asked).toEqual(["cli", "loans", "photos"]);
  expect(needNotes(project).route("tests/ledger.test.ts")).toMatchObject({ module: "loans" });
  box.sh("git add -A; git commit -qm Notes");
  expect((await run(updateNotes, { base: "HEAD~1" })).asked).toEqual([]);
  expect(box.git("status", "--porcelain")).toBe("");

  box.write(LOANS, box.read(LOANS).replace("- Lasting.", "- By hand."));
  box.sh(`echo "Mine." >> .belay/context/index.md; echo "// x" >> src/loans/ledger.ts`);
  box.write(
    ".belay/context/manifest.json",
    box.read(".belay/context/manifest.json").replace("Is cli 1.", "My summary."),
  );
  expect(await stale()).toEqual(["loans"]);
  expect((await run(updateNotes)).asked).toEqual(["cli", "loans"]);
  expect(box.read(LOANS)).toBe(
    "# Module: loans\n\n## Purpose\n\nIs loans 3.\n\n## Invariants\n\n- Rule 3.\n- By hand.\n",
  );
  expect(box.read(".belay/context/index.md")).toMatch(/My summary.*Is loans 3.*Mine\./s);
  box.sh("git add -A; git commit -qm More");
  expect(await stale()).toEqual([]);

  box.sh(`echo "// y" >> src/loans/format.ts; mkdir src/fees; echo "export {}" > src/fees/a.ts`);
  expect((await run(updateNotes)).asked).toEqual(["fees", "loans"]);
  box.sh(`echo "// z" >> src/loans/ledger.ts`);
  expect((await run(updateNotes, {}, ["cli"])).ok).toBe(false);
  expect(await stale()).toEqual(["cli"]);
});

test("EDC's notes are updated where they are, with their text and unknown keys", async () => {
  const { box, project, run } = await shelf({ files: edc() });
  expect(await staleModules(project, needNotes(project))).toEqual(["cli", "loans"]);
  box.write(EDC_MANIFEST, JSON.stringify({ ...MANIFEST, sourceCommit: box.git("rev-parse", "HEAD") }));
  box.sh(`echo "// x" >> src/cli/main.ts; git commit -qam Edit`);
  expect((await run(updateNotes)).asked).toEqual(["cli"]);
  expect(JSON.parse(box.read(EDC_MANIFEST))).toMatchObject({ reports: MANIFEST.reports, modules: MANIFEST.modules });
  expect(box.read("edc-context/modules/cli.md")).toMatch(/NOTE-CLI.*Rule 1/s);
  expect(box.git("diff", "--name-only")).not.toContain("index.md");
  expect([box.exists(".belay"), await staleModules(project, needNotes(project))]).toEqual([false, []]);
});

test("a broken manifest is replaced only by force, once the new notes are whole, and the mode survives", async () => {
  const files = edc();
  const broken = files[EDC_MANIFEST].slice(0, -30);
  const { box, project, run } = await shelf({ files: { ...files, [EDC_MANIFEST]: broken } });
  await expect(run(buildNotes)).rejects.toThrow("not valid JSON");
  expect((await run(buildNotes, { force: true }, ["loans"])).ok).toBe(false);
  expect(box.git("status", "--porcelain")).toBe("");
  const { asked, text } = await run(buildNotes, { force: true });
  expect(asked).toEqual(["loans"]);
  expect(box.read(`${/kept in (.*)/.exec(text)?.[1]}/${EDC_MANIFEST}`)).toBe(broken);
  expect(needNotes(project).manifest.policy?.defaultMode).toBe("inject");
});

test("no name, path or link in a manifest leads outside the project", async () => {
  const { box, project, run } = await shelf({
    files: edc({ modules: [{ name: "../../../up", match: { prefixes: [""] } }] }),
  });
  await run(updateNotes);
  expect(box.exists("edc-context/modules/up.md")).toBe(true);
  for (const doc of ["../out.md", `${box.root}/out.md`, ".git/x.md", "src/cli/main.ts"]) {
    box.write(EDC_MANIFEST, JSON.stringify({ ...MANIFEST, modules: [{ name: "a", doc }] }));
    expect(() => needNotes(project)).toThrow("not a Markdown file in the project");
  }
  box.write(EDC_MANIFEST, JSON.stringify(MANIFEST));
  box.sh("echo private > ../out.md; ln -sf ../../../out.md edc-context/modules/cli.md");
  expect(needNotes(project).noteOf("cli")).toBeUndefined();
  await expect(run(updateNotes)).rejects.toThrow("leads outside");
  expect(box.read("../out.md")).toBe("private\n");
  box.sh("rm edc-context/modules/cli.md; printf 'caf\\351' > edc-context/modules/cli.md");
  await expect(run(updateNotes)).rejects.toThrow("cli.md is not UTF-8");
});

test("--focus, --ignore and .edcignore narrow a build, with no repository too", async () => {
  const { box, project, run } = await shelf({ git: false, files: { ...CODE, ".edcignore": "\uFEFFsrc/photos/\r\n" } });
  await expect(run(buildNotes, { focus: ["photos"] })).rejects.toThrow("The modules are: cli, loans");
  expect((await run(buildNotes, { focus: ["CLI"] })).asked).toEqual(["cli"]);
  expect((await run(buildNotes)).asked).toEqual(["loans"]);
  expect((await run(buildNotes, { force: true, ignore: ["src/cli"] })).asked).toEqual(["loans", "photos"]);
  expect([box.exists(".belay/context/modules/cli.md"), await staleModules(project, needNotes(project))]).toEqual([
    false,
    [],
  ]);
});
