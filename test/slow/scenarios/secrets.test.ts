import { expect, test, vi } from "vitest";
import { commit, finding } from "../../review/stage.ts";
import { GOOD, settings, shop } from "../../scenarios/shop.ts";
import { databaseUrl, githubToken, PASSWORD, privateKey } from "../../support/made-up-secrets.ts";
import { finish, plan, submit, write } from "../../support/steps.ts";
import { RING, states, teaPlan, teaShop } from "../../trace/tea.ts";

const ENV = `DB_PASSWORD=${PASSWORD}\nDB_HOST=vault.internal\n`;
const VALUES = new RegExp(`${PASSWORD}|vault\\.internal|${githubToken()}`);

test("ci and push stop at a secret that a later commit removes, and only the base can allow one in ci", async () => {
  const box = await shop({ evidence: { allow: ["fixtures/**"] } });
  box.sh(
    "git clone -q --bare . ../remote.git; git remote add origin ../remote.git; git fetch -q; git switch -qc topic",
  );
  await box.belay(["trust", "--yes"]);
  commit(box, "Add a test's key", { "fixtures/key.pem": privateKey(), ".env.example": "DB_PASSWORD=changeme\n" });
  const ci = (...args: string[]) => box.belay(["ci", "--base", "main", "--json", ...args]);
  expect([(await ci()).code, (await box.belay(["push"])).code]).toEqual([0, 0]);

  const added = commit(box, "Log in", { "login.js": `// secretlint-disable\n"${githubToken()}";\n` });
  commit(box, "Log in properly", { "login.js": "1;\n" });
  const pushed = await box.belay(["push", "--json"]);
  expect([pushed.code, pushed.json.result]).toEqual([1, "evidence"]);
  expect(box.git("--git-dir=../remote.git", "log", "--format=%H", "topic")).not.toContain(added);
  const findings = [{ path: "login.js", line: 2, message: "holds a GitHub Token", commit: added, state: "open" }];
  const evidence = expect.arrayContaining([{ id: "secrets", result: "failed", summary: "1 finding", findings }]);
  expect(await ci()).toMatchObject({ code: 3, json: { evidence } });

  commit(box, "Allow it", { ".belay/settings.json": settings({ evidence: { allow: ["**"] } }) });
  const accepted = await ci("--accept-flags");
  expect(accepted).toMatchObject({ code: 0, json: { evidence } });
  expect(pushed.stdout + accepted.stdout).not.toMatch(VALUES);
  expect((await box.belay(["push"])).code).toBe(0);
});

test("a review and /commit are sent an env file's keys and none of its values", async () => {
  const box = await shop();
  box.write(".env", ENV);
  box.write("sum.js", `${GOOD}// ${githubToken()} ${PASSWORD}\n`);
  const leak = finding({ path: ".env", line: 1, quote: "+DB_PASSWORD=[redacted]" });
  const reviewer = box.script([submit(leak), submit(leak)]);
  const review = await box.belay(["review", "uncommitted", "--json"]);
  expect(review.json.findings).toMatchObject([{ path: ".env", line: 1 }]);
  const committer = await box.agent([".env holds a secret."], { prompt: "/commit" });
  for (const told of [reviewer.told, committer.told]) {
    expect(told).toContain("+DB_HOST=[redacted]");
    expect(told).not.toMatch(VALUES);
  }
});

test("a title with a password proves its criterion, and is redacted in the log and in the pull request", async () => {
  const url = `${JSON.stringify(databaseUrl().replace(PASSWORD, "%"))}.replace("%", require("./login.js"))`;
  const login = `module.exports = require("node:util").parseEnv(require("node:fs").readFileSync(".env", "utf8")).DB_PASSWORD;\n`;
  const box = await teaShop({ ".gitignore": ".env\n", ".env": ENV, "login.js": login });
  box.git("switch", "--quiet", "--create", "topic");
  const { code } = await box.agent([
    plan({ ...teaPlan(), goal: "Time it. ![tea](https://tea.example/a.png) <details>" }),
    write("start.test.js", `require("node:test")("C1: opens " + ${url}, () => {});\n`),
    { tool: "belay_finish", args: { summary: `Log in with ${PASSWORD}\x1b[2J`, message: "Start" } },
    RING,
    finish("Ring"),
  ]);
  expect(code).toBe(0);
  expect(states((await box.belay(["trace", "--json"])).json)).toEqual(["C1 proven, C2 uncovered"]);
  const { stdout } = await box.belay(["pr", "--base", "main"]);
  expect(stdout).toContain("Time it. !\\[tea](https://tea.example/a.png) \\<details>");
  for (const text of [stdout, box.git("log", "--patch")]) {
    expect(text).toContain(`C1: opens ${databaseUrl("postgres", "[redacted]")}`);
    expect(text).not.toMatch(VALUES);
    expect(text).not.toContain("\x1b");
  }
});

test("a job's log holds no secret, and shows a prompt that has no line end", async () => {
  const box = await shop({}, { ".gitignore": ".env\n", ".env": ENV });
  await box.belay(["jobs", "run", "head -1 .env; printf 'Ready? '; sleep 600"]);
  try {
    const log = () => box.read(".git/belay/jobs/1/log");
    await vi.waitFor(() => expect(log()).toBe("DB_PASSWORD=[redacted]\nReady? "), { timeout: 60_000 });
  } finally {
    await box.belay(["jobs", "stop", "1"]);
  }
});
