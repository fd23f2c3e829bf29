import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdtempSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test, vi } from "vitest";
import { isAlive } from "../../../src/system/storage/lock.ts";
import { tokensOf } from "../../../src/system/text/wording.ts";
import { commit, finding, LEDGER, seedShelf } from "../../review/stage.ts";
import { BELAY_BIN } from "../../support/environment.ts";
import { child, HANG } from "../../support/scripted-model.ts";
import { submit } from "../../support/steps.ts";

const PATIENT = { timeout: 60_000, interval: 200 };
const statusOf = async (box) => (await box.belay(["review", "status", "--json"])).json;
const ended = (box) =>
  vi.waitUntil(async () => [await statusOf(box)].find(({ status }) => status !== "running"), PATIENT);

const NOTES = {
  "edc-context/index.md": "## Modules\n",
  "edc-context/modules/loans.md": "# loans\n\nA loan is no larger than the stock.\n",
  "edc-context/manifest.json": JSON.stringify({
    schemaVersion: 2,
    repoContextFile: "edc-context/index.md",
    policy: { defaultMode: "advisory", unmatchedPathPolicy: "warn-allow" },
    modules: [{ name: "loans", doc: "edc-context/modules/loans.md", match: { prefixes: ["loans/"] } }],
    sourceCommit: "1".repeat(40),
  }),
};

test("from Pi it runs in the background, outlives Pi, admits no second, and stays on its commit", async () => {
  const box = await seedShelf();
  const head = box.git("rev-parse", "HEAD");
  const gate = Promise.withResolvers();
  const read = { tool: "read", args: { path: "loans/ledger.js" } };
  const reviewer = child([() => gate.promise.then(() => read), submit(finding())]);
  box.write("forgotten.js", "1;\n");
  const started = await box.agent([reviewer], { prompt: "/belay review --base 'main'" });
  expect(started.stderr).toContain("Uncommitted, and so left out: forgotten.js");
  expect([started.code, started.stderr]).toEqual([0, expect.stringContaining("in the background")]);
  await vi.waitUntil(() => reviewer.requests.length > 0, PATIENT);

  expect(await statusOf(box)).toMatchObject({
    status: "running",
    startedHead: head,
    log: ".git/belay/review/review.log",
  });
  expect(await box.belay(["review", "--background"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("is running"),
  });
  const moved = commit(box, "Think again", { "loans/ledger.js": "// Gone.\n" });
  gate.resolve();

  expect(await ended(box)).toMatchObject({ status: "success", exitCode: 1, verdict: "reject", finishedHead: moved });
  expect(reviewer.results[0]).toContain("2:   return stock - count;");
  expect(box.read(".git/belay/review/status")).toMatch(/^run_id=\d{8}T\d{6}Z-review-\d+$/m);
  expect(box.read(".git/belay/review/review.log")).toContain("Reviewed 1 of 1");
  expect(box.read("review-lend-more.md")).toContain("Stock can go negative");
  expect((await box.belay(["status", "--json"])).json.state).toBe("idle");
});

test("a dead review shows as failed at once, a stopped one says so, and a refused key is told apart", async () => {
  const box = await seedShelf();
  const script = box.script([HANG, HANG, { status: 401 }]);
  const { json } = await box.belay(["review", "--background", "--json"]);
  await vi.waitUntil(() => script.requests.length === 1, PATIENT);
  process.kill(json.pid, "SIGKILL");
  await vi.waitUntil(() => !isAlive(json.pid), PATIENT);
  expect(await statusOf(box)).toMatchObject({ status: "failed", failureKind: "died" });

  const TMPDIR = mkdtempSync(join(box.root, "tmp-"));
  const checkouts = () => readdirSync(TMPDIR).filter((name) => name.startsWith("belay-checkout-"));
  await box.belay(["review", "--background"], { env: { TMPDIR } });
  await vi.waitUntil(() => script.requests.length === 2, PATIENT);
  expect(checkouts()).toHaveLength(1);
  await box.belay(["review", "stop"]);
  expect(checkouts()).toEqual([]);
  expect(await statusOf(box)).toMatchObject({ status: "failed", failureKind: "stopped" });

  await box.belay(["review", "--background"]);
  expect(await ended(box)).toMatchObject({ status: "failed", failureKind: "credentials", verdict: "incomplete" });
});

test("/edc offers a menu, asks about stale notes, and tells when the review has ended", async () => {
  const box = await seedShelf(NOTES);
  const reviewer = child([submit()]);
  const session = await box.rpc([reviewer], { answer: ({ options }) => options[0] });
  await session.prompt("/edc");
  await vi.waitUntil(() => session.notices.some((text) => text.includes("APPROVE")), PATIENT);
  expect(session.dialogs.map(({ title }) => title).join()).toMatch(/Belay.*1 module note may be out of date: loans/s);
  expect(reviewer.told).toMatch(/trust the code.*A loan is no larger than the stock/s);
});

test("notes are used as they are, or not at all, and a broken manifest stops nothing", async () => {
  const box = await seedShelf(NOTES);
  const told = async (...flags) => {
    const script = box.script([submit()]);
    const { json } = await box.belay(["review", "--json", ...flags]);
    return [json.verdict, script.told.includes("no larger than the stock"), json.warnings.join()];
  };
  expect(await told("--no-context-refresh")).toEqual(["approve", true, expect.stringContaining("stale")]);
  expect(await told("--ignore-context")).toEqual(["approve", false, ""]);
  box.write("edc-context/manifest.json", "{ broken");
  expect(await told()).toEqual(["approve", false, expect.stringContaining("manifest.json")]);
  expect(box.read("edc-context/manifest.json")).toBe("{ broken");
});

test("--context-refresh updates a stale note for the reviewer, and says so", async () => {
  const box = await seedShelf(NOTES);
  const script = box.script([{ tool: "submit", args: { purpose: "Lends seeds by the packet." } }, submit()]);
  const { json } = await box.belay(["review", "--json", "--context-refresh"]);
  expect([json.verdict, json.warnings]).toEqual([
    "approve",
    ["These notes were updated first, in edc-context/: loans."],
  ]);
  expect(JSON.stringify(script.requests[1])).toContain("Lends seeds by the packet.");
});

test("a pull request is found through gh and fetched, and no branch is made", async () => {
  const box = await seedShelf();
  const head = box.git("rev-parse", "HEAD");
  box.sh(`git init -q --bare ../seeds/shelf.git; git push -q ../seeds/shelf.git main HEAD:refs/pull/7/head
    git clone -q --no-local -b main ../seeds/shelf.git ../clone`);
  const pull = { number: 7, url: "https://example.com/seeds/shelf/pull/7", title: "Be generous", body: "" };
  box.write(
    "../bin/gh",
    `#!/bin/sh\n[ "$1 $2 $3" = "pr view 7" ] && echo '${JSON.stringify({ ...pull, baseRefName: "main", headRefOid: head })}'\n`,
  );
  chmodSync(join(box.root, "bin/gh"), 0o755);
  const script = box.script([submit(finding())]);
  const env = { PATH: join(box.root, "bin") + delimiter + box.env.PATH };
  const { json } = await box.belay(["review", "--pr", "7", "--json"], { cwd: "../clone", env });
  expect(json).toMatchObject({ verdict: "reject", report: "review-pr-7.md" });
  expect(script.told).toContain("Be generous");
  expect([box.read("../clone/loans/ledger.js"), box.git("-C", "../clone", "branch")]).toEqual([LEDGER, "* main"]);

  box.sh("git switch -q main; git merge -q --no-ff --no-edit lend-more; git push -q ../seeds/shelf.git main");
  const merged = `"mergeCommit":{"oid":"${box.git("rev-parse", "HEAD")}"},"title"`;
  box.write("../bin/gh", box.read("../bin/gh").replace('"title"', merged));
  const later = await box.belay(["review", "--pr", "7", "--evidence-only", "--json"], { cwd: "../clone", env });
  expect(later.json.files).toMatchObject([{ path: "loans/ledger.js" }]);
});

test("a diff of 2,000 files is split within a small window, and every file is seen", async () => {
  const box = await seedShelf();
  const paths = Array.from({ length: 2_000 }, (_, n) => `lib/p${n % 4}/file${n}.js`);
  commit(
    box,
    "Many",
    Object.fromEntries(paths.map((path, n) => [path, `export const value${n} = ${n};\n`.repeat(n ? 5 : 4_000)])),
  );
  const models = join(box.agentDir, "models.json");
  box.write(models, box.read(models).replaceAll("200000", "16000"));
  const script = box.script(Array(1_000).fill(submit()));
  const { json } = await box.belay(["review", "--json"]);
  expect([json.verdict, json.unreviewed]).toEqual(["approve", []]);
  expect(Math.max(...script.requests.map((request) => tokensOf(JSON.stringify(request))))).toBeLessThan(9_000);
  const seen = new Set(script.told.match(/(?<=^## )\S+/gm));
  expect(paths.filter((path) => !seen.has(path))).toEqual([]);
});

test("a file's name does not decide the kind of failure", async () => {
  const box = await seedShelf();
  commit(box, "Page", { "loans/ledger.js": LEDGER, "pages/403.html": "<p>No.</p>\n" });
  box.script([{ status: 400 }]);
  await box.belay(["review", "--background"]);
  expect(await ended(box)).toMatchObject({ failureKind: "model" });
});

test("Ctrl-C removes the checkout", async () => {
  const box = await seedShelf();
  const script = box.script([HANG]);
  const TMPDIR = mkdtempSync(join(box.root, "tmp-"));
  const run = spawn(process.execPath, [BELAY_BIN, "review"], { cwd: box.dir, env: { ...box.env, TMPDIR } });
  await vi.waitUntil(() => script.requests.length === 1, PATIENT);
  run.kill("SIGINT");
  await once(run, "exit");
  expect(readdirSync(TMPDIR).filter((name) => name.startsWith("belay-checkout-"))).toEqual([]);
});

test("findings hold in a file above the project's root, for kept and removed lines", async () => {
  const box = await seedShelf({ "desk/.belay/settings.json": "{}" });
  const path = "../loans/ledger.js";
  box.script([submit(finding({ path }), finding({ path, title: "No guard", quote: "if (count > stock)" }))]);
  const { json } = await box.belay(["review", "--json"], { cwd: "desk" });
  expect(json.findings.map(({ line, oldLine }) => [line, oldLine])).toEqual([
    [2, undefined],
    [2, 2],
  ]);
});

test("a report never replaces somebody's own file", async () => {
  const box = await seedShelf({ "review-lend-more.md": "My thoughts.\n" });
  box.script([submit()]);
  expect((await box.belay(["review", "--json"])).json.report).toBe("review-lend-more-2.md");
  expect(box.read("review-lend-more.md")).toBe("My thoughts.\n");
});
