/** Makes a slice's worktree, or the checkout of a merge, able to run the project's checks in isolation. */
import { join } from "node:path";
import { Type } from "typebox";
import type { Wanted } from "../proof/checkout/dependencies.ts";
import { isolateWorktree, type WorktreeOrder } from "../proof/checkout/worktree.ts";
import { excerpt } from "../proof/checks/excerpt.ts";
import { Cancelled } from "../proof/checks/run.ts";
import { Fault } from "../system/fault.ts";
import { runCommand } from "../system/process/run-command.ts";
import type { Project } from "../system/project.ts";
import { readCache, writeCache } from "../system/storage/cache-file.ts";
import type { Run } from "./context.ts";

const SETUP_MS = 30 * 60_000;

export function dependenciesFor({ settings }: Run): Wanted {
  return settings.run.setup ? "outside" : true;
}

/** Returns why the setup command failed. */
export async function runSetup(run: Run, slice: string, place: Project): Promise<string | undefined> {
  const { project, settings, signal } = run;
  const { setup } = settings.run;
  if (!setup) return undefined;
  run.doing(slice, "setting up");
  const logPath = join(
    project.local,
    "logs",
    `${new Date().toISOString().replace(/\D/g, "")}-setup-${encodeURIComponent(slice)}.log`,
  );
  const env = { ...place.commandEnv, BELAY_CHECK: "1", BELAY_PROJECT: project.root };
  const { status, output } = await runCommand(setup, { cwd: place.root, env, timeoutMs: SETUP_MS, logPath, signal });
  if (status === "cancelled") throw new Cancelled();
  if (status === "passed") return undefined;
  const how = { failed: "failed", "timed-out": "timed out", "not-found": "was not found" }[status];
  return `The setup command \`${setup}\` ${how}:\n${excerpt(output).trim() || "(no output)"}\nFull log: ${logPath}`;
}

/** Returns the worktree with the variables that its commands need. */
export async function isolate(
  run: Run,
  slice: string,
  worktree: Project,
  tree: string,
  state: WorktreeOrder["state"],
): Promise<Project> {
  const order = { tree, state, dependencies: dependenciesFor(run), signal: run.signal };
  const { commandEnv, defects } = await isolateWorktree(run.project, worktree, order);
  const leak = defects.find(({ leaks }) => leaks);
  if (leak && !run.settings.run.setup)
    throw new Fault(`A slice's checks would run your code and not its own, since ${leak.reason}. ${SET_UP}`);
  for (const { reason } of run.settings.run.setup ? [] : defects)
    run.say(slice, `may fail in its worktree, since ${reason}`);
  return { ...worktree, commandEnv };
}

export const SET_UP = 'Set "run.setup" in .belay/settings.json to a command that installs the project in a checkout.';

/** For a worktree that an earlier run left. */
export async function isolateAgain(run: Run, slice: string, worktree: Project, base: string): Promise<Project> {
  const linked = readyTime(worktree) === undefined;
  const isolated = await isolate(run, slice, worktree, base, linked ? "linked" : "isolated");
  if (linked) markReady(worktree, 0);
  return isolated;
}

const readyFile = ({ local }: Project): string => join(local, "isolation", "ready.json");

/** Ignored files that are newer than `time` are the slice's doing. */
export function markReady(worktree: Project, time: number): void {
  writeCache(readyFile(worktree), time);
}

/** Undefined for a worktree of Belay 0.1. */
export function readyTime(worktree: Project): number | undefined {
  return readCache(readyFile(worktree), Type.Number());
}
