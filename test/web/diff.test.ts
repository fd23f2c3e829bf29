import { structuredPatch } from "diff";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { describeFeedback, diffPage } from "../../src/hosts/web/diff-page.ts";
import { paintRows } from "../../src/hosts/web/diff-paint.ts";
import { rowsOf, spotOf, textOf } from "../../src/hosts/web/diff-rows.ts";
import { diffSheet } from "../../src/hosts/web/diff-sheet.ts";
import { findProject } from "../../src/system/project.ts";
import { CARELESS, seedShelf } from "../review/stage.ts";
import { ring, shop, start, twoSlices } from "../scenarios/shop.ts";
import { child } from "../support/scripted-model.ts";
import { finish, plan, submit } from "../support/steps.ts";

const file = (lines: string[]) => lines.map((line) => `${line}\n`).join("");

function rowsBetween(before: string[], after: string[]) {
  const { hunks } = structuredPatch("a", "b", file(before), file(after), "", "", { context: 0 });
  return rowsOf(
    hunks.map(({ oldStart, newStart, lines }) => ({ oldLine: oldStart, newLine: newStart, lines })),
    file(after),
  );
}

async function sheetOf(box, target?: string, base?: string) {
  return diffSheet(await findProject(box.dir, box.agentDir), { cwd: box.dir, target, base });
}
const pathsOf = async (box, target?: string, base?: string) =>
  (await sheetOf(box, target, base)).files.map(({ path }) => path);

test("rows hold both versions, and painting neither changes their text nor lets any through as markup", async () => {
  const piece = fc.constantFrom("const ", "a", " ", "/*", "*/", "`", '"', "'", "<b>", "&amp;", "😀", "</span>");
  const lines = fc.array(fc.string({ unit: piece, maxLength: 6 }));
  const entities = { "&lt;": "<", "&gt;": ">", "&quot;": '"', "&amp;": "&" };
  const property = fc.asyncProperty(lines, lines, async (before, after) => {
    const rows = rowsBetween(before, after);
    expect([textOf(rows, "old"), textOf(rows, "new")]).toEqual([before.join("\n"), after.join("\n")]);
    expect(rows.flatMap((row) => row.old ?? [])).toEqual(before.map((_, at) => at + 1));
    const bare = (await paintRows("a.ts", rows)).map((html) => html.replace(/<\/?(span|mark)( class="[\w-]+")?>/g, ""));
    expect(bare.join("")).not.toMatch(/[<>]/);
    expect(bare.map((html) => html.replace(/&\w+;/g, (one) => entities[one]))).toEqual(rows.map(({ text }) => text));
  });
  await fc.assert(property, { seed: 8, numRuns: 150 });
});

test("a hunk inside a comment is coloured as one, and only its changed word is marked", async () => {
  const [, , added] = await paintRows("a.ts", rowsBetween(["/*", "if it rains", "*/"], ["/*", "if it snows", "*/"]));
  expect(added).toBe('<span class="s-comment">if it </span><mark><span class="s-comment">snows</span></mark>');
});

describe("a finding on go()", () => {
  test.each([
    ["stays where it was cited", ["a"], ["go()", "a", "go()"], 3, undefined, { side: "new", line: 3 }],
    ["follows its only copy", ["a"], ["a", "b", "go()"], 2, undefined, { side: "new", line: 3 }],
    ["follows an unchanged line", ["go()"], ["a", "go()"], 1, undefined, { side: "new", line: 2 }],
    ["goes with removed code", ["a", "go()"], ["a"], 1, undefined, { side: "old", line: 2 }],
    ["has no line once it is fixed", ["a"], ["a", "stop()"], 2, undefined, undefined],
    ["does not choose among copies", ["a"], ["go()", "a", "go()"], 2, undefined, undefined],
    ["does not jump to an old copy", ["go()", "a"], ["go()", "a", "stop()"], 3, undefined, undefined],
    ["does not jump to a copy that the reviewer saw", ["a"], ["go()", "a", "stop()"], 3, "go()\na\ngo()", undefined],
  ])("%s", (_name, before, after, line, seen, spot) => {
    expect(spotOf(rowsBetween(before, after), { quote: "go()", line }, seen)).toEqual(spot);
  });
});

test("a branch, a commit, a range and --base each choose their files, and comments quote the right side", async () => {
  const box = await seedShelf();
  box.write("notes.md", "```\n");
  expect(await pathsOf(box)).toEqual(["notes.md"]);
  for (const target of ["lend-more", "HEAD~1", "main..lend-more"])
    expect(await pathsOf(box, target)).toEqual(["loans/ledger.js"]);
  await expect(sheetOf(box, "S9")).rejects.toThrow("There is no slice, branch, commit or diff file called S9.");

  const page = diffPage(await sheetOf(box, undefined, "main"));
  box.write("loans/ledger.js", `// Later.\n${CARELESS}`);
  const on = (file, side, line) => ({ file, range: { side, line, endLine: line }, text: "Why?" });
  const feedback = await page.answer({ note: "", comments: [on(1, "new", 1), on(0, "old", 2), on(0, "new", 2)] });
  expect(feedback.comments.map(({ quote }) => quote.trim().slice(0, 6))).toEqual(["if (co", "return", "```"]);
  expect(describeFeedback("it", feedback)).toContain("3. notes.md:1 (new side)\n````\n```\n````\nWhy?");
  await expect(page.answer({ note: "", comments: [on(1, "old", 1)] })).rejects.toThrow("notes.md has no lines");
  await expect(page.answer({ note: "" })).rejects.toThrow("not taken");
});

test("a slice is shown open, with drift, flags and the verifier's findings, and finished", async () => {
  const box = await shop({ roles: { enabled: true, "plan-reviewer": { enabled: false } } });
  const high = { path: "ring.js", line: 1, severity: "high", title: "Mute", quote: "ring = 1", why: "", fix: "" };
  const verifier = child([submit()], { told: "exports.start" });
  const blocker = child([submit(high)], { told: "exports.ring" });
  await box.agent([verifier, blocker, plan(twoSlices()), start, finish(), ring, finish()]);
  box.write("ring.js", "// Rings.\nexports.ring = 1;\n");
  box.sh("rm sum.test.js");

  const open = await sheetOf(box, "s2");
  expect(open.files.map(({ path }) => path)).toEqual(["ring.js", "sum.test.js"]);
  expect(open.facts[0]).toMatchObject({ name: "Proof", state: "unproven" });
  expect(open.notes).toMatchObject([
    { path: "sum.test.js", label: "drift" },
    { path: "sum.test.js", label: "test-removed" },
    { title: "Mute", source: "verifier", spot: { side: "new", line: 2 } },
  ]);
  const finished = { files: [{ path: "start.js" }], facts: [{ name: "Proof", tone: "good" }], notes: [] };
  expect(await sheetOf(box, "S1")).toMatchObject(finished);
  await expect(sheetOf(box, "S1", "main")).rejects.toThrow("takes no --base");
  box.sh("git clone --quiet . ../clone; rm -rf ../clone/.belay/work");
  expect(await sheetOf({ dir: `${box.root}/clone`, agentDir: box.agentDir }, "S1")).toMatchObject(finished);
});

test("slices that were finished without commits are told apart", async () => {
  const box = await shop({ commit: "off" });
  await box.agent([plan(twoSlices()), start, finish(), ring, finish()]);
  expect([await pathsOf(box, "S1"), await pathsOf(box, "S2")]).toEqual([["start.js"], ["ring.js"]]);
});
