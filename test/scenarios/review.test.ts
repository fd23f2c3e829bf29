import { expect, test } from "vitest";
import { commit, finding, seedShelf } from "../review/stage.ts";
import { child } from "../support/scripted-model.ts";
import { submit } from "../support/steps.ts";

test("a review checks each citation, gives one verdict and writes its reports", async () => {
  const box = await seedShelf();
  commit(box, "Greet", { "desk/greet.js": 'console.log("Hello");\n' });
  const invented = finding({ title: "<script>Invented", quote: "stock = 0;", severity: "critical" });
  const removed = finding({
    severity: "medium",
    title: "No error",
    line: 9,
    quote: 'throw new Error("Too few packets");',
  });
  const loans = child([submit(finding({ line: 7 }), invented, removed), "I give up."], { told: "module loans" });
  const desk = child([submit(finding({ title: "Goes below zero", severity: "low" }))], { told: "module desk" });
  box.script([loans, desk]);

  const { code, json } = await box.belay(["review", "--json", "--sarif", "../out.sarif"]);
  expect([code, json.verdict, json.unreviewed]).toEqual([1, "reject", []]);
  expect(json.findings).toMatchObject([
    { ...finding(), also: ["Goes below zero"] },
    { title: "No error", line: 2, oldLine: 2 },
  ]);
  expect(json.dropped).toMatchObject([{ title: "<script>Invented", reason: "the quote is not in loans/ledger.js" }]);
  expect(loans.told).toMatch(/high risk.*Used by: desk\/main.js.*Fix negative bean count/s);
  expect(desk.told).toContain("low risk");

  const report = box.read("review-lend-more.md");
  expect(report).toMatch(/^# Review: lend-more\n\n\*\*REJECT: 1 high, 1 medium in 2 files; 1 dropped/);
  expect(report).toContain("\\<script>Invented");
  expect(JSON.parse(box.read("../out.sarif")).runs[0].results[0]).toMatchObject({
    level: "error",
    locations: [{ physicalLocation: { artifactLocation: { uri: "loans/ledger.js" }, region: { startLine: 2 } } }],
  });
});

test("a reviewer that fails leaves its files unreviewed, and the review fails whatever the threshold", async () => {
  const box = await seedShelf();
  box.script([{ status: 401, message: "Bad key" }]);
  const { code, stdout } = await box.belay(["review", "--fail-on", "never"]);
  expect(code).toBe(1);
  expect(stdout).toMatch(/INCOMPLETE.*Not reviewed:\n- loans\/ledger.js: its reviewer failed.*Bad key/s);
});

test("an empty diff and the evidence need no model", async () => {
  const box = await seedShelf();
  const env = { PI_CODING_AGENT_DIR: `${box.root}/no-models` };
  const empty = await box.belay(["review", "uncommitted"], { env });
  expect([empty.code, empty.stdout.trim()]).toEqual([
    0,
    "Nothing to review: there are no changes in the uncommitted work.",
  ]);
  expect((await box.belay(["review", "--evidence-only"], { env })).stdout).toContain("Risk high");
  expect(await box.belay(["review"], { env })).toMatchObject({ code: 2, stderr: expect.stringContaining("/login") });
  expect(box.git("status", "--porcelain")).toBe("");
});
