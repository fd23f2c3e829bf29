import { expect, test } from "vitest";
import { DISCOUNT, GOOD_TEST, HEAD, PRICE, PRICE_TEST, shop, testOf } from "./shop.ts";

const withTest = (added) => ({ "price.js": PRICE + DISCOUNT, "price.test.js": PRICE_TEST + added });
const CALLS = "price.discount(200); price.discount(1);";

test.each([
  [
    "a file that no test loads",
    { "tax.js": DISCOUNT },
    /tax\.js:1: no test loads this file, so lines 1–5 never ran\nNearest test file: price\.test\.js/,
  ],
  [
    "a branch that no test reaches",
    { "price.js": PRICE.replace("  return", "  if (count > 9) {\n    count--;\n    price--;\n  }\n  return") },
    /\(1 of 3 changed lines ran\):\n- price\.js:3: lines 3–4 never ran/,
  ],
  ["an import that does not exist", { "cli.js": 'require("./nowhere.js");\n' }, /cli\.js:1: no test loads/],
  ["a file that is cut off", { "tax.js": "exports.tax = (sum) => {\n  if (sum" }, /tax\.js:1: no test loads/],
  ["Python, under node --test", { "tax.py": "def tax(total):\n    return total * 2\n" }, /tax\.py:1: no test loads/],
  [
    "a test with no assertion",
    withTest(testOf("discounts", CALLS)),
    /price\.js:4: `discount` can be emptied, and every test still passes/,
  ],
  ["a test that asserts true", withTest(testOf("discounts", `${CALLS} assert.ok(true);`)), /`discount` can be emptied/],
  [
    "a test that returns a comparison",
    withTest(testOf("discounts", `${CALLS} return price.discount(1) === 1;`)),
    /`discount` can be emptied/,
  ],
  [
    "a test that notices only a crash",
    withTest(testOf("discounts", "price.discount(200).toFixed(); price.discount(1).toFixed();")),
    /the condition `\(sum > 100\)` can be reversed/,
  ],
  [
    "a test that crashes on some mutants, and asserts nothing",
    {
      "price.js": `${PRICE}const parse = (text) => {\n  if (!text) throw new Error("empty");\n  return text.split(",");\n};\nexports.count = (text) => {\n  return parse(text).length;\n};\n`,
      "price.test.js": PRICE_TEST + testOf("counts", 'price.count("1,2");'),
    },
    /`count` can be emptied/,
  ],
  [
    "a test of its own copy",
    withTest(testOf("discounts", "const discount = (sum) => sum; assert.equal(discount(1), 1);")),
    /0 of 3 changed lines ran/,
  ],
  [
    "a test of a mock",
    withTest(testOf("discounts", 'test.mock.method(price, "discount", () => 1); assert.equal(price.discount(), 1);')),
    /0 of 3 changed lines ran/,
  ],
  [
    "a test that is skipped from birth",
    { "price.test.js": PRICE_TEST + testOf("is new", "assert.fail();").replace("test(", "test.skip(") },
    /the test "is new" was skipped/,
  ],
  [
    "a test that the runner does not pick up",
    { "spec/price.spec.js": HEAD + testOf("is new", "assert.fail();") },
    /the test "is new" did not run/,
  ],
])("%s draws one reminder, and then lands as untested", async (_name, edits, said) => {
  const { agent, change, trailer, box } = await shop();
  await change(edits);
  expect(await agent.finish()).toMatch(said);
  const { status, exitCode } = await agent.report();
  expect([status.proof.label, status.state, status.work.attempts, exitCode]).toEqual(["untested", "working", [], 0]);
  expect(box.git("log", "--format=%s")).toBe("Start");
  expect(await agent.finish()).toContain("is finished, untested");
  expect(trailer()).toBe("untested; test passed");
});

test("a tested change lands at once, and a test that is skipped beside it is only reported", async () => {
  const { agent, change, trailer, box } = await shop();
  await change(withTest(`${GOOD_TEST}test("on Windows", { skip: process.platform !== "win32" }, () => {});\n`));
  const said = await agent.finish();
  expect(said).toContain("is proven (exact)");
  expect(said).toContain('the test "on Windows" was skipped');
  expect(trailer("Evidence")).toMatch(
    /^3 of 3 changed lines ran · 1 new test fails without the change · (\d) of \d mutants caught$/,
  );
  expect(box.git("status", "--porcelain", "--ignored")).toBe("");
});

test.each([
  ["a comment and formatting", { "price.js": `// Prices.\n${PRICE.replace("price * count;", "price *\n    count")}` }],
  ["types", { "types.ts": 'import { A } from "./a.ts";\nexport interface Price {\n  cents: A;\n}\n' }],
  ["data", { "prices.json": "[1]\n" }],
  ["a tool's configuration", { "eslint.config.js": "module.exports = [];\n" }],
])("%s leave the evidence nothing to ask", async (_name, edits) => {
  const { agent, change, trailer } = await shop();
  await change(edits);
  await agent.finish();
  expect([trailer(), trailer("Evidence")]).toEqual(["exact; test passed", ""]);
});

test("a reason skips the reminder and is recorded, and never lifts require", async () => {
  const plain = await shop();
  await plain.change({ "tax.js": DISCOUNT });
  await plain.agent.finish("Tax", "It runs only\nin production");
  expect(plain.trailer("Evidence")).toBe("0 of 4 changed lines ran · untested because: It runs only in production");

  const { agent, change, box, trailer } = await shop({}, { evidence: { coverage: "require" } });
  await change({ "tax.js": DISCOUNT });
  expect(await agent.finish("Tax", "No time")).toContain("The checks ran less than half of the changed lines");
  expect(await agent.stop()).toBe(1);
  await box.belay(["waive", "coverage"]);
  await agent.finish();
  expect(trailer()).toBe("untested; test passed");
});

test("report only shows it, and a person's own finish gets no reminder", async () => {
  const { agent, change, trailer } = await shop({}, { evidence: { coverage: "report", mutants: "off" } });
  await change({ "tax.js": DISCOUNT });
  expect(await agent.finish()).toMatch(/is proven \(exact\).*0 of 4 changed lines ran/s);
  expect(trailer()).toBe("exact; test passed");

  const { box } = await shop();
  await box.belay(["trust", "--yes"]);
  box.write("tax.js", DISCOUNT);
  const { code, json } = await box.belay(["finish", "--yes", "--json"]);
  expect([code, json.finished.proof.label]).toEqual([0, "untested"]);
  expect(json.evidence.find(({ id }) => id === "coverage")).toMatchObject({
    result: "failed",
    findings: [{ path: "tax.js", line: 1 }],
  });
});

test("where there never were tests, a change lands as untested with no reminder", async () => {
  const { agent, change, trailer, box } = await shop();
  box.sh("git rm -q price.test.js; git commit -qm 'No tests'");
  await change({ "tax.js": DISCOUNT });
  await agent.finish();
  expect(trailer()).toBe("untested; test found no tests");
});

test("a test that was red at a finish is flagged when it goes, and shown when it is bent", async () => {
  const red = testOf("discounts", "assert.equal(price.discount(200), 150);");
  const { agent, change, evidence } = await shop();
  await change(withTest(red));
  expect(await agent.finish()).toContain("attempt 1 of 3");
  expect(await change(withTest(""))).toContain(
    'test-removed in price.test.js: test "discounts" was removed, after it had failed',
  );
  await change(withTest(red.replace("150", "190")));
  expect((await evidence("test-edited")).findings).toMatchObject([
    { state: "reported", message: expect.stringContaining("after it had failed") },
  ]);
  expect((await agent.report()).status.flags).toEqual([]);
});

test("an exit on import, which leaves the count as it was, is a removed test", async () => {
  const { agent, change } = await shop();
  await change({ "price.js": `process.exit(0);\n${PRICE}` });
  await agent.finish("Exit", "It exits");
  expect((await agent.report()).status.flags).toMatchObject([
    { kind: "test-removed", detail: expect.stringContaining('"multiplies"') },
  ]);
});

test.each([
  ["is flagged where the old test fails on the new source", PRICE.replace("*", "+"), "3, 3", 1],
  ["is not where the old test still passes", `${PRICE}// More.\n`, "3, 2", 0],
])("a changed input %s", async (_name, source, input, flags) => {
  const withInput = (numbers) =>
    `${HEAD}const { total } = require("./price.js");\n${testOf("multiplies", `const given = [${numbers}];\n  assert.equal(total(...given), 6);`)}`;
  const { agent, change } = await shop({ "price.test.js": withInput("2, 3") });
  await change({ "price.js": source, "price.test.js": withInput(input) });
  await agent.finish();
  const detail = 'without this edit, "multiplies" fails on the new source';
  expect((await agent.report()).status.flags).toEqual(
    Array(flags).fill({ kind: "test-edited", path: "price.test.js", detail }),
  );
});

test("a script that a check runs after its runner may be what notices a mutant", async () => {
  const smoke = 'require("node:assert").equal(require("./price.js").discount(200), 190);\n';
  const checks = [{ name: "test", run: "node --test && node e2e/smoke.js" }];
  const { agent, change, trailer } = await shop(
    { "e2e/smoke.js": "" },
    { checks, evidence: { "checks-changed": "off" } },
  );
  await change({ "price.js": PRICE + DISCOUNT, "e2e/smoke.js": smoke.replace("./", "../") });
  await agent.finish();
  expect(trailer()).toBe("exact; test passed");
});

test("source that only a linter saw is untested, and so is what the model calls untested", async () => {
  const linted = await shop({}, { checks: [{ name: "lint", run: "echo eslint" }] });
  await linted.change({ "tax.js": DISCOUNT });
  await linted.agent.finish();
  expect(linted.trailer()).toBe("untested; lint passed");

  const { agent, change, trailer } = await shop();
  await change({ "deploy.sh": "rsync -a . host:\n" });
  await agent.finish("Deploy", "It needs the server");
  expect([trailer(), trailer("Evidence")]).toEqual([
    "untested; test passed",
    expect.stringContaining("It needs the server"),
  ]);
});

test("a push says that it holds an untested commit, and a project with no tests can push and pass ci", async () => {
  const { agent, change, box } = await shop({}, { evidence: { mutants: "off" } });
  box.sh("git init -q --bare ../origin.git; git remote add origin ../origin.git; git push -qu origin HEAD");
  await change({ "tax.js": DISCOUNT });
  await agent.finish("Tax", "Later");
  await change(withTest(GOOD_TEST));
  await agent.finish();
  await agent.stop();
  expect((await box.belay(["push"])).stdout).toMatch(/Pushed 2 commits.*some of it is untested/);

  box.sh(
    "git rm -q price.test.js; git commit -qm 'No tests'; git push -q; echo 'more();' >> tax.js; git commit -qam More",
  );
  expect((await box.belay(["push", "--json"])).json).toMatchObject({
    result: "pushed",
    checks: [{ result: "no-tests" }],
  });
  expect((await box.belay(["ci", "--base", "HEAD~1", "--json"])).json).toMatchObject({
    ok: true,
    checks: [{ result: "no-tests" }],
  });
});
