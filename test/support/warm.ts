/** Runs `belay` in processes that have run it before, since loading its modules costs more than most commands do. */
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import type { Socket } from "node:net";
import { join } from "node:path";
import { PassThrough, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { route } from "../../bin/route.js";
import { FULL } from "./length.ts";
import { type Exit, killGroup, type Piped, type Place } from "./processes.ts";

const ENTRY = join(import.meta.dirname, "warm-process.js");
const GRACE_MS = 1_000;
/** Node and some libraries read these once, as they start. */
const READ_AT_START = /^(NODE_.*|JITI_.*|TZ|TMPDIR|.*_COLOR)$/;

export interface WarmRun extends Piped {
  /** Closes stdin, and kills a command that does not end on that. */
  stop(): Promise<void>;
}

/** Pi and the subcommands load different modules, and a smaller process starts git sooner. */
const idle = { pi: [] as ChildProcessWithoutNullStreams[], belay: [] as ChildProcessWithoutNullStreams[] };

/** Undefined when the command needs a process of its own. `usual` is the environment of an untouched sandbox. */
export function startWarm(args: readonly string[], place: Place, usual: Place["env"]): WarmRun | undefined {
  if (FULL || process.platform === "win32") return undefined;
  const { to } = route([...args], place.env);
  const differs = (name: string): boolean => READ_AT_START.test(name) && place.env[name] !== usual[name];
  if ((to !== "pi" && to !== "belay") || Object.keys({ ...usual, ...place.env }).some(differs)) return undefined;
  const child = idle[to].pop() ?? startIdle(idle[to], { ...place, env: usual });
  return runIn(child, args, place, () => idle[to].push(child));
}

function startIdle(pool: ChildProcessWithoutNullStreams[], place: Place): ChildProcessWithoutNullStreams {
  const stdio = ["ignore", "pipe", "pipe", "ipc"] as const;
  const child = spawn(process.execPath, [ENTRY], { ...place, detached: true, stdio: [...stdio] });
  child.on("exit", () => pool.splice(0, pool.length, ...pool.filter((other) => other !== child)));
  return child as ChildProcessWithoutNullStreams;
}

function runIn(child: ChildProcessWithoutNullStreams, args: readonly string[], place: Place, reuse: () => void) {
  // Ends each stream of a command whose process lives on, followed by the exit code.
  const mark = `\0${randomUUID()}`;
  // A process that has died takes no message, and `close` reports that.
  const send = (message: object): void => void child.send(message, () => {});
  const stdout = new PassThrough({ encoding: "utf8" }).resume();
  const stdin = new Writable({
    decodeStrings: false,
    write(text, _encoding, next) {
      if (!ended) send({ input: String(text) });
      next();
    },
    final(next) {
      if (!ended) send({ input: null });
      next();
    },
  });
  let ended = false;
  hold(child, true);
  send({ args, ...place, mark });

  const done = new Promise<Exit>((resolve, reject) => {
    const output = { stdout: "", stderr: "" };
    const before = (name: keyof typeof output): string => output[name].split(mark)[0] ?? "";
    const end = (code: Exit["code"], signal: Exit["signal"]): void => {
      ended = true;
      child.off("close", end).off("error", reject);
      for (const stream of [child.stdout, child.stderr]) stream.removeAllListeners("data");
      stdout.end();
      resolve({ code, signal, stdout: before("stdout"), stderr: before("stderr") });
    };
    child.on("close", end).on("error", reject);
    for (const name of ["stdout", "stderr"] as const) {
      child[name].setEncoding("utf8").on("data", (text: string) => {
        output[name] += text;
        if (name === "stdout") stdout.write(text.split(mark)[0]);
        const [code, other] = Object.values(output).map((all) => /^(\d+)\n/.exec(all.split(mark)[1] ?? "")?.[1]);
        if (code === undefined || other === undefined) return;
        end(Number(code), null);
        hold(child, false);
        reuse();
      });
    }
  });

  async function stop(): Promise<void> {
    if (ended) return;
    stdin.end();
    await Promise.race([done, sleep(GRACE_MS, undefined, { ref: false })]);
    if (ended) return;
    // It must not be taken for idle, should its last words be under way.
    child.stderr.removeAllListeners("data");
    const exit = child.exitCode === null && child.signalCode === null && once(child, "exit");
    killGroup(child);
    await exit;
  }
  return { child: { stdin, stdout }, done, stop } satisfies WarmRun;
}

/** An idle process does not keep this one alive, and ends when it does. */
function hold(child: ChildProcessWithoutNullStreams, held: boolean): void {
  for (const handle of [child, child.channel, child.stdout as Socket, child.stderr as Socket])
    handle?.[held ? "ref" : "unref"]();
}
