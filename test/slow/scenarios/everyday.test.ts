import { delimiter } from "node:path";
import { expect, test } from "vitest";
import {
  BROKEN,
  commits,
  committed,
  GOOD,
  good,
  hook,
  message,
  picking,
  runs,
  shop,
  twoSlices,
} from "../../scenarios/shop.ts";
import type { RpcSession } from "../../support/rpc.ts";
import type { Sandbox } from "../../support/sandbox.ts";
import { HANG } from "../../support/scripted-model.ts";
import { bash, finish, plan, write } from "../../support/steps.ts";

const OWN_MODEL = { commands: { commit: { model: "scripted/second", thinking: "high" } } };
const modelOf = async (pi: RpcSession) => {
  const { data } = (await pi.send({ type: "get_state" })) as { data: { model: { id: string }; thinkingLevel: string } };
  return `${data.model.id}:${data.thinkingLevel}`;
};

test("/commit calls no model for a clean tree, unconfirmed checks or a failure", async () => {
  const box = await shop();
  const run = async (args = ["--auto"]) => {
    const { code, requests, stderr } = await box.agent([], { prompt: "/commit", args });
    return [code, requests.length, stderr];
  };
  expect(await run()).toEqual([0, 0, expect.stringContaining("Nothing to commit")]);
  box.write("sum.js", BROKEN);
  expect(await run([])).toEqual([3, 0, expect.stringContaining("belay trust")]);
  expect(await run()).toEqual([1, 0, expect.stringContaining("Check test failed")]);
});

test("/commit takes the agent's and the user's files, of any size, and lets the model mend a refused message", async () => {
  const box = await shop();
  for (const name of "abcde") box.write(`${name}.txt`, "1\n");
  await box.agent([good, "Done."]);
  hook(box, "commit-msg", 'grep -q "^feat" "$1"');
  const steps = [write("a.txt", "2\n"), finish("Tea"), finish("feat: add tea"), "Committed."];
  const { code, told } = await box.agent(steps, { prompt: "/commit mention {{tea}}" });
  expect(code).toBe(0);
  for (const part of ["The user adds: mention {{tea}}", "Write a Conventional", `+${GOOD}`, "changes no files"])
    expect(told).toContain(part);
  expect(committed(box)).toHaveLength(6);
  expect(message(box)).toBe("feat: add tea\n\nBelay-Checks: exact; test passed");
  expect([box.git("status", "--short"), runs(box)]).toEqual(["", 1]);
});

test("what the review turns down stays the user's, and --only commits a part", async () => {
  const box = await shop();
  box.write("key.txt", "secret\n");
  box.write("a b.txt", "1\n");
  expect((await box.agent(["key.txt is a secret."], { prompt: "/commit" })).code).toBe(1);
  await box.agent([good, finish()]);
  expect(committed(box)).toEqual(["sum.js"]);
  const { code, told } = await box.agent([finish("docs: note")], { prompt: '/commit --only "a b.txt"' });
  expect([code, committed(box), told.includes("+secret")]).toEqual([0, ["a b.txt"], false]);
});

test("a flag waits for a person", async () => {
  const box = await shop();
  box.write("sum.test.js", box.read("sum.test.js").replace("sum(1, 2), 3", "1, 1"));
  const { code } = await box.agent([finish()], { prompt: "/commit" });
  expect([code, commits(box)]).toEqual([3, 0]);
  expect((await box.belay(["finish", "--yes"])).code).toBe(0);
});

test("the model is given back after an error, an abort, a cancel and a commit", async () => {
  const box = await shop(OWN_MODEL);
  box.write("sum.js", GOOD);
  let answer = "Cancel";
  const pi = await box.rpc([{ status: 400 }], { answer: (dialog) => picking("Yes", answer)(dialog) });
  await pi.prompt("/commit");
  expect(await modelOf(pi)).toBe("scripted:off");
  pi.push(() => {
    void pi.send({ type: "abort" });
    return HANG;
  });
  await pi.prompt("/commit");
  expect(await modelOf(pi)).toBe("scripted:off");
  pi.push(finish("fix: swap"), "Cancelled.");
  await pi.prompt("/commit");
  expect([commits(box), pi.notices.at(-1)]).toEqual([0, "Not committed. You cancelled it."]);
  answer = "Commit";
  pi.push(finish("fix: swap"));
  await pi.prompt("/commit");
  expect([commits(box), await modelOf(pi)]).toEqual([1, "scripted:off"]);
  for (const request of pi.requests) expect(request).toMatchObject({ model: "second", reasoning_effort: "high" });
  const saved = `${box.agentDir}/settings.json`;
  expect(box.exists(saved) ? box.read(saved) : "").not.toMatch(/second|high/);
});

test.each(["SIGTERM", "SIGKILL"] as const)("a conversation ended by %s resumes on its own model", async (signal) => {
  const box = await shop(OWN_MODEL);
  box.write("sum.js", GOOD);
  const stop = () => {
    process.kill(-(running.child.pid as number), signal);
    return HANG;
  };
  const running = box.start([bash("ls"), stop], { prompt: "/commit" });
  await running.done;
  const { requests } = box.script(["Hello."]);
  await box.belay(["-c", "-p", "Hello"]);
  expect(requests).toMatchObject([{ model: "scripted" }]);
});

/** Follows RTK's published interface. */
const STAND_IN = `#!/bin/sh
case "$1" in
  --version) echo "rtk 0.30.0" ;;
  rewrite) echo "$2" >> "$HOME/asked"
    case "$2" in
      *slow*) exec sleep 60 ;;
      *denied*) exit 2 ;;
      *crash*) echo "rtk nonsense"; exit 101 ;;
      *junk*) echo "echo usage" ;;
      *ask*) printf 'rtk %s' "$2"; exit 3 ;;
      *) printf 'rtk %s' "$2" ;;
    esac ;;
  *) echo routed; exec "$@" ;;
esac
`;

function withProgram(box: Sandbox, name: string, text: string) {
  box.write(`../bin/${name}`, text);
  box.sh(`chmod +x ../bin/${name}`);
  return { PATH: `${box.root}/bin${delimiter}${box.env.PATH}` };
}

test("RTK gets a command after every guard, never a check, and changes no prompt", async () => {
  const box = await shop();
  box.write(
    `${box.agentDir}/extensions/guard.ts`,
    `import { appendFileSync } from "node:fs";
    export default (pi) => { pi.on("tool_call", ({ input }) => {
      appendFileSync(process.env.HOME + "/seen", input.command + "\\n");
      if (input.command === "echo forbidden") return { block: true, reason: "No." };
    }); };`,
  );
  box.write(`${box.agentDir}/settings.json`, '{ "shellCommandPrefix": "export TEA=green" }');
  const plain = await box.agent(["Hello."]);
  const env = withProgram(box, "rtk", STAND_IN);
  const words = ["$TEA", "ask", "slow", "denied", "crash", "junk", "forbidden"];
  const steps = [
    ...words.map((word) => bash(`echo ${word}`)),
    bash("git commit -am x"),
    plan(twoSlices({ checks: ["echo admitted"] })),
  ];
  const { results, requests } = await box.agent(steps, { env });
  expect(results.slice(0, 7).map((text) => text.trim())).toEqual([
    "routed\ngreen",
    "routed\nask",
    ...words.slice(2, 6),
    "No.",
  ]);
  expect(box.read(`${box.home}/asked`)).not.toMatch(/forbidden|commit|admitted|sum\.test/);
  expect(box.read(`${box.home}/seen`)).toContain("echo admitted");
  expect(box.read(`${box.home}/seen`)).not.toContain("rtk");
  for (const request of requests)
    expect([request.tools, request.messages[0]]).toEqual([plain.requests[0].tools, plain.requests[0].messages[0]]);

  box.write(`${box.agentDir}/belay/settings.json`, '{ "rtk": false }');
  expect((await box.agent([bash("echo tea")], { env })).results[0]).not.toContain("routed");
});

test("/rtk install names the command and runs it only on a yes", async () => {
  const box = await shop();
  box.write("../rtk", STAND_IN);
  const env = withProgram(box, "brew", `#!/bin/sh\ninstall ${box.root}/rtk ${box.root}/bin/rtk\n`);
  expect((await box.agent([], { prompt: "/rtk install", env })).code).toBe(3);
  const answers = ["Cancel", "Run"];
  const pi = await box.rpc([bash("echo tea")], { env, answer: () => answers.shift() });
  await pi.prompt("/rtk install");
  expect([pi.dialogs[0].title, box.exists("../bin/rtk")]).toEqual([expect.stringContaining("brew install rtk"), false]);
  await pi.prompt("/rtk install");
  expect(pi.notices.at(-1)).toContain("`git status` runs as `rtk git status`");
  await pi.prompt("Go");
  expect(pi.results[0]).toContain("routed");
});
