import { expect, test } from "vitest";
import { broken, CHECK, picking, settings, shop } from "../../scenarios/shop.ts";
import type { Sandbox } from "../../support/sandbox.ts";
import { bash, finish, plan, write } from "../../support/steps.ts";

const GAP = "brewing-advice";
const SKILL = ".belay/skills/brew/SKILL.md";
const report = {
  tool: "belay_gap",
  args: { capability: "Brewing advice", scenario: "Asked in src/tea.js", limitation: "No skill", impact: "blocked" },
};
const skill = write(SKILL, "---\nname: brew\ndescription: Brew tea\n---\nSteep it.\n");
const contract = (files: string[], check: string, ...more: object[]) =>
  plan({
    title: "Teach brewing",
    goal: "Close the gap.",
    assumptions: ["Hypothesis: advice is all that is missing"],
    constraints: [`Gap: ${GAP}`, "Rollback: revert the commit"],
    criteria: [{ id: "C1", text: "It can brew" }],
    slices: [{ id: "S1", title: "Add it", files, criteria: ["C1"], checks: [check] }, ...more],
  });
const listed = async (box: Sandbox) => (await box.belay(["wishlist", "--all", "--json"])).json.gaps;
const gap = async (box: Sandbox) => (await listed(box)).find(({ id }) => id === GAP);

async function withGap(files = {}) {
  const box = await shop({ commit: "on" }, files);
  await box.belay(["trust", "--yes"]);
  const pi = await box.rpc([report, "Noted."], { answer: picking(GAP, "Accept", "Commit", "Finish") });
  await pi.prompt("/wishlist on");
  await pi.prompt("Brew");
  const improve = async (...steps: Parameters<typeof pi.push>) => {
    pi.push(...steps, "Done.");
    const ended = () => pi.events.filter(({ type }) => type === "agent_settled").length;
    const before = ended();
    await pi.prompt("/harness-improvement");
    await expect.poll(ended, { timeout: 60_000 }).toBeGreaterThan(before);
  };
  return { box, pi, improve };
}

test("off, it adds and records nothing; on, the journal and refusals give gaps once, in fixed words", async () => {
  const box = await shop({ maxAttempts: 1 });
  const commits = Array(3).fill(bash("git commit -m x"));
  const off = await box.agent([...commits, broken, finish()]);
  expect([JSON.stringify(off.requests).includes("belay_gap"), box.exists(`${box.agentDir}/belay/wishlist`)]).toEqual([
    false,
    false,
  ]);
  for (const act of ["on", "off", "decline", "archive", "reset"])
    expect((await box.belay(["wishlist", act], { env: { PI_SESSION_ID: "1" } })).stderr).toContain("for a person");
  await box.belay(["wishlist", "on"]);
  expect(await listed(box)).toEqual([]);

  await box.agent([...Array(3).fill(bash("false")), "Tried."], { prompt: "Look" });
  await box.agent([...commits, finish()]);
  const gaps = await listed(box);
  expect(gaps.map(({ id, tasks }) => `${id} ${tasks}`).sort()).toEqual(["parked-work 1", "repeated-command-refusal 1"]);
  expect(box.read(`${box.agentDir}/belay/wishlist/events.jsonl`)).not.toMatch(/sum\.|git commit/);
  expect((await box.agent([], { prompt: "/harness-improvement" })).stderr).toContain("nobody is here");
  expect((await box.belay(["wishlist", "archive"])).code).toBe(3);
  await box.belay(["wishlist", "archive", "--yes"]);
  expect(await listed(box)).toEqual([]);
});

test("a skill retires its gap; undoing takes that back; a recurrence waits for a person", async () => {
  const { box, pi, improve } = await withGap();
  const check = `grep -q Steep ${SKILL}`;
  const bare = plan({ ...contract(["sum.js"], check).args, constraints: [] });
  await improve(bare, contract([SKILL], check), skill, finish());
  expect(pi.results[1]).toMatch(/Gap: brewing-advice[\s\S]*Rollback[\s\S]*beyond.*sum\.js/);
  expect(pi.notices.at(-1)).toContain(`${GAP}: retired`);
  expect((await listed(box)).map(({ status }) => status)).toEqual(["retired"]);

  await pi.prompt("/belay undo");
  expect((await gap(box)).status).toBe("selected");
  await box.belay(["finish", "--yes"]);
  expect((await gap(box)).status).toBe("retired");
  pi.push(report, "Noted.");
  await pi.prompt("Brew again");
  expect([(await gap(box)).status, box.git("status", "--porcelain")]).toEqual(["review", ""]);
});

test("/scope task takes all the improvement's paths, and abandoning frees the gap", async () => {
  const { box, pi, improve } = await withGap();
  await improve(
    contract(["AGENTS.md"], "test -e AGENTS.md", { id: "S2", title: "More", files: ["checks"], criteria: ["C1"] }),
  );
  await pi.prompt("/scope task");
  expect(pi.notices.at(-1)).toContain("of the improvement:\n- AGENTS.md\n- checks\n");
  expect((await gap(box)).status).toBe("selected");
  await pi.prompt("/belay abandon");
  expect(await gap(box)).toMatchObject({ status: "open", note: expect.stringContaining("abandoned") });
});

const SETTINGS = ".belay/settings.json";
const checks = (...list: object[]) => write(SETTINGS, settings({ commit: "on", checks: list }));
const [RULE, LINT] = [write("AGENTS.md", "Steep.\n"), { name: "lint", run: "node --check sum.js" }];
test.each([
  ["an added check", [SETTINGS], `grep -q lint ${SETTINGS}`, [checks(CHECK, LINT)], ": retired"],
  ["a replaced check", [SETTINGS], `grep -q lint ${SETTINGS}`, [checks(LINT)], "changed the checks"],
  ["a check that never failed", ["AGENTS.md"], "test -e sum.js", [RULE], "passes without the change"],
  [
    "a new test that shows nothing",
    ["AGENTS.md", "a.test.js"],
    "node a.test.js",
    [RULE, write("a.test.js", "1;\n")],
    "passes without the change",
  ],
  [
    "a new script that shows nothing",
    ["AGENTS.md", "checks"],
    "sh checks/a.sh",
    [RULE, write("checks/a.sh", "true\n")],
    "passes without the change",
  ],
  [
    "a new script that shows the rule",
    ["AGENTS.md", "checks"],
    "sh checks/a.sh",
    [RULE, write("checks/a.sh", "grep -q Steep AGENTS.md\n")],
    ": retired",
  ],
  [
    "a new skill whose test shows nothing",
    [SKILL, "a.test.js"],
    "node a.test.js",
    [skill, write("a.test.js", "1;\n")],
    "passes without the change",
  ],
])("the verdict on %s", async (_name, files, check, edits, verdict) => {
  const { pi, improve } = await withGap();
  await improve(contract(files, check), ...edits, finish());
  expect(pi.notices.at(-1)).toContain(verdict);
});

test.each(["revert --no-edit HEAD", "reset --hard HEAD~1"])("git %s puts a retired gap back", async (undo) => {
  const { box, improve } = await withGap();
  await improve(contract(["AGENTS.md"], "test -e AGENTS.md"), RULE, finish());
  box.git("commit", "--allow-empty", "--message", "Later");
  expect((await gap(box)).status).toBe("retired");
  box.sh(`git reset --hard HEAD~1; git ${undo}`);
  expect(await gap(box)).toMatchObject({ status: "open", note: expect.stringContaining("taken back") });
});

test("in Belay's checkout any file may change, and waived work retires nothing", async () => {
  const { box, improve } = await withGap({ "bin/belay.js": "", "src/hosts/pi/belay.ts": "" });
  await improve(contract(["sum.js"], "grep -q ' - ' sum.js"), broken, finish());
  await box.belay(["waive", "test"]);
  await box.belay(["finish", "--yes"]);
  expect(await gap(box)).toMatchObject({ status: "open", note: expect.stringContaining("waived") });
});
