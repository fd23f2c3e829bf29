/** Why the removed lines were there. */
import { randomUUID } from "node:crypto";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join } from "node:path";
import { type FileDiff, numberedLines } from "../proof/snapshot/file-diffs.ts";
import { tryGit } from "../system/git/git.ts";
import { inParallel } from "../system/parallel.ts";
import { type Project, toRepoPath } from "../system/project.ts";
import { shorten } from "../system/text/wording.ts";
import { FIX } from "./risk.ts";

export interface Origin {
  commit: string;
  subject: string;
  /** How many of the removed lines it wrote. */
  lines: number;
  fix: boolean;
}

const MAX_RANGES = 100;
const MAX_ORIGINS = 3;
const LIMIT = { timeoutMs: 10_000 };
/** So many paths fit on any command line. */
const BATCH = 100;
const WORTH_A_WALK = 8;
const WALK_MS = 2_000;

/** For each file, the commits that wrote the lines that this change removes, fixes first. */
export async function originsOf(
  project: Project,
  base: string,
  files: readonly FileDiff[],
  signal?: AbortSignal,
): Promise<Map<string, Origin[]>> {
  const wanted = files
    .map((file) => ({ file, path: toRepoPath(project, file.oldPath), ranges: removedRanges(file) }))
    .filter(({ ranges }) => ranges.length > 0);
  const origins = new Map<string, Origin[]>();
  for (let at = 0; at < wanted.length && !signal?.aborted; at += BATCH) {
    const batch = wanted.slice(at, at + BATCH);
    const paths = batch.map(({ path }) => path);
    await withShortcuts(project, base, paths, (shortcuts) =>
      inParallel(batch, availableParallelism() + 1, async ({ file, path, ranges }) => {
        const blame = async (more: readonly string[]): Promise<string> => {
          const args = ["blame", "--incremental", "-w", "--no-textconv", ...more, ...ranges, base, "--", path];
          const { ok, stdout } = await tryGit(project.repo, ["-c", "core.quotePath=false", ...args], LIMIT);
          return ok ? stdout.toString() : "";
        };
        const quick = await blame(shortcuts);
        // The shortcuts skip the commits that changed the file under an earlier name.
        const renamed = quick.split("\n").some((line) => line.startsWith("filename ") && line !== `filename ${path}`);
        origins.set(file.path, parseBlame(renamed && shortcuts.length > 0 ? await blame([]) : quick));
      }),
    );
  }
  return origins;
}

/** As blame's arguments. */
function removedRanges({ hunks }: FileDiff): string[] {
  const ranges: [number, number][] = [];
  for (const { sign, text, oldLine } of numberedLines(hunks)) {
    if (sign !== "-" || !/\w/.test(text)) continue;
    const last = ranges.at(-1);
    if (last?.[1] === oldLine - 1) last[1] = oldLine;
    else ranges.push([oldLine, oldLine]);
  }
  return ranges.slice(0, MAX_RANGES).map(([first, last]) => `-L${first},${last}`);
}

/**
 * Each blame would walk the whole history. One walk finds the commits that touch any of the paths, and blame's `-S`
 * then leads from each straight to the one before. Every shortcut holds alone, so a walk that is cut short still helps.
 */
async function withShortcuts(
  project: Project,
  base: string,
  paths: readonly string[],
  job: (args: string[]) => Promise<unknown>,
): Promise<unknown> {
  if (paths.length < WORTH_A_WALK) return job([]);
  const log = ["log", "--parents", "--raw", "--no-renames", "--no-show-signature", "--format=%x00%H %P", base];
  const { stdout } = await tryGit(project.repo, ["--literal-pathspecs", ...log, "--", ...paths], {
    timeoutMs: WALK_MS,
  });
  // A merge, or a commit that adds a file, keeps its real parents: blame looks for a rename in them.
  const shortcuts = stdout
    .toString()
    .split("\0")
    .slice(0, -1)
    .flatMap((commit) => (commit.includes("\n:000000 ") ? [] : (/^\w+ \w+\n/.exec(commit)?.[0] ?? [])));
  const file = join(project.local, "tmp", `shortcuts-${randomUUID()}`);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, shortcuts.join(""));
  return job(["-S", file]).finally(() => rmSync(file, { force: true }));
}

function parseBlame(output: string): Origin[] {
  const origins = new Map<string, Origin>();
  let current: Origin | undefined;
  for (const line of output.split("\n")) {
    const [, commit, count] = /^([0-9a-f]{40,64}) \d+ \d+ (\d+)$/.exec(line) ?? [];
    if (commit) {
      current = origins.get(commit) ?? { commit: commit.slice(0, 7), subject: "", lines: 0, fix: false };
      current.lines += Number(count);
      origins.set(commit, current);
    } else if (current && line.startsWith("summary ")) {
      current.subject = shorten(line.slice("summary ".length), 100);
      current.fix = FIX.test(current.subject);
    }
  }
  return [...origins.values()].sort((a, b) => Number(b.fix) - Number(a.fix) || b.lines - a.lines).slice(0, MAX_ORIGINS);
}
