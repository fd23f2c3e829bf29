/** Restore points and rewinds, in words and as JSON. */
import { isOwnFile } from "../../proof/snapshot/own-files.ts";
import { bullets, listOf, plural, shorten } from "../../system/text/wording.ts";
import { type Point, pathsOf } from "./points.ts";
import type { Rewind } from "./rewind.ts";

export function pointJson(point: Point): object {
  const { id, began: at, request, branch } = point;
  return { id, at, request, branch, files: pathsOf(point) };
}

/** One line: when, what was asked, and which files. */
export function describePoint(point: Point): string {
  const [paths, at] = [pathsOf(point), new Date(point.began)];
  const source = paths.filter((path) => !isOwnFile(path));
  const when = at.toLocaleString("en-GB", { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" });
  const what = listOf(source.length > 0 ? source : paths, 4) || "no files";
  return `${point.id}  ${when}  ${quoted(point)}: ${what}`;
}

function quoted({ request }: Point): string {
  return request ? `"${shorten(request, 60)}"` : "a request";
}

export function titleOf({ requests }: Rewind): string {
  const [first] = requests;
  const later = requests.length > 1 ? ` and ${plural(requests.length - 1, "later request")}` : "";
  return `what the agent did for ${first ? quoted(first) : "a request"}${later}`;
}

/** What it does or did, a line for each kind of thing. */
export function describeRewind({ files, head, stashes, clashes, redone }: Rewind, tense: "would" | "did"): string {
  const { removed = [], restored = [] } = Object.groupBy(files, ({ after }) =>
    after === null ? "removed" : "restored",
  );
  const line = (would: string, did: string, names: readonly string[]): string | false =>
    names.length > 0 && `${tense === "would" ? would : did}: ${listOf(names, 20)}`;
  const left = clashes.map(
    ({ path, reason, copy }) => `${path}: ${reason}.${copy ? ` The earlier version is in ${copy}` : ""}`,
  );
  return (
    [
      line(
        "Restore",
        "Restored",
        restored.map(({ path }) => path),
      ),
      line(
        "Remove",
        "Removed",
        removed.map(({ path }) => path),
      ),
      line("Take off the branch", "Taken off the branch", head.dropped),
      head.from !== head.to &&
        (redone || head.dropped.length === 0) &&
        `The branch ${tense === "would" ? "goes" : "is"} back at ${head.to?.slice(0, 7) ?? "its start"}.`,
      line(
        "Put back the stash",
        "Put back the stash",
        stashes.map(({ subject }) => subject),
      ),
      left.length > 0 && `Left as ${left.length === 1 ? "it is" : "they are"}:\n${bullets(left)}`,
    ]
      .filter(Boolean)
      .join("\n") || "No file differs."
  );
}

export function rewindJson({ requests, files, head, stashes, clashes }: Rewind): object {
  return {
    points: requests.map(({ id }) => id),
    restored: files.flatMap(({ path, after }) => (after === null ? [] : path)),
    removed: files.flatMap(({ path, after }) => (after === null ? path : [])),
    head: head.to,
    stashes: stashes.map(({ subject }) => subject),
    clashes: clashes.map(({ path, reason, copy }) => ({ path, reason, copy: copy ?? null })),
  };
}
