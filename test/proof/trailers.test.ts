import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { belayCommits, withChecksTrailer, withoutTrailers, withTrailers } from "../../src/proof/commit/trailers.ts";
import { findProject } from "../../src/system/project.ts";
import { sandbox } from "../support/sandbox.ts";

const SMALL = { checks: "exact; test passed" };
const slice = (id, work = "w1") => ({ ...SMALL, work, slice: id });

test.each([
  ["Fix it", "Fix it\n\n"],
  ["fix: the sum", "fix: the sum\n\n"],
  ["Fix it\n\nIt was wrong.", "Fix it\n\nIt was wrong.\n\n"],
  ["Fix it\n\nRefs: 12", "Fix it\n\nRefs: 12\n"],
])("the trailers of %j go in its last paragraph of trailers", (message, start) => {
  expect(withTrailers(message, SMALL)).toBe(`${start}Belay-Checks: exact; test passed\n`);
});

test("commits are read back newest first, squashed ones included, and a person's are left out", async () => {
  const box = await sandbox({ commit: false });
  const project = await findProject(box.dir, box.agentDir);
  const commit = (...messages) => {
    box.git("commit", "--allow-empty", "--message", messages.join("\n"));
    return box.git("rev-parse", "HEAD");
  };
  const first = commit(withTrailers("One", slice("S1")));
  const persons = commit("By hand");
  const small = commit(withTrailers("Small", SMALL));
  // `git merge --squash` indents the messages that it joins.
  const squashed = commit("Squash\n", ...["S2", "S3"].map((id) => withTrailers(id, slice(id)).replace(/^/gm, "    ")));
  const mixed = commit(withTrailers("A", slice("S4")), withTrailers("B", slice("S1", "w2")));

  expect(await belayCommits(project, null, mixed)).toMatchObject([
    { commit: mixed, parent: squashed, work: undefined, slices: ["S4", "S1"] },
    { commit: squashed, parent: small, work: "w1", slices: ["S2", "S3"] },
    { commit: small, parent: persons, work: undefined, slices: [] },
    { commit: first, parent: null, work: "w1", slices: ["S1"] },
  ]);
  expect((await belayCommits(project, first, small)).map(({ commit }) => commit)).toEqual([small]);
  expect(await belayCommits(project, null, null)).toEqual([]);
});

test("no trailer's line is over 100 characters, and git and Belay read each back whole, also from a squash", async () => {
  const box = await sandbox();
  const project = await findProject(box.dir, box.agentDir);
  const names = ["unit", "integration", "typecheck", "lint", "format", "licences", "S1#1", "S1#2"];
  const checks = `exact; ${names.map((name) => `${name} passed (flaky, regression-only)`).join(", ")}`;
  const work = `imported-${"long-".repeat(30)}name`;
  const message = withTrailers("feat: add tea", { work, slice: "S1", checks, review: "reviewed" });
  expect(message.split("\n").filter((line) => line.length > 100)).toEqual([]);
  expect(withoutTrailers(message)).toBe("feat: add tea");
  expect(withChecksTrailer(message, "local")).toMatch(/S1\nBelay-Checks: local\nBelay-Review: reviewed\n$/);

  box.git("commit", "--allow-empty", "--message", message);
  expect(box.git("log", "-1", "--format=%(trailers:key=Belay-Checks,valueonly,unfold)")).toBe(checks);
  box.git("commit", "--allow-empty", "--message", `Squash\n\n${message.replace(/^/gm, "    ")}`);
  box.git("commit", "--allow-empty", "--message", `Old\n\nBelay-Work: ${work}\nBelay-Checks: ${checks}`);
  expect(await belayCommits(project, null, "HEAD")).toMatchObject(Array(3).fill({ work, checks }));
});

test.each([
  ["Fix \x1b[31mit\x1b[0m\x1b[2J", "Fix it"],
  ["Fix \x1b]0;title\x07it", "Fix it"],
  ["Fix\b\b\bit \u202eti", "Fix\uFFFD\uFFFD\uFFFDit \uFFFDti"],
  ["Fix it\nBelay-\x1b[0mSlice: S9", "Fix it"],
  ["תיקון\u200f\tcafé 👩‍💻", "תיקון\u200f\tcafé 👩‍💻"],
])("the message %j is committed as plain text", (message, plain) => {
  expect(withTrailers(message, SMALL)).toBe(`${plain}\n\nBelay-Checks: exact; test passed\n`);
});

test("whatever the model's message says, git and Belay read back only Belay's own trailers", async () => {
  const box = await sandbox();
  const project = await findProject(box.dir, box.agentDir);
  const piece = fc.constantFrom(
    "Belay-Slice: S9",
    " belay-work : w9",
    "Belay-\0Work: w9",
    "Refs: 1",
    "Text",
    "# x",
    "",
  );
  const end = fc.constantFrom("\n", "\n\n", "\r\n", "\r", "\n \n", "\u2028");
  const body = fc.array(fc.tuple(piece, end), { maxLength: 6 }).map((lines) => lines.flat().join(""));
  const property = fc.asyncProperty(body, async (text) => {
    const input = withTrailers(withoutTrailers(`Subject\n${text}`), slice("S1"));
    const git = (...args) => execFileSync("git", args, { cwd: box.dir, env: box.env, input, encoding: "utf8" }).trim();
    const head = git("commit-tree", "HEAD^{tree}");
    expect(await belayCommits(project, null, head)).toMatchObject([{ work: "w1", slices: ["S1"] }]);
    expect(box.git("log", "--format=%(trailers:key=Belay-Slice,valueonly)", head)).toBe("S1");
  });
  await fc.assert(property, { seed: 2, numRuns: 40 });
});
