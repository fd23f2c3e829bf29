/** Why the removed lines were there. */
import { type FileDiff, numberedLines } from "../proof/file-diffs.ts";
import { tryGit } from "../system/git.ts";
import { type Project, toRepoPath } from "../system/project.ts";
import { shorten } from "../system/wording.ts";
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
const TIMEOUT_MS = 10_000;

/** The commits that wrote the lines that this change removes, fixes first. */
export async function originsOf(project: Project, base: string, file: FileDiff): Promise<Origin[]> {
  const ranges: [number, number][] = [];
  for (const { sign, text, oldLine } of numberedLines(file.hunks)) {
    if (sign !== "-" || !/\w/.test(text)) continue;
    const last = ranges.at(-1);
    if (last?.[1] === oldLine - 1) last[1] = oldLine;
    else ranges.push([oldLine, oldLine]);
  }
  if (ranges.length === 0) return [];
  const lines = ranges.slice(0, MAX_RANGES).flatMap(([first, last]) => ["-L", `${first},${last}`]);
  const args = [
    "blame",
    "--incremental",
    "-w",
    "--no-textconv",
    ...lines,
    base,
    "--",
    toRepoPath(project, file.oldPath),
  ];
  const { ok, stdout } = await tryGit(project.repo, args, { timeoutMs: TIMEOUT_MS });
  return ok ? parseBlame(stdout.toString()) : [];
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
