import fc from "fast-check";
import { expect, test } from "vitest";
import { findQuote } from "../../src/roles/citations.ts";
import { ReaderTools } from "../../src/roles/reader-tools.ts";
import { findProject } from "../../src/system/project.ts";
import { stage, submit } from "./stage.ts";

const call = (tool: string, args: object) => ({ tool, args });

async function results(calls: { tool: string; args: object }[], options = {}, setUp = "") {
  const { box, run, script } = await stage([{ tools: calls }, submit()], options);
  if (setUp) box.sh(setUp);
  const lines: string[] = [];
  expect(await run({ progress: (line) => lines.push(line) })).toMatchObject({ ended: "completed" });
  return { told: script.results, lines };
}

test.each([true, false])("a reader stays inside the project (repository: %s)", async (git) => {
  const cases = [
    [call("read", { path: "../outside.txt" }), "outside the project"],
    [call("read", { path: "link" }), "a link that leads out"],
    [call("read", { path: "up/outside.txt" }), "a link that leads out"],
    [call("read", { path: ".env" }), "ignored by git"],
    [call("read", { path: "alias" }), "ignored by git"],
    [call("read", { path: "private/key" }), "ignored by git"],
    [call("read", { path: ".git/config" }), "own state"],
    [call("read", { path: "src" }), "is a folder"],
    [call("read", { path: "none.js" }), "There is no file"],
    [call("ls", { path: ".." }), "outside the project"],
    [call("ls", { path: "private" }), "ignored by git"],
    [call("ls", {}), ".gitignore\nalias\nlink\nnew.js\nsrc/\nup"],
    [call("search", { pattern: "SECRET" }), "No line matches."],
    [call("search", { pattern: "SECRET", path: "../*" }), "outside the project"],
    [call("search", { pattern: "SECRET", path: "priv*/*" }), "No line matches."],
    [call("read", { path: "src/cart.js/x" }), "There is no file"],
    [call("search", { pattern: "total(" }), "new.js:1:total(1)\nsrc/cart.js:1:"],
    [call("search", { pattern: "RETURN\\s+sum", path: "*.js", ignoreCase: true }), "src/cart.js:4:"],
    [call("belay_map", { paths: ["../outside.txt"] }), "outside the project"],
    [call("bash", { command: "ls" }), "not found"],
    [call("write", { path: "a", content: "" }), "not found"],
  ] as const;
  const files = {
    ".gitignore": ".env\nprivate/\n",
    ".env": "SECRET",
    "private/key": "SECRET",
    "../outside.txt": "SECRET",
  };
  const setUp = "ln -s ../outside.txt link; ln -s .. up; ln -s .env alias; echo 'total(1)' > new.js";
  const { told } = await results(
    cases.map(([one]) => one),
    { files, git },
    setUp,
  );
  expect(told).toEqual(cases.map(([, expected]) => expect.stringContaining(expected)));
  expect(told.join()).not.toContain("SECRET");
});

test("what a submodule ignores is refused too", async () => {
  const files = { "lib/.gitignore": ".env\n", "lib/.env": "SECRET", "lib/a.js": "shared" };
  const setUp = "git -C lib init -q; git -C lib add .; git -C lib commit -qm a; git add . 2>&1";
  const calls = [call("read", { path: "lib/.env" }), call("read", { path: "lib/a.js" }), call("ls", { path: "lib" })];
  const { told } = await results(calls, { files, commit: false }, setUp);
  expect(told).toEqual([expect.stringContaining("ignored by git"), "1: shared", ".gitignore\na.js"]);
});

test("a project that is one folder of a repository sees nothing of the rest", async () => {
  const { box } = await stage([], { files: { "pkg/.belay/a.md": "", "pkg/a.js": "function total() {}" } });
  const tools = new ReaderTools(await findProject(`${box.dir}/pkg`, box.agentDir));
  const [read, , search, map] = tools.with();
  const { signal } = new AbortController();
  await expect(read.run({ path: "../src/cart.js" }, signal)).rejects.toThrow("outside the project");
  expect(await search.run({ pattern: "total" }, signal)).toBe("a.js:1:function total() {}");
  expect(await map.run({ query: "total" }, signal)).toContain("defined at a.js:1.");
  await tools.close();
});

test("output is bounded and says how to go on, and activity is shown", async () => {
  const files = { "big.txt": "\uFEFFword\r\n".repeat(50_000), "wide.txt": "word ".repeat(100_000), "a.bin": "\0" };
  const { told, lines } = await results(
    [
      call("read", { path: "big.txt" }),
      call("read", { path: "big.txt", limit: 1 }),
      call("read", { path: "wide.txt" }),
      call("read", { path: "a.bin" }),
      call("search", { pattern: "word" }),
      call("belay_map", { query: "total" }),
    ],
    { files },
  );
  expect(told).toEqual([
    expect.stringContaining("Go on with offset 601"),
    "1: word\n[50000 lines in all. Go on with offset 2.]",
    expect.stringMatching(/…$/),
    "a.bin is not a text file.",
    expect.stringContaining("There are more"),
    expect.stringContaining("src/cart.js"),
  ]);
  expect(Math.max(...told.map(({ length }) => length))).toBeLessThan(10_000);
  expect(lines.slice(-3)).toEqual(["search word", "map total", "submit"]);
});

test.each([
  ["the nearest of several", "x()\n\n\n\nx()\n", "x()", 4, 5],
  ["a line within a longer quote", "a(\n  b,\n)", "a(b,)", 2, 2],
  ["line numbers copied along", "a\nb\nc", "2: b\n3: c", 9, 2],
  ["a diff's signs", "a\r\nb\r\n", "+a\n+b", 0, 1],
  ["a blank quote", "a", " ", 1, undefined],
  ["a quote that is not there", "a", "b", 1, undefined],
])("a quote is placed: %s", (_name, text, quote, near, line) => {
  expect(findQuote(text, quote, near)).toBe(line);
});

test("any line that is quoted is found, and its own number is never changed", () => {
  const line = fc.stringMatching(/^ ?[ab][ab ]{0,4}$/);
  fc.assert(
    fc.property(fc.array(line, { minLength: 1 }), fc.nat(), fc.integer(), (lines, pick, wrong) => {
      const index = pick % lines.length;
      expect(findQuote(lines.join("\n"), lines[index], index + 1)).toBe(index + 1);
      expect(findQuote(lines.join("\n"), lines[index], wrong)).toBeGreaterThan(0);
    }),
    { seed: 5 },
  );
});
