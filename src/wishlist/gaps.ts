/** What the two logs add up to. These rules are pure. */
import { type Decision, type GapEvent, WEIGHTS } from "./records.ts";

/** `review`: retired, and since then seen again or found not to have helped. */
export type GapStatus = "open" | "selected" | "declined" | "retired" | "review";

export interface Gap {
  id: string;
  status: GapStatus;
  /** The weights of its impacts, one for each task. */
  score: number;
  tasks: number;
  projects: number;
  sessions: number;
  /** Seen in two tasks, or with a score of 4. */
  qualified: boolean;
  latest: GapEvent;
  /** The gaps that were merged into it. */
  merged: string[];
  /** The last one that set its status. */
  decision: Decision | undefined;
}

const STATUS_AFTER: Partial<Record<Decision["action"], GapStatus>> = {
  select: "selected",
  decline: "declined",
  retire: "retired",
  reopen: "open",
};

/** An import adds old lines after new ones. */
export function inOrder(decisions: readonly Decision[]): Decision[] {
  return decisions.toSorted((a, b) => Date.parse(a.timestamp) - Date.parse(b.timestamp));
}

/** The merges that stand, by the gap that was merged away. One that would close a ring is passed over. */
export function mergesOf(decisions: readonly Decision[]): Map<string, Decision> {
  const merges = new Map<string, Decision>();
  for (const decision of inOrder(decisions)) {
    const { action, canonicalKey: key, targetKey, reverses } = decision;
    if (action === "merge" && targetKey && !merges.has(key) && resolve(merges, targetKey) !== key)
      merges.set(key, decision);
    if (action === "unmerge")
      merges.delete([...merges.values()].find(({ id }) => id === reverses)?.canonicalKey ?? key);
  }
  return merges;
}

export function resolve(merges: ReadonlyMap<string, Decision>, key: string): string {
  let end = key;
  for (let next = merges.get(end)?.targetKey; next; next = merges.get(end)?.targetKey) end = next;
  return end;
}

/** The key that it was reported under, which an unmerge gives back. */
export const ownKey = (event: GapEvent): string => event.observedKey || event.canonicalKey;

/** Best first. */
export function gapsOf(events: readonly GapEvent[], decisions: readonly Decision[]): Gap[] {
  const merges = mergesOf(decisions);
  const decided = Map.groupBy(inOrder(decisions), ({ canonicalKey }) => canonicalKey);
  const merged = Map.groupBy(merges.keys(), (key) => resolve(merges, key));
  // An event that was filed under another key with no merge to account for it keeps that key.
  const wasMerged = new Set(decisions.flatMap(({ action, canonicalKey }) => (action === "merge" ? canonicalKey : [])));
  const keyOf = (event: GapEvent): string => (wasMerged.has(ownKey(event)) ? ownKey(event) : event.canonicalKey);
  return [...Map.groupBy(events, (event) => resolve(merges, keyOf(event)))]
    .map(([id, own]) => gapOf(id, own, decided.get(id) ?? [], merged.get(id) ?? []))
    .sort(
      (a, b) =>
        b.score - a.score ||
        b.projects - a.projects ||
        b.sessions - a.sessions ||
        compare(b.latest.timestamp, a.latest.timestamp) ||
        compare(a.id, b.id),
    );
}

const compare = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);

function gapOf(id: string, events: readonly GapEvent[], decisions: readonly Decision[], merged: string[]): Gap {
  const weights = new Map<string, number>();
  const [projects, sessions] = [new Set<string>(), new Set<string>()];
  let latest = events[0] as GapEvent;
  for (const event of events) {
    weights.set(event.runHash, Math.max(weights.get(event.runHash) ?? 0, WEIGHTS[event.impact]));
    projects.add(event.projectHash);
    sessions.add(event.sessionHash);
    if (event.timestamp >= latest.timestamp) latest = event;
  }
  const score = [...weights.values()].reduce((sum, weight) => sum + weight, 0);
  const at = decisions.findLastIndex(({ action }) => STATUS_AFTER[action]);
  const decision = decisions[at];
  let status = (decision && STATUS_AFTER[decision.action]) ?? "open";
  // SpecPi's selection lived in one of its sessions, and nothing here could end it.
  if (status === "selected" && !decision?.selection) status = "open";
  if (decision && status === "retired") {
    const outcome = decisions.slice(at).findLast(({ action }) => action === "outcome")?.outcome;
    const recurred = Date.parse(latest.timestamp) > Date.parse(decision.timestamp);
    if (recurred || outcome === "failed" || outcome === "reverted") status = "review";
  }
  const counts = { score, tasks: weights.size, projects: projects.size, sessions: sessions.size };
  return { id, status, ...counts, qualified: weights.size >= 2 || score >= 4, latest, merged, decision };
}

export function isListed({ status }: Gap): boolean {
  return status !== "declined" && status !== "retired";
}
