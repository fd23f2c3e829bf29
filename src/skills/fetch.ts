/** Brings a source's files onto this machine without running anything that it holds. */
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import { gunzipSync } from "node:zlib";
import { execa } from "execa";
import { errorText, Fault } from "../system/fault.ts";
import { git, gitList } from "../system/git/git.ts";
import { listFolder } from "../system/storage/files.ts";
import { shorten } from "../system/text/wording.ts";

const TIMEOUT_MS = 60_000;
const MAX_BYTES = 100 * 1024 * 1024;
const MAX_ENTRIES = 20_000;
const TOO_LARGE = `A source may hold ${MAX_BYTES / 1024 / 1024} MB and ${MAX_ENTRIES} files at most.`;
/** Registry packages only: for git and folder specs, npm may run `prepare` in spite of `--ignore-scripts`. */
const PACKAGE = /^(?:@\w[\w.-]*\/)?\w[\w.-]*(?:@[\w^~][\w.+-]*)?$/;
const TARBALL = /\.(?:tgz|tar\.gz|tar)$/i;

export type Source =
  | { kind: "folder" | "tarball"; path: string }
  | { kind: "npm"; spec: string }
  | { kind: "git"; url: string; ref: string | undefined };

export function parseSource(typed: string, cwd: string): Source {
  const text = typed.trim().replace(/^(["'])(.*)\1$/, "$2");
  const spec = /^npm:(.*)$/is.exec(text)?.[1];
  if (spec !== undefined && PACKAGE.test(spec) && !TARBALL.test(spec)) return { kind: "npm", spec };
  // Pi writes a git source as `git:host/path`.
  const address = text.replace(/^git\+/, "").replace(/^git:(?!\/\/)(?=[\w.-]+\/)/, "https://");
  const [, url, ref] = /^((?:(?:https?|ssh|git|file):\/\/|\w[\w.-]*@\w[\w.-]*:)[^#\n]+)(?:#(.+))?$/.exec(address) ?? [];
  if (url) return { kind: "git", url, ref };
  const written = (spec ?? text).replace(/^~(?=$|[\\/])/, () => homedir());
  const path = resolve(cwd, written.replace(/(^|[\\/])SKILL\.md$/, "$1."));
  if (written && existsSync(path)) {
    if (!statSync(path).isDirectory()) {
      if (TARBALL.test(path)) return { kind: "tarball", path };
    } else if (existsSync(join(path, "HEAD")) && existsSync(join(path, "objects"))) {
      return { kind: "git", url: path, ref: undefined };
    } else return { kind: "folder", path };
  }
  throw new Fault(`"${shorten(text, 200)}" is not a folder, a git URL or npm:<package>.`);
}

/** The folder lasts only as long as the job. */
export async function withFetched<T>(
  source: Source,
  cancel: AbortSignal | undefined,
  job: (folder: string) => Promise<T>,
): Promise<T> {
  if (source.kind === "folder") return job(source.path);
  const scratch = mkdtempSync(join(tmpdir(), "belay-skill-"));
  try {
    const stop = new AbortController();
    const signal = AbortSignal.any([stop.signal, ...(cancel ? [cancel] : [])]);
    const timer = setTimeout(() => stop.abort(`Fetching took over ${TIMEOUT_MS / 1000} s.`), TIMEOUT_MS);
    const downloads = [join(scratch, "source/.git/objects/pack"), join(scratch, "cache/_cacache/tmp")];
    const watch = setInterval(() => downloads.some((path) => sizeOf(path) > MAX_BYTES) && stop.abort(TOO_LARGE), 200);
    const fetching =
      source.kind === "git"
        ? clone(source, scratch, signal)
        : unpack("spec" in source ? source.spec : `file:${source.path}`, scratch, signal);
    const folder = await fetching
      .catch((cause) => Promise.reject(stop.signal.aborted ? new Fault(String(stop.signal.reason)) : cause))
      .finally(() => [clearTimeout(timer), clearInterval(watch)]);
    return await job(folder);
  } finally {
    rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

function sizeOf(folder: string): number {
  const sizes = listFolder(folder).map((name) => statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0);
  return sizes.reduce((sum, size) => sum + size, 0);
}

async function clone({ url, ref }: Source & { kind: "git" }, scratch: string, signal: AbortSignal): Promise<string> {
  const top = join(scratch, "source");
  const env = { GIT_TERMINAL_PROMPT: "0", GIT_LFS_SKIP_SMUDGE: "1", GIT_ALLOW_PROTOCOL: "https:http:ssh:git:file" };
  const inert = ["-c", `core.hooksPath=${join(scratch, "no-hooks")}`, "-c", "core.fsmonitor=false"];
  const flags = ["--quiet", "--depth=1", "--no-checkout", "--template=", ...(ref ? [`--branch=${ref}`] : [])];
  if (isAbsolute(url)) flags.push("--no-local");
  await git({ top: scratch, env }, [...inert, "clone", ...flags, "--", url, top], { signal });
  const sizes = await gitList({ top, env }, ["ls-tree", "-r", "-z", "--format=%(objectsize)", "HEAD"], { signal });
  if (sizes.length > MAX_ENTRIES || sizes.reduce((sum, size) => sum + (Number(size) || 0), 0) > MAX_BYTES)
    throw new Fault(TOO_LARGE);
  await git({ top, env }, [...inert, "checkout", "--quiet", "--no-recurse-submodules", "HEAD"], { signal });
  return top;
}

async function unpack(spec: string, scratch: string, cancelSignal: AbortSignal): Promise<string> {
  const run = async (program: string, args: readonly string[], cwd: string, input?: Buffer): Promise<string[]> => {
    const result = await execa(program, args, { cwd, cancelSignal, input: input ?? "", reject: false });
    if (result.failed)
      throw new Fault(`${program} failed: ${shorten(result.stderr || (result.shortMessage ?? ""), 600)}`);
    return result.stdout.split(/\r?\n/);
  };
  const flags = ["--ignore-scripts", "--no-update-notifier", "--loglevel=error", "--pack-destination=."];
  await run("npm", ["pack", ...flags, `--cache=${join(scratch, "cache")}`, "--", spec], scratch);
  const packed = join(scratch, listFolder(scratch).find((name) => TARBALL.test(name)) ?? "package.tgz");
  if (statSync(packed).size > MAX_BYTES) throw new Fault(TOO_LARGE);
  let archive: Buffer;
  try {
    archive = gunzipSync(readFileSync(packed), { maxOutputLength: MAX_BYTES });
  } catch (cause) {
    throw new Fault(cause instanceof RangeError ? TOO_LARGE : `Cannot unpack it: ${errorText(cause)}`, { cause });
  }
  const top = join(scratch, "source");
  mkdirSync(top);
  const names = await run("tar", ["-tf", "-"], top, archive);
  if (names.length > MAX_ENTRIES) throw new Fault(TOO_LARGE);
  const leaving = names.find((name) => /^[\\/]|^\w:|(?:^|[\\/])\.\.(?:[\\/]|$)/.test(name));
  if (leaving) throw new Fault(`The package holds a path that leaves it: ${leaving}`);
  if ((await run("tar", ["-tvf", "-"], top, archive)).some((line) => !/^[-d]/.test(line)))
    throw new Fault("The package holds a link or a device, which no npm package may.");
  await run("tar", ["-xf", "-", "--strip-components=1", "--no-same-owner"], top, archive);
  return top;
}
