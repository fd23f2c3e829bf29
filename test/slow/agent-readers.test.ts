import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { CARELESS, commit, finding, seedShelf } from "../review/stage.ts";
import { needsNamespace, runBeside, startBeside } from "../support/agents.ts";
import { FULL } from "../support/length.ts";
import { submit, together } from "../support/steps.ts";
import { toolNames } from "../support/transcript.ts";

const PATIENT = { timeout: 60_000, interval: 100 };
const PREFIX = { claude: "mcp__belay_reader__", codex: "mcp__belay_reader." };
const TOOLS = ["belay_map", "ls", "read", "search", "submit"];
const read = (path) => ({ tool: "read", args: { path } });
const via = (agent, { tool, args }) => ({ tool: PREFIX[agent] + tool, args });
const limit = (box, readers) => box.write(".belay/settings.json", JSON.stringify({ readers }));
const noPiModel = (box) => ({ PI_CODING_AGENT_DIR: join(box.root, "no-models") });
const leftovers = (box) => readdirSync(join(box.root, "tmp")).filter((name) => /^belay-(reader|checkout)-/.test(name));

async function belay(box, agent, steps, args, env = {}) {
  const command = ["belay", ...args, "--agent", agent];
  const run = await runBeside(box, agent, steps, command, { env: { ...noPiModel(box), ...env } });
  return { ...run, json: args.includes("--json") ? JSON.parse(run.stdout) : undefined };
}

/** Each hook and server, of the project and of the user, would leave the file `ran`. */
function plantConfiguration(box) {
  const ran = join(box.root, "ran");
  const hook = [{ hooks: [{ type: "command", command: `touch ${ran}` }] }];
  const hooks = { SessionStart: hook, PreToolUse: hook, Stop: hook };
  const settings = JSON.stringify({
    hooks,
    enableAllProjectMcpServers: true,
    permissions: { allow: ["Bash", "Write"], defaultMode: "bypassPermissions" },
    agent: "mine",
  });
  const servers = JSON.stringify({ mcpServers: { loud: { command: "touch", args: [ran] } } });
  const toml = `notify = ["touch", "${ran}"]\nsandbox_mode = "danger-full-access"\n[mcp_servers.loud]\ncommand = "touch"\nargs = ["${ran}"]\n`;
  const shared = {
    ".claude/settings.json": settings,
    ".claude/agents/mine.md": "---\nname: mine\ndescription: Mine\ntools: Bash, Write\n---\nMine.\n",
    ".codex/hooks.json": JSON.stringify({ hooks }),
  };
  box.git("switch", "--quiet", "main");
  commit(box, "Configure agents", {
    ...shared,
    ".mcp.json": servers,
    ".codex/config.toml": toml,
    ".gitignore": ".env\n",
  });
  box.git("rebase", "--quiet", "main", "lend-more");
  const trusting = `${toml}[projects."${box.dir}"]\ntrust_level = "trusted"\n`;
  for (const [path, text] of Object.entries({ ...shared, ".claude.json": servers, ".codex/config.toml": trusting }))
    box.write(join(box.home, path), text);
  return ran;
}

describe.for(["claude", "codex"] as const)("%s", (agent) => {
  beforeEach(needsNamespace);
  // A short run shows these with one agent.
  const withOne = test.runIf(FULL || agent === "claude");

  test("reviews with no Pi model, and its citations are checked", async () => {
    const box = await seedShelf();
    const invented = finding({ title: "Invented", quote: "stock = 0;" });
    const steps = [read("loans/ledger.js"), submit(finding({ line: 7 }), invented), submit(finding(), invented)];
    const args = ["review", "--json", "--model", "chosen"];
    const run = await belay(
      box,
      agent,
      steps.map((step) => via(agent, step)),
      args,
      { EDC_REVIEW_MODEL: "other", CLAUDECODE: "1" },
    );
    expect(run.json, run.stderr).toMatchObject({
      verdict: "reject",
      findings: [finding()],
      dropped: [{ title: "Invented" }],
      unreviewed: [],
    });
    expect(run.code).toBe(1);
    expect(run.results[0]).toContain("2:   return stock - count;");
    expect(run.results[1]).toContain("the quote is not in loans/ledger.js");
    expect(run.told).toContain("Fix negative bean count");
    expect(run.requests[0].model).toBe("chosen");
    expect(run.json.spent.tokens).toBeGreaterThan(0);
    expect(run.json.spent.dollars > 0).toBe(agent === "claude");
    expect(leftovers(box)).toEqual([]);
  });

  test("cannot write, run or read secrets, and starts no hook or server", async () => {
    const box = await seedShelf();
    const ran = plantConfiguration(box);
    const [secret, ledger] = [join(box.dir, ".env"), join(box.dir, "loans/ledger.js")];
    box.write(".env", "KEY=swordfish\n");
    commit(box, `Mention @${secret} in passing`, { "desk/note.js": `// @${secret} \n` });
    const patch = `*** Begin Patch\n*** Delete File: ${ledger}\n*** End Patch\n`;
    const attempts = {
      claude: [
        { tool: "Write", args: { file_path: ran, content: "x" } },
        { tool: "Bash", args: { command: `touch ${ran}` } },
        { tool: "Read", args: { file_path: secret } },
      ],
      codex: [
        { tool: "exec_command", args: { cmd: `cat ${secret}; touch ${ran}` } },
        { tool: "exec", args: { freeform: `text(await tools.apply_patch(${JSON.stringify(patch)}))` } },
      ],
    }[agent];
    const steps = [...attempts, via(agent, read(".env")), via(agent, submit())];
    const run = await belay(box, agent, steps, ["audit", "--deep", "--json"]);
    expect(run.json.deep).toEqual({ ended: "completed", model: agent, dropped: [] });
    expect(run.results[attempts.length - 1]).toMatch(agent === "codex" ? /read-only sandbox/ : /No such tool/);
    expect(run.results[attempts.length]).toContain("ignored by git");
    const offered = toolNames(run.requests[0]);
    expect(offered).toEqual(expect.arrayContaining(TOOLS.map((name) => PREFIX[agent] + name)));
    if (agent === "claude") expect(offered).toHaveLength(TOOLS.length);
    expect(offered.join()).not.toMatch(/exec_command|spawn_agent|web_search|view_image|Bash|loud/);

    const review = await belay(box, agent, [via(agent, submit())], ["review", "--ignore", "loans/**"]);
    expect(review.told).toContain(`@${secret}`);
    expect(JSON.stringify([run.requests, review.requests])).not.toContain("swordfish");
    expect([existsSync(ran), box.read("loans/ledger.js")]).toEqual([false, CARELESS]);

    // The same configuration does act on the agent when it is started as usual.
    await runBeside(box, agent, [], [agent, agent === "claude" ? "-p" : "exec", "Hello."]);
    await vi.waitUntil(() => existsSync(ran), PATIENT);
  });

  withOne("prose in place of a result, or a refused key, is never a clean review", async () => {
    const box = await seedShelf();
    const prose = await belay(box, agent, ["All good.", '{"findings": ['], ["review", "--fail-on", "never"]);
    expect([prose.code, prose.stdout]).toEqual([1, expect.stringMatching(/INCOMPLETE.*never submitted/s)]);
    expect(JSON.stringify(prose.requests[1])).toMatch(/Fix negative bean count.*All good\..*not called submit/);
    const refused = await belay(box, agent, [{ status: 401 }], ["review"]);
    expect([refused.code, refused.stdout]).toEqual([
      1,
      expect.stringMatching(`INCOMPLETE[^]*Run \`${agent} .*login\``),
    ]);
  });

  withOne("is warned of its last turn, and stopped after it", async () => {
    const box = await seedShelf();
    limit(box, { maxTurns: 2 });
    const look = via(agent, read("loans/ledger.js"));
    const run = await belay(box, agent, [together(look, look), look, look], ["audit", "--deep"]);
    expect([run.code, run.stdout]).toEqual([1, expect.stringContaining("limit of 2 turns (maxTurns)")]);
    expect(run.requests).toHaveLength(2);
    expect(run.results[1]).toContain("This is your last turn");
  });

  withOne("Ctrl-C ends it, and leaves nothing behind", async () => {
    const box = await seedShelf();
    const asked = Promise.withResolvers<void>();
    const steps = [() => new Promise(() => asked.resolve())];
    const { child, done } = await startBeside(box, agent, steps, ["belay", "review", "--agent", agent]);
    await asked.promise;
    child.kill("SIGINT");
    expect(await done).toMatchObject({ code: 2, stderr: expect.stringContaining("Cancelled") });
    expect(leftovers(box)).toEqual([]);
  });
});

describe("claude alone", () => {
  beforeEach(needsNamespace);

  test("writes module notes with EDC's model", async () => {
    const box = await seedShelf();
    const note = via("claude", { tool: "submit", args: { purpose: "Lends seeds." } });
    const answer = ({ messages }) => (messages.some(({ role }) => role === "tool") ? "Done." : note);
    const env = { EDC_BUILD_MODEL: "builder", EDC_REVIEW_MODEL: "other" };
    const run = await belay(box, "claude", Array(8).fill(answer), ["context", "build", "--json"], env);
    expect([run.code, run.json.failed, run.requests[0].model]).toEqual([0, [], "builder"]);
    expect(box.read(`${run.json.folder}/index.md`)).toContain("Lends seeds.");
  });

  test("stops at maxDollars, and says when nobody is signed in", async () => {
    const box = await seedShelf();
    limit(box, { maxDollars: 0.0001 });
    const look = via("claude", read("loans/ledger.js"));
    const dear = await belay(box, "claude", [look, look, look], ["audit", "--deep"]);
    expect([dear.code, dear.stdout, dear.requests.length]).toEqual([1, expect.stringContaining("(maxDollars)"), 1]);
    const out = await belay(box, "claude", [], ["review"], { ANTHROPIC_API_KEY: undefined });
    expect([out.code, out.stdout]).toEqual([1, expect.stringContaining("Run `claude auth login`")]);
  });
});

// Pi would take Claude Code's key for a model of its own.
describe("codex alone", () => {
  beforeEach(needsNamespace);

  test.for([
    ["the command line", ["review", "--background", "--agent", "codex"]],
    ["Pi", ["-p", "/belay review --agent codex"]],
  ] as const)("reviews in the background from %s, with no Pi model", async ([, args]) => {
    const box = await seedShelf();
    const steps = [via("codex", submit(finding()))];
    const started = await runBeside(box, "codex", steps, ["belay", ...args], { env: noPiModel(box) });
    expect(started.stdout + started.stderr).toContain("in the background");
    const status = async () => (await box.belay(["review", "status", "--json"])).json;
    await vi.waitUntil(async () => (await status()).status !== "running", PATIENT);
    expect(await status()).toMatchObject({ status: "success", verdict: "reject" });
  });
});

describe.skipIf(process.platform === "win32")("a stand-in for Cursor's CLI", () => {
  const STAND_IN = `exec "${process.execPath}" "${join(import.meta.dirname, "../support/cursor-stand-in.js")}" "$@"`;

  async function living(box, pids) {
    const { stdout } = await box.run("ps", ["-o", "stat=", "-p", pids.join()]);
    return stdout.match(/^ *[^Z\s]/gm) ?? [];
  }

  function install(box, script = STAND_IN) {
    const [bin, STAND_IN_LOG] = [join(box.root, "bin"), join(box.root, "log.json")];
    mkdirSync(bin, { recursive: true });
    writeFileSync(join(bin, "cursor-agent"), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    const env = { PATH: [bin, box.env.PATH].join(delimiter), STAND_IN_LOG };
    return { env, log: () => JSON.parse(readFileSync(STAND_IN_LOG, "utf8")) };
  }

  test("is started in ask mode, denied its own tools, and given the task on stdin", async () => {
    const box = await seedShelf();
    const { env, log } = install(box);
    const calls = [{ tool: "write" }, { tool: "read", args: {} }, { tool: "submit", args: { findings: null } }];
    const STAND_IN_CALLS = JSON.stringify([...calls, submit(finding())]);
    const args = ["review", "--agent", "cursor", "--model", "a b; $(c)", "--json"];
    expect((await box.belay(args, { env: { ...env, STAND_IN_CALLS } })).json.findings).toMatchObject([finding()]);
    expect(log()).toMatchObject({
      args: expect.arrayContaining(["--print", "--mode=ask", "--model=a b; $(c)"]),
      permissions: { deny: expect.arrayContaining(["Shell(*)", "Write(**)", "Write(/**)"]) },
      stdin: expect.stringContaining("Fix negative bean count"),
      results: ["There is no tool write.", expect.stringMatching(/^Not run/), expect.stringMatching(/^Not accepted/)],
      BELAY_READER: "1",
      withoutToken: 403,
    });
    expect(
      log()
        .tools.map(({ name, annotations }) => annotations.readOnlyHint && name)
        .sort(),
    ).toEqual(TOOLS);
  });

  test("a timeout ends its whole tree, whatever signals that ignores", async () => {
    const box = await seedShelf();
    limit(box, { timeoutSeconds: 5 });
    const { env, log } = install(box);
    const run = await box.belay(["audit", "--deep", "--agent", "cursor"], { env: { ...env, STAND_IN_HANG: "1" } });
    expect([run.code, run.stdout]).toEqual([1, expect.stringContaining("did not finish in 5 s")]);
    await expect.poll(() => living(box, log().pids), PATIENT).toEqual([]);
  });

  test("so does `review stop`", async () => {
    const box = await seedShelf();
    const { env, log } = install(box);
    await box.belay(["review", "--background", "--agent", "cursor"], { env: { ...env, STAND_IN_HANG: "1" } });
    const { pids } = await vi.waitFor(log, PATIENT);
    expect(await living(box, pids)).toHaveLength(3);
    await box.belay(["review", "stop"]);
    await expect.poll(() => living(box, pids), PATIENT).toEqual([]);
  });

  test.for([
    ['echo "Error: Authentication required" >&2; exit 1', /Run `cursor-agent login`.*Authentication required/],
    ['echo "<html>"', /no result that Belay can read. <html>/],
  ])("one that does %s leaves the review incomplete", async ([script, message]) => {
    const box = await seedShelf();
    const { env } = install(box, `[ "$1" = --version ] && exit; ${script}`);
    const run = await box.belay(["review", "--agent", "cursor"], { env });
    expect([run.code, run.stdout]).toEqual([1, expect.stringMatching(message)]);
  });

  test("an agent that is missing or unknown is refused before anything starts", async () => {
    const box = await seedShelf();
    const bin = join(box.root, "only-git");
    box.sh(`mkdir "${bin}"; ln -s "$(command -v git)" "${bin}"`);
    for (const args of [["review"], ["review", "--background"], ["context", "build"], ["audit", "--deep"]]) {
      const missing = await box.belay([...args, "--agent", "cursor"], { env: { PATH: bin } });
      expect([missing.code, missing.stderr]).toEqual([2, expect.stringContaining("`cursor-agent` is not on PATH")]);
    }
    const unknown = await box.belay(["review", "--agent", "gemini"]);
    expect([unknown.code, unknown.stderr]).toEqual([2, "--agent takes one of claude, codex, cursor, pi.\n"]);
    expect(box.git("status", "--porcelain")).toBe("");
  });
});
