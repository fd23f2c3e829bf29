/** Lets gpg and ssh-keygen ask for a passphrase where a person can type it, and nowhere else. */
import { join } from "node:path";
import { PACKAGE_ROOT } from "../../system/package.ts";
import type { Watcher } from "../checks/run.ts";

export interface Committer extends Watcher {
  /** Names the device of a terminal that a person is at, and that Belay is not drawing on. */
  terminal?: () => string | undefined;
}

/** With no terminal, a prompt in a window still opens. One on Pi's screen would fight it for the keys, so it fails. */
export function signingEnvironment({ terminal }: Committer): Record<string, string | undefined> {
  const device = terminal?.();
  if (!device) return { GPG_TTY: undefined };
  const askpass = { SSH_ASKPASS: join(PACKAGE_ROOT, "bin", "askpass.sh"), SSH_ASKPASS_REQUIRE: "force" };
  return { GPG_TTY: device, BELAY_TERMINAL: device, ...(process.env.SSH_ASKPASS_REQUIRE ? {} : askpass) };
}
