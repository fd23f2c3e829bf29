import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { type ExtensionContext, parseArgs } from "@earendil-works/pi-coding-agent";

/** Lets Pi end in good order, and then starts it again on the same conversation. */
export function restartPi(ctx: ExtensionContext): void {
  const session = ctx.sessionManager.getSessionFile();
  const [, entry = "", ...given] = process.argv;
  // A conversation with no message has no file yet.
  const args = session && existsSync(session) ? [...parseArgs(given).resumeFlags, "--session", session] : given;
  process.once("exit", () => {
    process.exitCode = spawnSync(process.execPath, [entry, ...args], { stdio: "inherit" }).status ?? 1;
  });
  ctx.shutdown();
}
