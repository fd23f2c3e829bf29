import { spawn, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test, vi } from "vitest";
import { Fault } from "../../src/system/fault.ts";
import { type CommandOptions, type CommandRun, runCommand } from "../../src/system/process/run-command.ts";
import { has } from "../support/programs.ts";

const cwd = mkdtempSync(join(tmpdir(), "belay-run-"));
afterAll(() => rmSync(cwd, { recursive: true, force: true }));

const PATIENT = { timeout: 30_000 };
const newPath = (): string => join(cwd, "logs", randomUUID());

function run(command: string, options: Partial<CommandOptions> = {}): Promise<CommandRun> {
  return runCommand(command, { cwd, timeoutMs: 60_000, logPath: newPath(), ...options });
}

test.each([
  ["passes on exit 0", "true", "passed", 0],
  ["believes the exit code, not the words", "echo 9 passed; exit 1", "failed", 1],
  ["fails when piped into tail", "(exit 3) | tail", "failed", 3],
  ["tells a missing program from a failure", "belay-no-such-program", "not-found", 127],
  ["gives the command no input and no children to wait for", "cat; wait", "passed", 0],
])("%s", async (_name, command, status, exitCode) => {
  expect(await run(command)).toMatchObject({ status, exitCode });
});

test("keeps both streams in order, in the result and the log", async () => {
  const logPath = newPath();
  const { output } = await run("echo $WORD; echo b >&2; echo c > /dev/stderr; echo d", { logPath, env: { WORD: "a" } });
  expect(output).toBe("a\nb\nc\nd\n");
  expect(readFileSync(logPath, "utf8")).toBe(output);
});

test("bounds the result and the log, keeping both ends", async () => {
  const logPath = newPath();
  const { output } = await run("echo start; head -c 20000000 /dev/zero; echo end", { logPath });
  const log = readFileSync(logPath, "latin1");
  expect(output.length).toBeLessThan(257 * 1024);
  expect(log.length).toBeLessThanOrEqual(16 * 1024 * 1024);
  for (const text of [output, log]) {
    expect([text.slice(0, 5), text.includes("bytes omitted"), text.slice(-4)]).toEqual(["start", true, "end\n"]);
  }
});

test("reports the latest line without colours", async () => {
  const lines: string[] = [];
  await run("printf 'one\\r\\033[31mtwo\\033[0m\\n'", { onLine: (line) => lines.push(line) });
  expect(lines.at(-1)).toBe("two");
});

test("stops at the deadline", async () => {
  expect(await run("sleep 600", { timeoutMs: 50 })).toMatchObject({ status: "timed-out", exitCode: undefined });
});

test("starts nothing once cancelled", async () => {
  expect((await run("touch started", { signal: AbortSignal.abort() })).status).toBe("cancelled");
  expect(existsSync(join(cwd, "started"))).toBe(false);
});

test("a missing folder or an unwritable log is a fault, not a failed check", async () => {
  await expect(run("true", { cwd: join(cwd, "missing") })).rejects.toThrow(Fault);
  await expect(run("true", { logPath: cwd })).rejects.toThrow(Fault);
});

describe.skipIf(process.platform === "win32" || !has("ps")).concurrent("the process tree", () => {
  const STUBBORN = "trap '' TERM; sleep 600 & echo $!";

  async function expectEnded(pid: string): Promise<void> {
    expect(pid).toMatch(/^\d+\n$/);
    const state = (): string => spawnSync("ps", ["-o", "stat=", "-p", pid.trim()], { encoding: "utf8" }).stdout.trim();
    await vi.waitFor(() => expect(state()).toMatch(/^(?:Z|$)/), PATIENT);
  }

  test("ends with the command, even a child that holds the pipe", async () => {
    const { status, output } = await run(STUBBORN);
    expect(status).toBe("passed");
    await expectEnded(output);
  });

  test.each([
    ["a child that ignores SIGTERM", `${STUBBORN}; wait`],
    ["a child in a group of its own", `set -m; ${STUBBORN}; wait 2>/dev/null`],
  ])("ends on cancelling, with %s", async (_name, command) => {
    const stop = new AbortController();
    const { status, output } = await run(command, { signal: stop.signal, onLine: () => stop.abort() });
    expect(status).toBe("cancelled");
    await expectEnded(output);
  });

  test.each(["SIGINT", "SIGKILL"] as const)("ends when its owner gets %s", async (signal) => {
    const options = { cwd, timeoutMs: 60_000, logPath: newPath() };
    const source = `import { runCommand } from "${new URL("../../src/system/process/run-command.ts", import.meta.url)}";
      await runCommand(${JSON.stringify(`${STUBBORN}; wait`)}, ${JSON.stringify(options)});`;
    const owner = spawn(process.execPath, ["--input-type=module", "-e", source], { stdio: "ignore" });
    await vi.waitFor(() => expect(readFileSync(options.logPath, "utf8")).not.toBe(""), PATIENT);
    owner.kill(signal);
    await expectEnded(readFileSync(options.logPath, "utf8"));
  });
});
