/** Whose an ignored file is. No snapshot holds one, so its times have to tell. */
import { join } from "node:path";
import { filesUnder } from "../../proof/checkout/missing-output.ts";
import { isTempOrCache } from "../../proof/file-kinds.ts";
import { identityOf, statOf } from "../../proof/snapshot/file-content.ts";
import { foldersOf } from "../../system/globs.ts";
import type { Project } from "../../system/project.ts";
import type { LastSeen, Sight } from "./last-seen.ts";

/** From when to when a call of the agent's could write. */
export type Span = [from: number, to: number];

/** What the agent made before these counts as the user's, which errs on the safe side. */
const MAX_SPANS = 500;
/** File times come from a coarser clock, which runs a little behind. */
const CLOCK_SLACK_MS = 10;

export function withSpan(spans: readonly Span[], span: Span | undefined): Span[] {
  return span ? [...spans.filter(([from]) => from !== span[0]), span].slice(-MAX_SPANS) : [...spans];
}

/** For a path that was ignored at the last sight. It is the agent's only if its calls made it and wrote it last. */
export function usersIgnored(project: Project, { sight, agents }: LastSeen): (path: string) => boolean {
  const [entries, made] = [new Map(sight.ignored), new Set(agents.ignored)];
  const inCall = (time: number): boolean =>
    agents.calls.some(([from, to]) => time >= from - CLOCK_SLACK_MS && time <= to + 1);
  return (path) => {
    if (entries.has(path) && !made.has(path)) return true;
    if (![path, ...foldersOf(path)].some((entry) => entries.has(entry))) return false;
    for (const [file, { birthtimeMs, mtimeMs }] of filesUnder(project.root, path.replace(/\/$/, "")))
      if (!isTempOrCache(file) && !(inCall(birthtimeMs) && inCall(mtimeMs))) return true;
    return false;
  };
}

/** Where a file was when git still ignored it, if it has been moved out of that since the last sight. */
export function movedFromIgnored(project: Project, before: Sight, now: Sight): (path: string) => string | undefined {
  const still = new Map(now.ignored);
  const gone = new Map(before.ignored.flatMap(([entry, id]) => (id && !still.has(entry) ? [[id, entry]] : [])));
  return (path) => {
    for (const part of gone.size > 0 ? [path, ...foldersOf(path)] : []) {
      const entry = gone.get(identityOf(statOf(join(project.root, part))));
      if (entry && entry !== part) return entry + path.slice(part.length);
    }
    return undefined;
  };
}

/** The ignored files and folders that the agent has made, by their entries in `now`. */
export function ignoredMadeByAgent(seen: LastSeen, now: Sight, couldWrite: (path: string) => boolean): string[] {
  const { sight: before, agents } = seen;
  const [wasIgnored, made] = [new Map(before.ignored), new Set(agents.ignored)];
  const visible = new Set(
    before.files.flatMap(({ path, uncommitted }) => (uncommitted ? [path, ...foldersOf(path)] : [])),
  );
  // Other rules list the same files in another way: a folder for its files, or the files for their folder.
  const holders = new Set([...wasIgnored.keys()].filter((entry) => !made.has(entry)).flatMap(foldersOf));
  const isNew = (entry: string): boolean =>
    couldWrite(entry) &&
    !visible.has(entry) &&
    !holders.has(entry) &&
    !foldersOf(entry).some((folder) => holders.has(folder) && wasIgnored.has(folder));
  return now.ignored.flatMap(([entry]) => ((wasIgnored.has(entry) ? made.has(entry) : isNew(entry)) ? entry : []));
}
