/** Confines a command: no network but its own loopback, no Unix sockets, and no writes beyond the given folders. */

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import which from "which";
import { lazily } from "../lazily.ts";
import { findBash } from "./bash.ts";

export interface Bounds {
  writable: readonly string[];
  unreadable: readonly string[];
}

/**
 * The library's own entry starts a proxy and needs socat and ripgrep, which only a network and a writable project
 * call for. So its two wrappers are called directly, and its version is pinned.
 */
export async function confine(command: string, { writable, unreadable }: Bounds): Promise<string> {
  const common = {
    command,
    needsNetworkRestriction: true,
    readConfig: { denyOnly: [], literalDenyOnly: [...unreadable] },
    writeConfig: {
      allowOnly: ["/dev/null", "/dev/stdout", "/dev/stderr"],
      literalAllowOnly: [...writable],
      denyWithinAllow: [],
    },
    binShell: findBash(),
  };
  if (process.platform === "darwin") {
    const seatbelt = await lazily(() => import("@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js"));
    return seatbelt.wrapCommandWithSandboxMacOS(common);
  }
  const bubblewrap = await lazily(() => import("@anthropic-ai/sandbox-runtime/dist/sandbox/linux-sandbox-utils.js"));
  const wrapped = await bubblewrap.wrapCommandWithSandboxLinux({ ...common, ripgrepConfig: { command: "true" } });
  bubblewrap.cleanupBwrapMountPoints();
  return wrapped;
}

/** Undefined where commands can be confined. A container or a security module may forbid it, so it is tried. */
export async function whyNoSandbox(): Promise<string | undefined> {
  if (process.platform !== "linux" && process.platform !== "darwin") return "this system has no sandbox";
  if (process.platform === "linux" && !which.sync("bwrap", { nothrow: true })) return "bubblewrap is not installed";
  try {
    await promisify(execFile)(findBash(), ["-c", await confine("true", { writable: [], unreadable: [] })], {
      timeout: 10_000,
    });
    return undefined;
  } catch (cause) {
    return `the sandbox does not start: ${
      String(Object(cause).stderr ?? cause)
        .trim()
        .split("\n")[0]
    }`;
  }
}
