/** Finding and installing a newer Belay. npm does the asking, so the user's registry, proxy and login all apply. */
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join, resolve, sep } from "node:path";
import gt from "semver/functions/gt.js";
import valid from "semver/functions/valid.js";
import { errorCode, Fault } from "../system/fault.ts";
import { lazily } from "../system/lazily.ts";
import { PACKAGE_ROOT } from "../system/package.ts";
import { shorten } from "../system/text/wording.ts";

const ASKING_MS = 15_000;
const INSTALLING_MS = 600_000;

interface Manifest {
  name?: unknown;
  version?: unknown;
  repository?: unknown;
}

export type Release =
  | { kind: "newer" | "current"; version: string }
  /** A package of this name that is somebody else's. */
  | { kind: "foreign"; repository: string }
  | { kind: "unpublished" };

export function ownManifest(): Manifest & { name: string; version: string } {
  return JSON.parse(readFileSync(join(PACKAGE_ROOT, "package.json"), "utf8"));
}

/** npm takes one repository in many spellings. */
function repositoryOf({ repository }: Manifest): string {
  const url: unknown = typeof repository === "string" ? repository : Object(repository).url;
  return (typeof url === "string" ? url : "")
    .toLowerCase()
    .replace(/^(?:github:)?(?=[\w-]+\/[\w.-]+$)/, "github.com/")
    .replace(/^(?:[a-z+]+:\/\/)?(?:git@)?|(?:\.git)?\/?$/g, "")
    .replace(/:(?!\d)/, "/");
}

export function judgeRelease(ours: Manifest, theirs: Manifest): Release {
  const repository = repositoryOf(theirs);
  if (!repository || repository !== repositoryOf(ours))
    return { kind: "foreign", repository: shorten(repository, 200) };
  const [version, own] = [String(theirs.version), String(ours.version)];
  const isNewer = /^\d+\.\d+\.\d+$/.test(version) && valid(version) && gt(version, own);
  return isNewer ? { kind: "newer", version } : { kind: "current", version: own };
}

async function run(file: string, args: readonly string[], timeout: number, signal: AbortSignal | undefined) {
  const { execa } = await lazily(() => import("execa"));
  // From the home folder, since a project's .npmrc must not choose where Belay comes from.
  const result = await execa(file, args, {
    cwd: homedir(),
    reject: false,
    stdin: "ignore",
    timeout,
    cancelSignal: signal,
  });
  if (errorCode(result.cause) === "ENOENT") throw new Fault(`Updating needs ${file} on the PATH.`);
  return result;
}

export async function latestRelease(signal?: AbortSignal): Promise<Release> {
  const ours = ownManifest();
  // With its own cache, npm would give an old answer for a registry that it cannot reach.
  const cache = mkdtempSync(join(tmpdir(), "belay-npm-"));
  const args = [
    "view",
    `${ours.name}@latest`,
    "--json",
    "--fetch-retries=0",
    "--no-update-notifier",
    `--cache=${cache}`,
  ];
  const { stdout, failed, timedOut } = await run("npm", args, ASKING_MS, signal).finally(() =>
    rmSync(cache, { recursive: true, force: true }),
  );
  const said = Object(/^\s*[[{]/.test(stdout) ? [JSON.parse(stdout)].flat()[0] : {});
  if (said.error?.code === "E404") return { kind: "unpublished" };
  if (failed || said.error)
    throw new Fault(
      `The registry could not be asked: ${said.error?.summary ?? (timedOut ? "it did not answer" : "npm failed")}`,
    );
  return judgeRelease(ours, said);
}

/** How this copy is replaced. Undefined for one that neither npm nor Pi installed by name, such as a checkout. */
export function installerOf(
  spec: string,
  piEntry: string,
  agentDir: string,
  root = resolve(PACKAGE_ROOT),
): string[] | undefined {
  const modules = dirname(root);
  if (!modules.endsWith(`${sep}node_modules`)) return undefined;
  const holder = dirname(modules);
  if (holder === join(agentDir, "npm")) return [process.execPath, piEntry, "install", `npm:${spec}`];
  const prefix = process.platform === "win32" ? holder : dirname(holder);
  const command = process.platform === "win32" ? join(prefix, "belay.cmd") : join(prefix, "bin", "belay");
  return existsSync(command)
    ? ["npm", "install", "--global", "--prefix", prefix, "--no-audit", "--no-fund", spec]
    : undefined;
}

/** npm replaces a package whole or not at all, so a failure leaves this copy as it was. */
export async function install(
  [file = "", ...args]: readonly string[],
  version: string,
  signal?: AbortSignal,
): Promise<void> {
  const { failed, stderr } = await run(file, args, INSTALLING_MS, signal);
  if (failed) throw new Fault(`The update failed:\n${stderr.trim().split("\n").slice(0, 12).join("\n")}`);
  const now = ownManifest().version;
  if (now !== version) throw new Fault(`The installer succeeded, but this copy is at ${now}, and not ${version}.`);
}
