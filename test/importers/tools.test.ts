import { expect, test } from "vitest";
import { bodyOf } from "../../src/memory/entries.ts";
import { EVERYTHING, GEDPI, GSD_LITE, OPENSPEC, orchard, SPEC_KIT } from "./orchard.ts";

const withoutKeys = (text) => text.replace(/\s*<!-- \w+ \w{12} -->/g, "");

test("every line of every source is under .belay, as Markdown", async () => {
  const { run, memory } = await orchard(EVERYTHING);
  expect((await run()).problems).toEqual([]);
  const markdown = Object.entries(memory()).filter(([path]) => path.endsWith(".md"));
  const kept = new Set(markdown.flatMap(([, text]) => text.split("\n")));
  const lines = Object.values(EVERYTHING).flatMap((text) => text.split("\n"));
  expect(lines.filter((line) => line.trim() && !kept.has(line))).toEqual([]);
  const others = Object.keys(memory()).filter((path) => !path.endsWith(".md"));
  expect(others).toEqual([".gitattributes", "VERSION", "skills/scales/zero.sh"]);
});

test("GedPi's memory arrives without its blanks", async () => {
  const { run, memory, notes } = await orchard(GEDPI);
  await run();
  expect(withoutKeys(memory()["PROJECT.md"])).toBe(
    "# Project\n\n## Goal\n\nWeigh each crate of apples.\n\n## Constraints\n\n- The scale has no network.\n",
  );
  expect(memory()["PATTERNS.md"]).toBeUndefined();
  expect(notes().map(({ type, title }) => `${type} ${title}`)).toEqual([
    "INBOX Sort by variety.",
    "DECISION Store grams as whole numbers.",
    "BLOCKER The scale is away",
    "BLOCKER No cable fits",
    "CHECKPOINT Where GedPi stood: T02",
  ]);
  expect(notes()[1]).toMatchObject({ at: "2026-03-04", copies: [{ source: { path: ".belay/DECISIONS.md" } }] });
  expect(bodyOf(notes()[1])).toBe("- Why: Fractions drifted.");
  expect(bodyOf(notes()[4])).toMatch(/^Next: Subtract the tare\.$/m);
  expect(memory()["STANDARDS.md"].match(/^- .*/gm)).toEqual([
    expect.stringMatching(/\[x\].*CLAUDE.md/),
    expect.stringMatching(/\[ \].*GEMINI.md/),
  ]);
  expect(memory()["skills/scales/SKILL.md"]).toBe(GEDPI[".ged/project-skills/scales/SKILL.md"]);
});

test("GedPi's open tasks are slices, its tests are notes, and finished work is archived", async () => {
  const { run, memory, plans } = await orchard(GEDPI);
  await run();
  expect(Object.keys(plans())).toEqual(["archive/imported-first", "work/imported-feat-tare", "work/imported-zebra"]);
  const { plan, ticked, text } = plans()["work/imported-feat-tare"];
  expect(ticked).toEqual([]);
  expect(plan.slices).toMatchObject([
    { id: "T02", files: ["src/tare.ts"], dependsOn: [], skills: ["scales"], checks: [] },
    { id: "T03", files: ["**"], dependsOn: ["T02"], checks: [] },
  ]);
  expect(plan.criteria.map(({ text }) => text)).toEqual(["net is right", "`a | b` prints", "Show gross | net"]);
  expect(plan.assumptions).toContainEqual(expect.stringContaining("No file was named for T03"));
  expect(text).toContain("not proven: T01 Weigh an empty crate");
  expect(text).toContain("- Note: TESTS.md says: touch ran.txt");
  expect(plans()["archive/imported-first"].ticked).toEqual(["T01"]);
  expect(memory()["HISTORY.md"]).toMatch(/^- .*First crate.*not proven/m);
  expect(memory()["settings.json"]).toBeUndefined();
});

test("version 1 keeps its one work at the top", async () => {
  const { run, plans, notes } = await orchard({
    ".ged/VERSION": "1\n",
    ".ged/SPEC.md": GEDPI[".ged/work/feat-tare/SPEC.md"],
    ".ged/TASKS.md": "# Tasks\n\n- [x] T01 Weigh\n- [ ] T02 Subtract\n",
    ".ged/SESSION-SUMMARY.md":
      "# Session Summary\n\n## Recent progress\n\n-\n\n## Next handoff notes\n\n- Ask Monday\n",
  });
  await run();
  expect(plans()["work/imported-ged"].plan).toMatchObject({
    title: "Tare",
    slices: [{ id: "T02", title: "Subtract" }],
  });
  expect(notes().map(bodyOf)).toEqual([expect.stringMatching(/^Next: Ask Monday\n/)]);
});

test("GSD-Lite's entries keep their ids and words, and new ones take ids that were never used", async () => {
  const { run, memory, notes } = await orchard(GSD_LITE);
  await run();
  const log = GSD_LITE["gsd-lite/WORK.md"];
  expect(withoutKeys(memory()["LOG.md"])).toContain(log.slice(log.indexOf("### [LOG-007]")));
  const seen = notes().map(({ ref, type, closed, copies }) => [ref, type, Boolean(closed), copies.length]);
  expect(seen.sort()).toEqual([
    ["LOG-007", "DECISION", true, 1],
    ["LOG-008", "PIVOT", false, 1],
    ["LOG-008b", "OUTREACH", false, 0],
    ["LOG-013", "BLOCKER", false, 0],
    ["LOG-014", "CHECKPOINT", false, 0],
    ["LOOP-003", "INBOX", true, 0],
    ["LOOP-004", "INBOX", false, 0],
    ["LOOP-005", "INBOX", false, 0],
  ]);
  expect(notes().at(-1).at).toBe("2026-04-03 11:00");
  expect(bodyOf(notes().at(-1))).toMatch(/^Next: Sum the crates by day\n/);
  expect(withoutKeys(memory()["PROJECT.md"])).toBe("# Orchard\n\n## What This Is\n\nA tally of crates.\n");
  expect(memory()["ARCHITECTURE.md"]).toBeUndefined();
  expect(memory()["imported/gsd-lite/WORK.md"]).not.toContain("[LOG-007]");
});

test("a spec-kit phase is a slice whose criteria are its open tasks", async () => {
  const { run, memory, plans } = await orchard({ ...SPEC_KIT, "specs/000-old/tasks.md": "- [X] T001 Begin\n" });
  expect((await run()).remarks).toEqual(["Finished, so left where it is: specs/000-old."]);
  expect(Object.keys(plans())).toEqual(["work/imported-001-grades", "work/imported-002-prices"]);
  const { plan, text } = plans()["work/imported-001-grades"];
  expect(plan).toMatchObject({ title: "Grades", goal: expect.stringMatching(/^Grade apples by size\n/) });
  expect(plan.slices).toMatchObject([
    {
      title: "Sizes",
      files: ["test/size.test.ts", "src/grades/size.ts"],
      criteria: ["T003", "T004", "FR-001", "SC-001"],
    },
  ]);
  expect(plan.criteria[2].text).toBe("Each apple MUST get one grade");
  expect(text).toMatch(/not proven: T002/);
  expect(plans()["work/imported-002-prices"].plan.assumptions[0]).toContain("had no tasks");
  expect(memory()["PROJECT.md"]).toMatch(/## Constraints\n\n- Follow .*\n- I. Offline: Nothing needs a network.\n\n/);
});

test("an OpenSpec change brings its requirements and their scenarios", async () => {
  const { run, memory, plans } = await orchard({
    ...OPENSPEC,
    "openspec/changes/archive/old/tasks.md": "- [ ] 1 No\n",
  });
  await run();
  expect(Object.keys(plans())).toEqual(["work/imported-add-bins"]);
  expect(plans()["work/imported-add-bins"].plan).toMatchObject({
    goal: expect.stringMatching(/^Crates are too small/),
    slices: [{ title: "Bins", files: ["src/bin.ts"] }],
    criteria: [
      { id: "T1.2" },
      { id: "T1.2.1", text: "Cap it" },
      { text: "Bin size: A bin SHALL hold 20 crates. (Scenario: Full. WHEN one more arrives THEN it is refused)" },
      { text: "No longer holds: Sacks: Reason: They bruise." },
    ],
  });
  expect(memory()["PROJECT.md"]).toContain("## Constraints\n\nWeights are metric.");
});

test("files saved with a BOM and CRLF give the same memory", async () => {
  const saved = Object.entries(EVERYTHING).map(([path, text]) => [path, `\uFEFF${text.replaceAll("\n", "\r\n")}`]);
  const results = [];
  for (const files of [EVERYTHING, Object.fromEntries(saved)]) {
    const { run, memory } = await orchard(files);
    await run();
    const own = Object.entries(memory()).filter(([path]) => !path.startsWith("skills/"));
    results.push(own.map(([path, text]) => [path, text.replace(/\S+ \S+ UTC/g, "")]));
  }
  expect(results[1]).toEqual(results[0]);
});
