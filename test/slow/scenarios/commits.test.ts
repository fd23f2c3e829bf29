import { expect, test } from "vitest";
import {
  broken,
  commits,
  committed,
  GOOD,
  good,
  hook,
  message,
  runs,
  SUM,
  shop,
  start,
  status,
  twoSlices,
} from "../../scenarios/shop.ts";
import { bash, finish, plan, write } from "../../support/steps.ts";

test("git commit is refused however it is wrapped, and nothing else is", async () => {
  const box = await shop();
  box.sh('git init -q --bare "$HOME/remote.git" && git remote add origin "$HOME/remote.git"');
  const wrapped = [
    "git add -A\ngit commit -m x",
    "VAR=1 git commit -am x",
    "(git commit -am x)",
    "bash -c 'git commit -am x'",
    "git commit --no-verify -am x",
  ];
  const harmless = ["git log --grep commit", "git diff -- .husky/pre-commit", "ls", "git push -q origin main"];
  const run = await box.agent([good, ...wrapped.map(bash), finish(), ...harmless.map(bash)]);
  for (const result of run.results.slice(1, 6))
    expect(result).toMatch(/No part of this command was run[\s\S]*belay_finish/);
  for (const result of run.results.slice(7)) expect(result).not.toMatch(/was run|exited with/);
  expect([run.code, commits(box), box.git("rev-parse", "origin/main")]).toEqual([0, 1, box.git("rev-parse", "HEAD")]);
});

test("a script that commits is noticed, and the change stays unproven until checks pass", async () => {
  const box = await shop({ verifyOnStop: "never" }, { "ship.sh": "git commit -qam Shipped\n" });
  const run = await box.agent([broken, bash("sh ship.sh"), "Shipped."]);
  expect(run.results[1]).toContain("stay unproven");
  expect([run.code, await status(box)]).toMatchObject([1, { state: "unproven", work: { changed: ["sum.js"] } }]);
  expect((await box.agent([finish()])).results[0]).toContain("Check test failed");
  expect((await box.agent([good, finish()])).code).toBe(0);
});

test("a person's own commit is never blocked, and just carries no proof", async () => {
  const box = await shop({ verifyOnStop: "never" });
  await box.agent([broken, "Done."]);
  box.git("commit", "-qam", "Mine");
  expect((await status(box)).state).toBe("idle");
});

test("the user's staged and dirty files stay as they were, and the proof is local", async () => {
  const box = await shop({}, { "list.txt": "tea\n" });
  box.sh("echo dear > diary.txt && git add diary.txt && echo more >> diary.txt && echo milk >> list.txt");
  const before = box.git("status", "--porcelain");
  const run = await box.agent([good, finish()]);
  expect(committed(box)).toEqual(["sum.js"]);
  expect([box.git("status", "--porcelain"), box.git("show", ":diary.txt")]).toEqual([before, "dear"]);
  expect(run.results[1]).toMatch(/proven \(local\)[\s\S]*diary\.txt, list\.txt/);
});

test("a file that the user had changed too is committed only on their word", async () => {
  const box = await shop();
  box.write("sum.js", `// mine\n${SUM}`);
  const run = await box.agent([write("sum.js", `// mine\n${GOOD}`), finish()]);
  expect([run.code, commits(box)]).toEqual([3, 0]);
  await box.belay(["finish"]);
  expect(box.git("show", "HEAD:sum.js")).toBe(`// mine\n${GOOD}`.trim());
});

test("a formatting hook runs before the checks, so the committed content is the proven content", async () => {
  const box = await shop({ checks: [{ name: "test", run: 'cp sum.js "$HOME/seen"; echo run >> "$HOME/runs"' }] });
  hook(box, "pre-commit", 'grep -q tidy sum.js && exit 0; echo "// tidy" >> sum.js; git add sum.js; exit 1');
  await box.agent([good, finish()]);
  expect([`${box.git("show", "HEAD:sum.js")}\n`, runs(box)]).toEqual([box.read(`${box.home}/seen`), 1]);
  expect([box.read("sum.js"), box.git("status", "--porcelain")]).toEqual([`${GOOD}// tidy\n`, ""]);
});

test.each([
  ["harmless, it is proven again", "true", 1],
  ["breaking, the commit is taken back", "test $(grep -c stamp sum.js) -lt 2", 0],
])("when a hook's change during the commit is %s", async (_name, condition, count) => {
  const box = await shop({ maxAttempts: 1, checks: [{ name: "test", run: `cp sum.js "$HOME/seen"; ${condition}` }] });
  hook(box, "pre-commit", 'echo "// stamp" >> sum.js; git add sum.js');
  await box.agent([good, finish()]);
  const stamped = `${GOOD}// stamp\n// stamp\n`;
  expect([commits(box), box.read("sum.js"), box.read(`${box.home}/seen`)]).toEqual([count, stamped, stamped]);
  expect(box.git("status", "--porcelain")).toBe(count ? "" : "M sum.js");
});

test("a hook that stages everything cannot commit the user's work", async () => {
  const box = await shop({ maxAttempts: 1 });
  box.write("diary.txt", "dear\n");
  hook(box, "pre-commit", "git add -A");
  const run = await box.agent([good, finish()]);
  expect([commits(box), run.results[1]]).toEqual([0, expect.stringContaining("diary.txt")]);
});

test.each(["pre-commit", "commit-msg"])(
  "a %s hook that rejects leaves the slice open and the index clean",
  async (name) => {
    const box = await shop();
    hook(box, name, "echo Not today >&2; exit 1");
    const run = await box.agent([plan(twoSlices()), start, finish()]);
    expect(run.results[2]).toContain("Not today");
    const { work } = await status(box);
    expect([run.code, commits(box), work.slice, work.slices[0].ticked]).toEqual([1, 0, "S1", false]);
    expect(box.git("ls-files", "start.js")).toBe("");
  },
);

test("titles, paths and messages reach git and the shell as data", async () => {
  const box = await shop();
  const odd = ["-rf $(touch pwned) *.js", "app/[id]/(shop)/計画.js"];
  const text = "--amend `touch pwned`\n\n# Not a comment\nBelay-Slice: S2";
  box.write("mine.js", "// would match the glob\n");
  const input = { ...twoSlices({ files: odd }), title: "../../$(touch pwned)\n# Slices" };
  await box.agent([plan(input), ...odd.map((path) => write(path, "1\n")), finish(text)]);
  expect(box.git("-c", "core.quotePath=false", "ls-files").split("\n")).toEqual(expect.arrayContaining(odd));
  expect(message(box)).toMatch(/^--amend `touch pwned`\n\n# Not a comment\n\nBelay-Work: [\w-]+\nBelay-Slice: S1\n/);
  expect([box.exists("pwned"), box.git("status", "--porcelain")]).toEqual([false, "?? mine.js"]);
});

test("deletions and renames are committed, also when the model staged them", async () => {
  const box = await shop({}, { "old.js": "1\n", "gone.js": "2\n" });
  await box.agent([bash("git mv old.js new.js && rm gone.js"), finish()]);
  expect([box.git("ls-files", "*.js"), box.git("status", "--porcelain")]).toEqual(["new.js\nsum.js\nsum.test.js", ""]);
});

test("with commits off, finishing still advances the baseline", async () => {
  const box = await shop({ commit: "off" });
  await box.agent([plan(twoSlices()), start, finish()]);
  expect([commits(box), await status(box)]).toMatchObject([0, { state: "working", drift: [], work: { slice: "S2" } }]);
});

test("a repository with no commits starts from the empty tree", async () => {
  const box = await shop({}, {}, { commit: false });
  expect((await box.agent([start, finish()])).code).toBe(0);
  expect(committed(box)).toEqual(["start.js"]);
  expect((await box.belay(["undo"])).code).toBe(0);
  expect(await status(box)).toMatchObject({ work: { changed: ["start.js"] } });
});

test("with no repository, checks and plans work and commits are off", async () => {
  const box = await shop({}, {}, { git: false });
  const run = await box.agent([plan(twoSlices()), broken, finish(), good, finish()]);
  expect(run.results[2]).toContain("Check test failed");
  expect(run.results[4]).toMatch(/S1 is proven \(local\)\. No new commit/);
  expect([box.exists(".git"), (await status(box)).work.slice]).toEqual([false, "S2"]);
});
