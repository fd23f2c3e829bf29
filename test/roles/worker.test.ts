import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sandbox } from "../support/sandbox.ts";
import { child, HANG } from "../support/scripted-model.ts";
import { bash } from "../support/steps.ts";
import { toolNames } from "../support/transcript.ts";
import { stage, submit } from "./stage.ts";

const PROBE = join(import.meta.dirname, "probe.ts");
const WORKER = { role: "worker", slice: "S1", task: "Carry it out.", mayAsk: true };
const READ = { tool: "read", args: { path: "src/cart.js" } };
const SLEEP = bash("echo $$ $PPID > ../pids.new; mv ../pids.new ../pids; sleep 600");
const PATIENT = { timeout: 60_000 };

function alive(pids: string): string[] {
  const { stdout } = spawnSync("ps", ["-o", "stat=", "-p", pids.trim().replace(" ", ",")], { encoding: "utf8" });
  return stdout.split("\n").filter((state) => state.trim() && !state.includes("Z"));
}

test("a worker keeps one conversation through a rate limit and a question, and its cost is counted", async () => {
  const ask = { tool: "belay_ask", args: { question: "Which currency?", options: ["Euros"] } };
  const second = child(
    [
      { dollars: 0.25, reply: ask },
      { dollars: 0.5, reply: "All\u2028done." },
    ],
    { model: "second" },
  );
  const { box, run, crew, script, dollars } = await stage([second, READ, { status: 429 }]);
  const lines: string[] = [];
  const asked = await run({
    ...WORKER,
    settings: { fallback: ["scripted/second"] },
    progress: (line) => lines.push(line),
  });
  expect(asked).toEqual({ ended: "asked", id: "q1", question: "Which currency?\n  1. Euros" });
  expect(await crew.answer("worker", "q1", "In euros.", {})).toMatchObject({
    ended: "completed",
    model: "scripted/second",
    report: "All\u2028done.",
  });
  expect(script.requests).toHaveLength(2);
  expect(JSON.stringify(second.requests.at(-1))).toMatch(/Carry it out.*item\.price.*Which currency.*In euros/);
  expect(dollars()).toBeCloseTo(0.75);
  expect(lines).toContain("read src/cart.js");
  expect(readdirSync(join(box.dir, ".git/belay/tmp")).filter((name) => name.startsWith("worker"))).toEqual([]);
});

test("a worker is stopped at its limit of turns, which its models share", async () => {
  const { run, script } = await stage([{ status: 400 }, READ, HANG]);
  expect(await run({ ...WORKER, settings: { maxTurns: 2, fallback: ["scripted/second"] } })).toEqual({
    ended: "failed",
    reason: expect.stringContaining("2 turns"),
  });
  expect(script.told.match(/Carry it out|was interrupted/g)).toEqual(["Carry it out", "was interrupted"]);
});

test.skipIf(process.platform === "win32")("cancelling ends the worker and its command", async () => {
  const { box, run } = await stage([SLEEP]);
  const stop = new AbortController();
  const running = run({ ...WORKER, signal: stop.signal });
  await expect.poll(() => box.exists("../pids"), PATIENT).toBe(true);
  expect(alive(box.read("../pids"))).toHaveLength(2);
  stop.abort();
  expect(await running).toEqual({ ended: "cancelled" });
  await expect.poll(() => alive(box.read("../pids")), PATIENT).toEqual([]);
});

test.skipIf(process.platform === "win32")(
  "inside Pi, children have its extensions' providers and its key, and a worker dies with it",
  async () => {
    const box = await sandbox();
    const reader = child([{ dollars: 0.25, reply: submit() }], { model: "own" });
    const look = bash('echo "slice=$BELAY_WORKER auto=$BELAY_AUTO args=$BELAY_WORKER_ARGS."');
    const worker = child([look, SLEEP], { told: "Carry it out." });
    const steps = [
      reader,
      worker,
      { tool: "probe", args: { role: "explorer", model: "extra/own" } },
      { tool: "probe", args: { role: "worker" } },
    ];
    const running = box.start(steps, { args: ["--auto", "--mode", "json", "-e", PROBE] });
    await expect.poll(() => box.exists("../pids"), PATIENT).toBe(true);
    running.child.kill("SIGKILL");
    const { results, stdout } = await running.done;
    await expect.poll(() => alive(box.read("../pids")), PATIENT).toEqual([]);

    expect(results[0]).toContain('"ended":"completed","model":"extra/own"');
    expect(stdout).toMatch(/"type":"usage".*"kind":"subagent".*"total":0\.25/);
    expect(toolNames(worker.requests[0])).toEqual(expect.arrayContaining(["probe", "belay_finish", "edit"]));
    expect(worker.results[0]).toContain("slice=S1 auto= args=.");
  },
);
