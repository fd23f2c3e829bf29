/** Makes a fresh checkout able to run the project's checks. */
import {
  copyFileSync,
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { borrowDependencies } from "../proof/checkout/checkout.ts";
import { excerpt } from "../proof/excerpt.ts";
import { Cancelled } from "../proof/run-checks.ts";
import { gitList, tryGit } from "../system/git.ts";
import { type Project, SETTINGS_PATH } from "../system/project.ts";
import { runCommand } from "../system/run-command.ts";
import type { Run } from "./context.ts";

const SETUP_MS = 30 * 60_000;

/** Returns why the setup command failed. */
export async function furnish(run: Run, slice: string, place: Project): Promise<string | undefined> {
  const { project, settings, signal } = run;
  const { setup } = settings.run;
  if (!setup) return borrow(project, place).then(() => undefined);
  run.doing(slice, "setting up");
  const logPath = join(
    project.local,
    "logs",
    `${new Date().toISOString().replace(/\D/g, "")}-setup-${encodeURIComponent(slice)}.log`,
  );
  const env = { BELAY_CHECK: "1", BELAY_PROJECT: project.root };
  const { status, output } = await runCommand(setup, { cwd: place.root, env, timeoutMs: SETUP_MS, logPath, signal });
  if (status === "cancelled") throw new Cancelled();
  if (status === "passed") return undefined;
  const how = { failed: "failed", "timed-out": "timed out", "not-found": "was not found" }[status];
  return `The setup command \`${setup}\` ${how}:\n${excerpt(output).trim() || "(no output)"}\nFull log: ${logPath}`;
}

export async function borrow(project: Project, place: Project): Promise<void> {
  await borrowDependencies(project, place.repo.top);
  for (const path of await gitList(place.repo, ["ls-files", "-z", "--others", "--directory"])) {
    const link = join(place.repo.top, path);
    if (!lstatSync(link).isSymbolicLink() || !statSync(link, { throwIfNoEntry: false })?.isDirectory()) continue;
    const original = realpathSync.native(link);
    rmSync(link);
    mirror(original, link);
  }
}

/**
 * A folder of links in place of a link to the folder. Ignore rules that end in a slash then cover it, what is
 * installed into it stays there, and a workspace's relative links lead to this checkout's packages.
 */
function mirror(original: string, copy: string): void {
  mkdirSync(copy, { recursive: true });
  for (const entry of readdirSync(original, { withFileTypes: true })) {
    const [from, to] = [join(original, entry.name), join(copy, entry.name)];
    if (entry.isSymbolicLink()) symlinkSync(readlinkSync(from), to, "junction");
    else if (!entry.isDirectory()) copyFileSync(from, to);
    else if (entry.name.startsWith("@") || entry.name === ".bin") mirror(from, to);
    else symlinkSync(from, to, "junction");
  }
}

/** The settings count as they are in the user's checkout, committed or not. */
export function copySettings(project: Project, place: Project): void {
  const [from, to] = [join(project.root, SETTINGS_PATH), join(place.root, SETTINGS_PATH)];
  mkdirSync(dirname(to), { recursive: true });
  if (existsSync(from)) copyFileSync(from, to);
}

/** A file that the project lacks is removed. Those go first, since a folder may have taken a file's place. */
export function copyFiles(project: Project, place: Project, paths: readonly string[]): void {
  for (const path of paths) rmSync(join(place.root, path), { force: true, recursive: true });
  for (const path of paths) {
    const from = join(project.root, path);
    if (fileAt(from)) cpSync(from, join(place.root, path), { verbatimSymlinks: true });
  }
}

/** The mode and content of a file or a link. */
export function fileAt(path: string): Buffer | undefined {
  const stats = statSync(dirname(path), { throwIfNoEntry: false })?.isDirectory()
    ? lstatSync(path, { throwIfNoEntry: false })
    : undefined;
  if (!stats || stats.isDirectory()) return undefined;
  const content = stats.isSymbolicLink() ? readlinkSync(path, "buffer") : readFileSync(path);
  return Buffer.concat([Buffer.from(`${stats.mode} `), content]);
}

/** Husky and its like keep generated hooks in an ignored folder, without which git would run none. */
export async function copyHooks(project: Project, place: Project): Promise<void> {
  const path = (await tryGit(project.repo, ["config", "--path", "core.hooksPath"])).stdout.toString().trim();
  if (!path || isAbsolute(path) || path.startsWith(".git/")) return;
  const [from, to] = [join(project.repo.top, path), join(place.repo.top, path)];
  if (existsSync(from) && !existsSync(to)) cpSync(from, to, { recursive: true });
}
