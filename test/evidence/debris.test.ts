import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { InProcessAgent } from "../support/in-process.ts";
import { sandbox } from "../support/sandbox.ts";

const [OURS, THEIRS] = [`${"<".repeat(7)} HEAD`, `${">".repeat(7)} topic`];
const CONFLICT = `${OURS}\na\n=======\nb\n${THEIRS}\n`;
const BIG = "0123456789abcde\n".repeat(340_000);
const SETTINGS = {
  checks: [{ name: "test", run: "true" }],
  smallChange: { files: 50, lines: 10_000_000 },
  evidence: { allow: ["media/**"] },
};

/** A file, its text before and after, and what is found in it. */
const ROWS = [
  ["both.txt", "a\n", `top\n${CONFLICT}`, "2 has an unresolved conflict"],
  ["half.txt", "a\n", `a\r\n${THEIRS}\r\n`, "2 has an unresolved conflict"],
  ["heading.md", undefined, "Title\n=======\n"],
  ["quoted.md", undefined, `\`\`\`\n${CONFLICT}\`\`\`\n`],
  ["unquoted.md", undefined, CONFLICT, "1 has an unresolved conflict"],
  ["fix.patch", undefined, CONFLICT],
  ["test/fixtures/merge.txt", undefined, CONFLICT],
  ["old.txt", CONFLICT, `new\n${CONFLICT}`],
  ["guide.md", `\`\`\`\n${CONFLICT}\`\`\`\n`, `\`\`\`\n${CONFLICT}\`\`\`\n${CONFLICT}`, "8 has an unresolved conflict"],
  ["big.lock", BIG, `${BIG}${CONFLICT}`, "340001 has an unresolved conflict"],
  ["prompt.txt", undefined, `${"<".repeat(7)} SEARCH\na\n=======\nb\n${">".repeat(7)} REPLACE\n`],
  ["else.js", "", "if (a) b(); else debugger; // why\n", "1 has a debugger statement"],
  ["page.vue", "", "<script>\n  debugger\n</script>\n", "2 has a debugger statement"],
  ["field.js", "", "class A {\n  debugger;\n}\n/;debugger;/.test(a);\n"],
  ["stays.py", "breakpoint()\nrest()\n", "rest()\n"],
  ["gets.py", "", "breakpoint()\nrest()\n"],
  ["vendor/Cargo.toml.orig", undefined, "a\n"],
  ["stop.backup.ts", undefined, "a;\n"],
  ["stop.ts", "", "export function f() {\n  debugger;\n}\n", "2 has a debugger statement"],
  ["inline.js", "", "if (odd) debugger\n", "1 has a debugger statement"],
  ["second.js", "debugger;\n", "debugger;\nf();\ndebugger;\n", "3 has a debugger statement"],
  ["words.js", "", "// debugger;\nconst code = `\ndebugger;\n`;\nattach({ debugger: 1 });\nwindow.debugger;\n"],
  ["stop.py", "", "def f():\n    import pdb; pdb.set_trace()\n", "2 has a debugger statement"],
  ["words.py", "", '"""\nbreakpoint()\n"""\nself.breakpoint()\n'],
  ["stop.rb", "", "binding.pry if odd\n", "1 has a debugger statement"],
  ["vendor/lib.js", undefined, "debugger;\n"],
  ["from.js", "debugger;\nmoved();\n", undefined],
  ["to.js", undefined, "debugger;\nmoved();\n"],
  ["stop.ts.orig", undefined, "a\n", "is a backup copy"],
  ["words copy.js", undefined, "a;\n", "is a backup copy"],
  ["stop.py.old", undefined, "a\n", "is a backup copy"],
  ["config.old.json", undefined, "{}\n"],
  ["dump.sql", undefined, BIG, "is a new file of 5.2 MB"],
  ["grown.sql", "a\n", `${BIG}1\n`],
  ["here.csv", `${BIG}2\n`, undefined],
  ["there.csv", undefined, `${BIG}2\n`],
  ["media/film.txt", undefined, `${BIG}3\n`],
];

async function agentIn(files) {
  const box = await sandbox({ files: { ".belay/settings.json": JSON.stringify(SETTINGS), ...files } });
  return { box, agent: await InProcessAgent.in(box) };
}
const debrisIn = ({ evidence }) => evidence.find(({ id }) => id === "debris");

test("only what the change adds, and that nobody would mean, is debris", async () => {
  const { box, agent } = await agentIn(Object.fromEntries(ROWS.filter(([, before]) => before !== undefined)));
  await agent.change(() => {
    for (const [path, , after] of ROWS) after === undefined ? rmSync(join(box.dir, path)) : box.write(path, after);
  });
  const { findings } = debrisIn((await agent.report()).status);
  expect(findings.map(({ path, line, message }) => [path, line, message].filter(Boolean).join(" ")).sort()).toEqual(
    ROWS.flatMap(([path, , , found]) => (found ? `${path} ${found}` : [])).sort(),
  );
});

test("it is refused at a finish, shown by status, push and ci, and lands once a person waives it", async () => {
  const { box, agent } = await agentIn({ "a.js": "a();\n" });
  box.sh(
    `git init -q --bare ../origin.git; git remote add origin ../origin.git; git push -qu origin HEAD; git switch -qc topic`,
  );
  expect(await agent.write("a.js", "a();\ndebugger;\n")).toContain("a.js:2 has a debugger statement");
  expect(await agent.finish()).toContain("The commit would add debris");
  expect(await agent.stop()).toBe(1);
  expect(debrisIn((await box.belay(["status", "--json"])).json).result).toBe("failed");

  expect((await box.belay(["waive"])).stdout).toContain("Nothing was waived");
  expect((await box.belay(["waive", "a.js"])).code).toBe(0);
  await agent.finish("Stop there");
  expect(box.git("log", "-1", "--format=%s")).toBe("Stop there");

  expect(await agent.write("a.js", "a();\ndebugger;\nb();\nc();\ndebugger;\n")).toContain("a.js:5 has a debugger");
  await agent.shell("git checkout a.js");
  await agent.stop();

  box.sh("echo 'debugger;' > b.js; git add b.js; git commit -qm 'By hand'; git clone -q . ../clone");
  expect(await box.belay(["push", "--json"])).toMatchObject({ code: 1, stdout: expect.stringContaining("debugger") });
  const ci = await box.belay(["ci", "--base", "HEAD~1", "--json"], { cwd: "../clone" });
  expect([ci.code, debrisIn(ci.json).findings[0].path]).toEqual([3, "b.js"]);
});

test("a file that no longer parses is only reported, and one that never did is not", async () => {
  const { box, agent } = await agentIn({ "a.js": "a();\n", "b.js": "b(;\n" });
  await agent.shell("echo 'function cut() {' >> a.js; echo 'more();' >> b.js");
  const said = await agent.finish("Cut it");
  expect(said).toMatch(/a\.js:2.* may not parse/);
  expect(said).not.toMatch(/b\.js.* may not parse/);
  expect(box.git("log", "-1", "--format=%s")).toBe("Cut it");
});

test("what the user left in a file counts when the agent's change commits it", async () => {
  const { box, agent } = await agentIn({ "a.js": "a();\n" });
  box.write("a.js", "a();\ndebugger;\n");
  expect(await agent.write("a.js", "b();\ndebugger;\n")).toContain("a.js:2 has a debugger statement");
});

test("a merge brings nothing new to a push, and a change cannot switch off its own evidence", async () => {
  const evidence = { "checks-changed": "report" };
  const { box, agent } = await agentIn({ ".belay/settings.json": JSON.stringify({ ...SETTINGS, evidence }) });
  box.sh(`git init -q --bare ../origin.git; git remote add origin ../origin.git; git switch -qc topic
    echo 'debugger;' > old.js; git add .; git commit -qm Old; git push -qu origin HEAD
    git switch -q -; echo 'debugger' > new.js; git add .; git commit -qm New; git push -q origin HEAD
    git switch -q topic; git merge -q --no-edit -`);
  await box.belay(["trust", "--yes"]);
  expect((await box.belay(["push", "--json"])).json.result).toBe("pushed");

  await agent.write(".belay/settings.json", JSON.stringify({ ...SETTINGS, evidence: { ...evidence, debris: "off" } }));
  expect(await agent.write("a.js", "debugger; // a\n")).toContain("a.js:1 has a debugger statement");
});
