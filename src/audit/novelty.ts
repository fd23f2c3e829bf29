/** Which findings a branch adds. Lines play no part, so one that only moved is not new. */
import { cloneAt } from "./clones.ts";
import { type Finding, type Place, placesOf } from "./finding.ts";

/** `renamed` gives a file's present path by its old one. */
export function added(
  now: readonly Finding[],
  before: readonly Finding[],
  renamed: ReadonlyMap<string, string>,
): Finding[] {
  const key = (kind: string, { path, symbol = "" }: Place): string => `${kind}\0${path}\0${symbol}`;
  const oldKey = (kind: string, place: Place): string =>
    key(kind, { ...place, path: renamed.get(place.path) ?? place.path });
  const present = new Set(now.map((finding) => key(finding.kind, finding)));
  const copies = new Map(before.map((finding) => [finding.fingerprint, finding.related?.length ?? 0]));
  /** For each place, the old findings that had it. */
  const holders = new Map<string, Set<Finding>>();
  for (const finding of before)
    for (const at of placesOf(finding).map((place) => oldKey(finding.kind, place)))
      holders.set(at, (holders.get(at) ?? new Set()).add(finding));
  const left = Map.groupBy(
    before.filter((finding) => finding.symbol && !present.has(oldKey(finding.kind, finding))),
    ({ kind, symbol }) => `${kind} ${symbol}`,
  );

  return now.flatMap((finding) => {
    const { kind, symbol, fingerprint, related } = finding;
    const places = placesOf(finding);
    const had = (place: Place): Set<Finding> | undefined => holders.get(key(kind, place));
    const covers = (old: Finding): boolean =>
      (old.related?.length ?? 0) >= places.length - 1 && places.every((place) => had(place)?.has(old));
    if ([...(had(finding) ?? [])].some(covers)) return [];
    if (!related) return left.get(`${kind} ${symbol}`)?.pop() ? [] : finding;
    if (!fingerprint) return finding;
    if ((copies.get(fingerprint) ?? 0) >= related.length) return [];
    const fresh = places.findLast((place) => !had(place));
    const others = places.filter((place) => place !== fresh);
    return fresh ? cloneAt(fresh, others, fingerprint) : finding;
  });
}
