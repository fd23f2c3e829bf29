import { expect, test } from "vitest";
import { committed, hook, picking, ring, shop, start, twoSlices } from "../../scenarios/shop.ts";
import { finish, note, plan } from "../../support/steps.ts";
import { textOf } from "../../support/transcript.ts";

const briefings = (request) => request.messages.map(textOf).filter((text) => text.startsWith("Belay's memory"));
const PROJECT = { ".belay/PROJECT.md": "## Purpose\n\nTime the tea.\n\n## Constraints\n\n- Works offline\n" };

test("work is logged and committed; a clone is briefed on it; it becomes a pull request, and is archived whole", async () => {
  const box = await shop({}, PROJECT);
  box.git("switch", "-qc", "timer");
  const decide = note("DECISION", "Count in minutes", { body: "Seconds are noise.", evidence: ["sum.js:1"] });
  const run = await box.agent([plan(twoSlices()), decide, start, finish("Start the timer")]);
  expect(run.results[1]).toMatch(
    /^Wrote LOG-001 \(DECISION\) to .*LOG.md and .belay\/branches\/timer-\w+\/DECISIONS.md\.\n\nState: S1/,
  );
  expect(box.git("status", "--porcelain")).toBe("");
  const log = committed(box).find((path) => path.endsWith("/LOG.md"));
  expect(box.read(log)).toMatch(
    /### \[LOG-002\] - \[EXEC\] - Finished S1: Start - Task: S1.*Start the timer.*Proof: exact; test passed/s,
  );

  box.sh("git clone -q . ../clone");
  const [briefing] = briefings((await box.agent([], { cwd: "../clone", args: [] })).requests[0]);
  expect(briefing).toMatch(
    /Time the tea.*Works offline.*1 of 2 slices done; next S2, Ring.*Finished S1.*Count in minutes — Seconds are noise/s,
  );

  expect((await box.belay(["pr"])).stdout).toMatch(
    /^# Tea timer\n\nTime the tea.*\[ \] C1[^\n]*not proven: no test.*\[ \] C2.*\[x\] S1: Start \(\w{7}; proven, exact; test passed\).*\[ \] S2: Ring \(not finished\).*hourglass.*\*\*Count in minutes\*\* \(LOG-001\): Seconds/s,
  );
  expect((await box.belay(["archive", log.split("/")[2]])).stderr).toContain("is not finished");
  box.write("ring.js", ring.args.content);
  expect((await box.belay(["finish", "--yes"])).code).toBe(0);
  box.sh("echo x > hand.txt; git add .; git commit -qm 'By <b>hand'");

  const before = box.read(log);
  expect((await box.belay(["archive", "--json"])).json.archived).toMatchObject([
    { title: "Tea timer", state: "finished" },
  ]);
  expect([box.exists(log), box.read(log.replace("/work/", "/archive/"))]).toEqual([false, before]);
  expect(box.read(".belay/HISTORY.md")).toMatch(
    /^# History\n\n- \d{4}-\d\d-\d\d \[Tea timer\]\(archive\/.*: finished, 2 slices\. Time the tea\.\n$/,
  );
  expect((await box.belay(["pr"])).stdout).toMatch(
    /\[x\] S2.*Other commits\n\n- By \\<b>hand \(\w{7}; not proven by Belay\)/s,
  );
  box.sh("git clone -q . ../later; git -C ../later revert --no-edit HEAD^");
  expect((await box.belay(["pr", "--base", "origin/main"], { cwd: "../later" })).stdout).toMatch(
    /\[ \] C2.*\[ \] S2.*taken back/s,
  );
  expect((await box.belay(["log", "NOISE", "--json"])).json.entries).toMatchObject([{ id: "LOG-001", task: "S1" }]);
  expect((await box.belay(["log", "log-1"])).stdout).toContain("exports.sum = (a, b) => a + b;");
});

test("a slice whose commit fails is not logged as finished; a formatter may fix its entry; an undo is logged", async () => {
  const box = await shop();
  hook(box, "commit-msg", "exit 1");
  await box.agent([plan(twoSlices()), start, finish()]);
  const titles = async () =>
    (await box.belay(["log", "--json"])).json.entries.map(({ title, closed }) => [title, closed]);
  expect(await titles()).toEqual([]);
  hook(box, "commit-msg", "");
  hook(
    box,
    "pre-commit",
    'for f in .belay/work/*/LOG.md; do [ -f "$f" ] && grep -q "^- " "$f" && perl -pi -e "s/^- /* /" "$f" && exit 1; done; exit 0',
  );
  expect((await box.belay(["finish", "--yes"])).stdout).toContain("Slice S1 is proven");
  await box.belay(["undo"]);
  expect(await titles()).toEqual([
    ["Finished S1: Start", true],
    ["Took back S1", false],
  ]);
});

test("a slice's skill is installed with consent, committed while it is in use, and gone with the last slice", async () => {
  const box = await shop({ commit: "on" });
  box.write(`${box.root}/bells/SKILL.md`, "---\nname: bells\ndescription: How bells ring.\n---\n\nRing twice.\n");
  const steps = [plan(twoSlices({ skills: ["bells"] }, { skills: ["Bells"] })), start, finish(), ring, finish()];
  const pi = await box.rpc(steps, {
    answer: (dialog) => (dialog.method === "input" ? `${box.root}/bells` : picking("Accept", "Install", "Yes")(dialog)),
  });
  await pi.prompt("Build it");
  for (const at of [0, 2]) expect(pi.results[at]).toContain(".belay/skills/bells/SKILL.md");
  expect(committed(box, "HEAD^")).toContain(".belay/skills/bells/SKILL.md");
  expect([box.exists(".belay/skills/bells"), box.git("status", "--porcelain")]).toEqual([false, ""]);
  await box.belay(["undo"]);
  expect(box.exists(".belay/skills/bells/SKILL.md")).toBe(true);
});

test("the briefing opens a conversation and follows compaction; a later task meets the decisions that it left out", async () => {
  const rules = Array.from(
    { length: 40 },
    (_, n) => `- ${n === 0 ? "Invoices are never edited" : `Rule number ${n} of the house`}\n`,
  );
  const box = await shop(
    { memory: { tokens: 220 } },
    { ...PROJECT, ".belay/DECISIONS.md": rules.join(""), ".belay/GLOSSARY.md": "\0" },
  );
  box.write(`${box.agentDir}/settings.json`, JSON.stringify({ compaction: { keepRecentTokens: 1 } }));
  const pi = await box.rpc();
  for (const text of ["Hello", "Correct an invoice", "And the other invoice"]) await pi.prompt(text);
  expect(briefings(pi.requests[2])).toEqual([expect.not.stringContaining("Invoices")]);
  expect(pi.told.match(/Invoices are never edited/g)).toHaveLength(1);
  expect(pi.notices.filter((notice) => notice.includes("GLOSSARY.md is not UTF-8"))).toHaveLength(1);
  await pi.send({ type: "compact" });
  await pi.prompt("Go on");
  expect(briefings(pi.requests.at(-1))).toHaveLength(1);
  expect(pi.requests.at(-1).messages[0]).toEqual(pi.requests[0].messages[0]);
  expect(box.git("status", "--porcelain")).toBe("");
});

test("the workflow commands: the inbox, a checkpoint, housekeeping and the two interviews", async () => {
  const box = await shop({}, PROJECT);
  const pi = await box.rpc([note("CHECKPOINT", "Half done", { body: "Next: ring" })]);
  for (const text of ["/inbox --not an option: mugs", "/inbox Buy lids", "/inbox --resolve LOOP-001 Bought", "/inbox"])
    await pi.prompt(text);
  expect(pi.requests).toEqual([]);
  expect(pi.notices.at(-1)).toMatch(/^LOOP-002 .* Buy lids$/);
  const sent = async (command) => {
    const from = pi.requests.length;
    await pi.prompt(command);
    await expect.poll(() => pi.requests.length, { timeout: 30_000 }).toBeGreaterThan(from);
    await pi.prompt("/belay status");
    return pi.requests[from].messages.map(textOf).join("\n");
  };
  expect(await sent("/checkpoint")).toContain("type CHECKPOINT");
  expect(box.read(".belay/LOG.md")).toContain("[CHECKPOINT] - Half done");
  expect(await sent("/housekeeping")).toMatch(/Open inbox items:\n- \[LOOP-002.*Buy lids/);
  expect(await sent("/new-project tea")).toContain("Already there: .belay/PROJECT.md");
  expect(await sent("/map-codebase")).toContain("PATTERNS.md");
});
