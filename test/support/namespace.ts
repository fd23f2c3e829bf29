/** A network namespace with only loopback, in which nothing listens but a sandbox's scripted model. */

import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { available } from "./programs.ts";
import type { Sandbox } from "./sandbox.ts";

/** Holds the namespace open, and passes the model's port on to a unix socket, which namespaces do not divide. */
const HOLDER = `
const net = require("node:net"), [port, path] = process.argv.slice(1);
net.createServer((near) => require("node:stream").pipeline(near, net.connect(path), near, () => {}))
  .listen(Number(port), "127.0.0.1", () => console.log("ready"));
process.stdin.on("end", () => process.exit()).resume();`;

const UNSHARE = ["-rn", "sh", "-c", 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"', "sh"];

const NEEDED = "a Linux network namespace: unprivileged `unshare -rn`, `nsenter` and `ip`";
const opens = process.platform === "linux" && spawnSync("unshare", [...UNSHARE, "nsenter", "--version"]).status === 0;

/** Why there can be no such namespace on this machine, if so. */
export const NO_NAMESPACE: string | undefined = available(NEEDED, opens) ? undefined : `needs ${NEEDED}`;

/** Resolves to the arguments with which `nsenter` runs a command in the namespace. It ends with the sandbox. */
export async function openNamespace(box: Sandbox): Promise<string[]> {
  const { port } = box.model;
  const path = join(box.root, "model.sock");
  const bridge = createServer((near) => pipeline(near, connect(port, "127.0.0.1"), near, () => {}));
  await once(bridge.listen(path).unref(), "listening");
  const { child, done } = box.spawn("unshare", [...UNSHARE, process.execPath, "-e", HOLDER, String(port), path]);
  const ended = done.finally(() => bridge.close());
  const outcome = await Promise.race([once(child.stdout, "data"), ended]);
  if ("stderr" in outcome) throw new Error(`The namespace did not open: ${outcome.stderr}`);
  return ["--target", String(child.pid), "--user", "--net", "--preserve-credentials", "--"];
}
