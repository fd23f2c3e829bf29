/**
 * Runs the makers' own Claude Code, OpenCode and Codex against the scripted model: in the sandbox's home, with only its
 * environment, inside a network namespace that has only loopback. Never run them any other way. Use it in test/slow/.
 *
 *   beforeEach(needsNamespace);  // skips, with the reason, on macOS and Windows
 *
 *   const run = await runAgent(box, "claude", [{ tool: "Bash", args: { command: "ls" } }, "Done."],
 *     ["-p", "List the files.", "--permission-mode", "bypassPermissions"]);
 *   await runAgent(box, "opencode", [{ tool: "bash", args: { command: "ls" } }], ["run", "List the files."]);
 *   await runAgent(box, "codex", [{ tool: "exec_command", args: { cmd: "ls" } }], ["exec", "List the files."]);
 *   await runBeside(box, "claude", steps, ["belay", "review", "--agent", "claude"]);  // any command
 *
 * A run has `code`, `stdout`, `stderr`, `requests`, `results` and `told`. Requests are in chat completion form whatever
 * the agent speaks, so `toolNames` and `textOf` work. One that offers no tools, such as for a title, takes no step.
 * `belay` and the agent are on PATH. The provider is set by environment and flags, so the agents' own configuration
 * files are the test's to write. `startBeside` leaves the command running, with stdin open.
 */
import { mkdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { TestContext } from "vitest";
import { type AgentName, installedAgent } from "./agent-packages.ts";
import { BELAY_BIN, ownTemp } from "./environment.ts";
import { NO_NAMESPACE, openNamespace } from "./namespace.ts";
import type { Running } from "./processes.ts";
import type { AgentResult, RunOptions, Sandbox } from "./sandbox.ts";
import { Script, type Step } from "./scripted-model.ts";
import { toolNames } from "./transcript.ts";

export type { AgentName };

interface Provider {
  env: Record<string, string>;
  flags?: string[];
}

const PROVIDERS: Record<AgentName, (url: string, key: string) => Provider> = {
  claude: (url, key) => ({
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: key,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      CLAUDE_CODE_MAX_RETRIES: "0",
      // The namespace's user is root, to whom Claude Code otherwise refuses `bypassPermissions`.
      IS_SANDBOX: "1",
    },
  }),
  opencode: (url, key) => ({
    env: {
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        model: "scripted/scripted",
        enabled_providers: ["scripted"],
        provider: {
          scripted: {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL: `${url}/v1`, apiKey: key },
            models: { scripted: {} },
          },
        },
      }),
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
      // Before it loads a local plugin, OpenCode waits for an npm install, which would retry for a minute.
      npm_config_offline: "true",
    },
  }),
  codex: (url, key) => ({
    env: { SCRIPTED_KEY: key },
    flags: [
      'model_provider="scripted"',
      `model_providers.scripted={name="Scripted",base_url="${url}/v1",env_key="SCRIPTED_KEY",request_max_retries=0,stream_max_retries=0}`,
    ].flatMap((setting) => ["-c", setting]),
  }),
};

const namespaces = new WeakMap<Sandbox, Promise<string[]>>();

export function needsNamespace({ skip }: TestContext): void {
  skip(NO_NAMESPACE !== undefined, NO_NAMESPACE);
}

export function runAgent(
  box: Sandbox,
  agent: AgentName,
  steps: readonly Step[],
  args: readonly string[],
  options?: RunOptions,
): Promise<AgentResult> {
  return runBeside(box, agent, steps, [agent, ...args], options);
}

/** Runs a command, with stdin closed, where the agent is installed and its model follows the steps. */
export async function runBeside(...call: Parameters<typeof startBeside>): Promise<AgentResult> {
  const { child, done } = await startBeside(...call);
  child.stdin.end();
  return done;
}

export async function startBeside(
  box: Sandbox,
  agent: AgentName,
  steps: readonly Step[],
  command: readonly string[],
  { cwd = ".", env }: RunOptions = {},
): Promise<Running<AgentResult>> {
  const namespace = namespaces.get(box) ?? openNamespace(box);
  namespaces.set(box, namespace);
  const [enter, program] = await Promise.all([namespace, installedAgent(agent)]);

  const aside = new Script("aside", [], (request) => toolNames(request).length === 0);
  const script = box.model.script([aside, ...steps]);
  const provider = PROVIDERS[agent](`http://127.0.0.1:${box.model.port}`, script.name);
  const bin = join(box.root, "agents-bin");
  writeLauncher(bin, agent, [program, ...(provider.flags ?? [])]);
  writeLauncher(bin, "belay", [process.execPath, BELAY_BIN]);
  // The sandbox's is shared between tests, and the agents leave files in it.
  const TMPDIR = ownTemp(box.root);

  const { child, done } = box.spawn("nsenter", [...enter, ...command], {
    cwd,
    env: { PATH: [bin, box.env.PATH].join(delimiter), TMPDIR, ...provider.env, ...env },
  });
  return {
    child,
    done: done.then((exit) => ({ ...exit, requests: script.requests, results: script.results, told: script.told })),
  };
}

function writeLauncher(bin: string, name: string, command: readonly string[]): void {
  const words = command.map((word) => `'${word.replaceAll("'", "'\\''")}'`);
  mkdirSync(bin, { recursive: true });
  writeFileSync(join(bin, name), `#!/bin/sh\nexec ${words.join(" ")} "$@"\n`, { mode: 0o755 });
}
