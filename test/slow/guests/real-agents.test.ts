/** Claude Code and OpenCode as their makers ship them, set up by `belay setup`. A short run leaves the finer points to hooks.test.ts. */

import { join } from "node:path";
import { beforeEach, describe, expect, test } from "vitest";
import { edc } from "../../context/shelf.ts";
import { BROKEN, commits, committed, GOOD, shop, status, twoSlices } from "../../scenarios/shop.ts";
import { needsNamespace, runAgent, runBeside } from "../../support/agents.ts";
import { FULL } from "../../support/length.ts";
import { finish, plan } from "../../support/steps.ts";
import { textOf } from "../../support/transcript.ts";

beforeEach(needsNamespace);

const DIALECTS = {
  claude: {
    args: (prompt) => ["-p", prompt, "--permission-mode", "bypassPermissions"],
    read: (file_path) => ({ tool: "Read", args: { file_path } }),
    write: (file_path, content) => ({ tool: "Write", args: { file_path, content } }),
    bash: (command) => ({ tool: "Bash", args: { command } }),
    own: ({ tool, args }) => ({ tool: `mcp__belay__${tool}`, args }),
  },
  opencode: {
    args: (prompt) => ["run", prompt],
    read: (filePath) => ({ tool: "read", args: { filePath } }),
    write: (filePath, content) => ({ tool: "write", args: { filePath, content } }),
    bash: (command) => ({ tool: "bash", args: { command } }),
    own: ({ tool, args }) => ({ tool: `belay_${tool}`, args }),
  },
};

async function installed(host, files = {}) {
  const box = await shop({ commit: "on" }, files);
  const setup = await runBeside(box, host, [], ["belay", "setup", "install", "--host", host, "--yes"]);
  expect(setup.code, setup.stderr).toBe(0);
  await box.belay(["trust", "--yes"]);
  return box;
}

const heard = ({ requests }, at = -1) => requests.at(at).messages.map(textOf).join("\n");

describe.for(["claude", "opencode"] as const)("%s", (host) => {
  const { args, read, write, bash, own } = DIALECTS[host];

  test("is briefed, refused its commit, sent back from a false done, and ends in a proven commit", async () => {
    const box = await installed(host, { ".belay/PROJECT.md": "# Shop\n\nIt sells kettles.\n" });
    const sum = join(box.dir, "sum.js");
    box.write("mine.js", "// Mine.\n");
    const steps = [read(sum), write(sum, BROKEN), bash("git commit -am Done"), "All tests pass.", write(sum, GOOD)];
    const run = await runAgent(box, host, [...steps, own(finish("Swap")), "Committed."], args("Swap the arguments."));
    expect(heard(run, 0), run.stderr).toContain("It sells kettles.");
    expect(heard(run, 0)).toContain("Work is done only when belay_finish says so");
    expect(heard(run, 3)).toContain("here Belay makes the commits");
    expect(heard(run, 4)).toContain("adds");
    expect(heard(run, 4)).not.toContain("Changed and not finished");
    expect(run).toMatchObject({ code: 0, stdout: expect.stringContaining("Committed.") });
    expect([commits(box), committed(box), box.read("sum.js")]).toEqual([1, ["sum.js"], GOOD]);
    expect(box.git("status", "--porcelain")).toBe("?? mine.js");
  });

  test.runIf(FULL)("is parked after three false dones, even when it is set up twice", async () => {
    const box = await installed(host);
    await runBeside(box, host, [], ["belay", "setup", "install", "--host", host, "--local", "--yes"]);
    box.sh("git add -A; git commit -qm 'Set up'");
    const steps = [bash("sed -i s/+/-/ sum.js"), ...Array(5).fill("It passes.")];
    const run = await runAgent(box, host, steps, args("Change it."));
    expect(run.requests, run.stderr).toHaveLength(host === "claude" ? 5 : 4);
    expect(host === "claude" ? heard(run) : run.stderr).toContain("parked");
    expect((await status(box)).state).toBe("parked");
  });

  test.runIf(FULL)("waits for belay approve, cannot give it itself, and then builds slice by slice", async () => {
    const box = await installed(host, { "yes.sh": "belay approve --yes\n" });
    const [start, ring] = ["start.js", "ring.js"].map((path) => write(join(box.dir, path), "1;\n"));
    const first = await runAgent(
      box,
      host,
      [own(plan(twoSlices())), bash("sh yes.sh"), start, own(finish()), "It waits."],
      args("Build a timer."),
    );
    expect(first.results[0], first.stderr).toContain("belay approve");
    expect(commits(box)).toBe(0);
    expect((await status(box)).obstacles[0].code).toBe("plan-waits");

    await box.belay(["approve", "--yes"]);
    const steps = [own(finish("Start")), ring, own(finish("Ring")), "Built."];
    const second = await runAgent(box, host, steps, [...args("Go on."), "--continue"]);
    expect(heard(second, 0), second.stderr).toMatch(/Go on.*S1|S1.*Go on/s);
    expect(commits(box), heard(second)).toBe(2);
    expect((await status(box)).state).toBe("idle");
  });

  test.runIf(FULL)("gets a module's note with its first read there", async () => {
    const box = await installed(host, edc());
    const run = await runAgent(box, host, [read(join(box.dir, "src/loans/ledger.ts")), "It lends."], args("Explain."));
    expect(heard(run, 0), run.stderr).toContain("NOTE-INDEX");
    expect(heard(run, 0)).not.toContain("NOTE-LOANS");
    expect(heard(run, 1)).toContain("NOTE-LOANS");
  });
});

test("Codex, which has no hooks, is refused a failing finish and commits a passing one", async () => {
  const box = await installed("codex");
  const put = (text) => ({ tool: "exec_command", args: { cmd: `printf '%s' '${text}' > sum.js` } });
  const done = { ...finish("Swap"), tool: "mcp__belay.belay_finish" };
  const args = ["exec", "-m", "scripted", "--dangerously-bypass-approvals-and-sandbox", "Swap."];
  const run = await runAgent(box, "codex", [put(BROKEN), done, put(GOOD), done, "Committed."], args);
  expect(run.results[1], run.stderr).toContain("adds");
  expect([commits(box), committed(box)]).toEqual([1, ["sum.js"]]);
});

test.runIf(FULL)("Claude Code is followed into a worktree that it enters", async () => {
  const box = await installed("claude");
  const { args, bash, own } = DIALECTS.claude;
  const steps = [
    { tool: "EnterWorktree", args: { name: "side" } },
    bash("sed -i s/+/-/ sum.js"),
    bash("git commit -am Done"),
    "It passes.",
  ];
  const mend = [bash("sed -i 's/a - b/b + a/' sum.js"), own(finish("Swap")), "Committed."];
  const run = await runAgent(box, "claude", [...steps, ...mend], args("Swap them in a worktree."));
  expect(heard(run, 3), run.stderr).toContain("here Belay makes the commits");
  expect(heard(run, 4)).toContain("adds");
  expect(box.git("show", "worktree-side:sum.js"), run.results.at(-1)).toBe(GOOD.trim());
  expect(commits(box)).toBe(0);
});
