/** The process of one background command. It keeps the log within bounds, and records how the command ended. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { findProject } from "../project.ts";
import { redactorFor } from "../secrets/redact.ts";
import { RedactingStream } from "../secrets/redact-stream.ts";
import { findBash } from "./bash.ts";
import { timestamp, updateJob } from "./jobs.ts";
import { sessionOf, signalAll } from "./process-tree.ts";

const ROTATE_BYTES = 8 * 1024 * 1024;
const DRAIN_MS = 500;
/** A line that has not grown for this long is a prompt or a progress bar, and is shown as it is. */
const IDLE_MS = 1_000;

const [folder = "", id, command = ""] = process.argv.slice(3);
const log = join(folder, "log");
let bytes = 0;

function keep(chunk: Buffer): void {
  if (bytes > ROTATE_BYTES) {
    renameSync(log, `${log}.1`);
    bytes = 0;
  }
  appendFileSync(log, chunk, { mode: 0o600 });
  bytes += chunk.length;
}

const redact = await redactorFor(await findProject(process.cwd()));
// Stopping signals the whole group. This process stays, so that the command has its time to clean up.
process.on("SIGTERM", () => {});
const child = spawn(findBash(), ["-o", "pipefail", "-c", "--", command], {
  stdio: ["ignore", "pipe", "pipe"],
  windowsHide: true,
});
const streams = [child.stdout, child.stderr].map((output) => {
  const stream = new RedactingStream(redact, keep);
  const idle = setTimeout(() => stream.flush(), IDLE_MS).unref();
  output.on("data", (chunk: Buffer) => {
    stream.add(chunk);
    idle.refresh();
  });
  return stream;
});
const closed = once(child, "close");
const [code, signal] = await once(child, "exit");
await Promise.race([closed, sleep(DRAIN_MS)]);
for (const stream of streams) stream.flush();
await updateJob(folder, id, {
  status: code === 0 ? "success" : "failed",
  exit_code: String(code ?? ""),
  finished_at: timestamp(),
  failure_reason: signal ? `It was ended by ${signal}.` : undefined,
});
// What the command left behind could no longer be stopped by its job.
signalAll(
  sessionOf(process.pid).filter((pid) => pid !== process.pid),
  "SIGKILL",
);
if (process.platform !== "win32") process.kill(0, "SIGKILL");
