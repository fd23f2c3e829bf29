import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { execa } from "execa";
import { PACKAGE_ROOT } from "../../system/package.ts";
import { printable } from "../../system/text/wording.ts";
import type { Answer, Console, Invocation } from "./console.ts";

const TASK = "Let total() take a discount.";
const FILES = {
  "package.json": '{ "type": "module" }\n',
  ".belay/settings.json": '{ "checks": [{ "name": "test", "run": "node --test --test-reporter=spec" }] }\n',
  "total.js": "export function total(prices) {\n  return prices.reduce((sum, price) => sum + price, 0);\n}\n",
  "total.test.js": [
    'import assert from "node:assert/strict";',
    'import { test } from "node:test";',
    'import { total } from "./total.js";',
    "",
    'test("adds up the prices", () => assert.equal(total([2, 3]), 5));',
    "",
  ].join("\n"),
};

/** The parts of Pi's JSON events that the demo narrates. */
interface Message {
  role?: string;
  customType?: string;
  toolName?: string;
  content: string | { type: string; text?: string; name?: string; arguments?: { path?: string; message?: string } }[];
}

export async function demo({ options }: Invocation, io: Console): Promise<Answer> {
  const say = (text: string): void => (options.json ? io.err : io.out)(printable(text));
  const folder = realpathSync.native(mkdtempSync(join(tmpdir(), "belay-demo-")));
  try {
    const cwd = join(folder, "shop");
    const run = execa({
      cwd,
      env: scratchEnvironment(folder),
      extendEnv: false,
      stdin: "ignore",
      cancelSignal: io.actor.signal,
    });
    mkdirSync(join(cwd, ".belay"), { recursive: true });
    for (const [path, text] of Object.entries(FILES)) writeFileSync(join(cwd, path), text);
    await run`git init --quiet`;
    await run`git add --all`;
    await run`git commit --quiet --message Start`;

    say("Belay demo. The model is scripted; Pi, the checks and git are real.\n");
    say(label("You", TASK));
    const model = ["-e", join(PACKAGE_ROOT, "src/hosts/pi/agents/demo-model.ts"), "--model", "belay-demo/scripted"];
    const agent = run(process.execPath, [...io.startPi, ...model, "--no-session", "--mode", "json", TASK], {
      reject: false,
      timeout: 120_000,
    });
    let [sentBack, reminded] = [false, false];
    for await (const line of agent) {
      const event = JSON.parse(line) as { type: string; message?: Message; entry?: Message };
      const message = event.type === "message_end" ? event.message : event.entry;
      if (!message?.content) continue;
      sentBack ||= message.customType === "belay" && textOf(message).includes("Check test failed");
      reminded ||= message.toolName === "belay_finish" && textOf(message).includes("never ran");
      for (const part of narrate(message)) say(part.replaceAll(`file://${cwd}/`, "").replaceAll(`${cwd}/`, ""));
    }

    const { exitCode, stderr } = await agent;
    const commit = (await run`git log -1 --format=${"%h %s%n%(trailers)"}`).stdout.trim();
    const clean = (await run`git status --porcelain`).stdout === "";
    const committed = clean && commit.includes("Belay-Checks: exact");
    const ok = exitCode === 0 && sentBack && reminded && committed;
    const verdict = ok
      ? "The false claim and the untested lines were caught, and only checked content was committed. Run `belay` in a repository of yours to start."
      : `The demo did not go as it should.\n${stderr}`;
    const kept = options.keep ? `\nThe repository is kept in ${cwd}` : "";
    return {
      code: ok ? 0 : 1,
      text: `${label("git log", commit)}\n${verdict}${kept}`,
      json: { ok, model: "scripted", sentBack, reminded, committed, repository: options.keep ? cwd : null },
    };
  } finally {
    if (!options.keep) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** None of the user's keys, Pi settings or git configuration reaches the demo. */
function scratchEnvironment(home: string): Record<string, string | undefined> {
  const needed = ["TMPDIR", "TEMP", "SystemRoot", "ComSpec", "PATHEXT", "ProgramFiles"];
  return {
    ...Object.fromEntries(needed.map((name) => [name, process.env[name]])),
    PATH: [dirname(process.execPath), process.env.PATH].join(delimiter),
    HOME: home,
    USERPROFILE: home,
    PI_CODING_AGENT_DIR: join(home, "agent"),
    PI_OFFLINE: "1",
    BELAY_AUTO: "1",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_AUTHOR_NAME: "Belay demo",
    GIT_AUTHOR_EMAIL: "demo@example.invalid",
    GIT_COMMITTER_NAME: "Belay demo",
    GIT_COMMITTER_EMAIL: "demo@example.invalid",
  };
}

function narrate(message: Message): string[] {
  const fromBelay = message.customType === "belay" || message.toolName?.startsWith("belay_");
  if (fromBelay)
    return [
      label(
        "Belay",
        textOf(message)
          .replace(/\n{2,}/g, "\n")
          .replace(/\nState: .*$/, ""),
      ),
    ];
  if (message.role !== "assistant" || typeof message.content === "string") return [];
  return message.content.map(({ text, name, arguments: args }) =>
    label("Model (scripted)", text ?? `[${name} ${args?.path ?? JSON.stringify(args?.message)}]`),
  );
}

function textOf({ content }: Message): string {
  return typeof content === "string" ? content : content.map(({ text }) => text ?? "").join("\n");
}

function label(who: string, text: string): string {
  return `${who.padEnd(18)}${text.replaceAll("\n", `\n${" ".repeat(18)}`)}\n`;
}
