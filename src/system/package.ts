import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Fault } from "./fault.ts";

export const PACKAGE_ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** Starts a thread or a process on the file under src/ that its first argument names. */
export const WORKER_ENTRY = join(PACKAGE_ROOT, "bin", "worker.js");

export function packageVersions(): { belay: string; pi: string } {
  const manifest = JSON.parse(readFileSync(join(PACKAGE_ROOT, "package.json"), "utf8")) as {
    version: string;
    peerDependencies: { "@earendil-works/pi-coding-agent": string };
  };
  return { belay: manifest.version, pi: manifest.peerDependencies["@earendil-works/pi-coding-agent"] };
}

/**
 * Pi sets the first for the model's shell, and not for the user's `!` commands. Belay sets the second for checks, and the
 * third when it finds itself in another agent's shell.
 */
export function inModelShell(): boolean {
  return Boolean(process.env.PI_SESSION_ID || process.env.BELAY_CHECK || process.env.BELAY_GUEST_SHELL);
}

export const OWN_TERMINAL = "Run it in your own terminal, or as /belay inside Pi.";

/** Throws in the agent's shell. `instead` names what may be done there, or where a person can do it. */
export function needPerson(what: string, instead = ""): void {
  if (inModelShell())
    throw new Fault(`${what} is for a person, and was refused in the agent's shell. ${instead}`.trimEnd());
}

/** The slice that this process was started to build, if it is a worker. */
export function workerSlice(): string | undefined {
  return process.env.BELAY_WORKER || undefined;
}

/** Whether `belay run` started this process for the project at this root. */
export function isUnattended({ root }: { root: string }): boolean {
  return process.env.BELAY_RUN === root;
}

/** The agent that started this worker holds the scope, and sees what strays from it within the project. */
export function isScopedWorker(): boolean {
  return Boolean(process.env.BELAY_WORKER_SCOPED);
}
