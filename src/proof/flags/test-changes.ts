import { isNamedAsTest } from "../file-kinds.ts";
import { type Flag, raise } from "./flag.ts";
import type { Assertion, Outline, Unit } from "./outline.ts";
import { type Placed, pairTests } from "./pairing.ts";
import { isString } from "./tokens.ts";

/** A changed file that holds tests. A side on which it does not exist has no outline. */
export interface TestFile {
  readonly path: string;
  readonly before: Outline | undefined;
  readonly after: Outline | undefined;
  /** A check names it, so it runs whatever it is called. */
  readonly named: boolean;
}

interface Difference {
  readonly lost: string[];
  readonly gained: string[];
  /** Assertions that are still there, behind more guards than before. */
  readonly bypassed: Assertion[];
}

const MAX_TITLE = 60;
const MAX_COMPARISONS = 400;

/** Compares all files at once, because a test that left one may have arrived in another. */
export function testFlags(files: readonly TestFile[]): Flag[] {
  const place = (side: "before" | "after"): Placed[] =>
    files.flatMap((file) => (file[side]?.tests ?? []).map((unit) => ({ path: file.path, unit })));
  const [before, after] = [place("before"), place("after")];
  const pairs = pairTests(before, after);
  const origins = new Map([...pairs].map(([old, next]) => [next, old]));
  const named = new Set(files.filter((file) => file.named).map((file) => file.path));
  const collected = (path: string): boolean => named.has(path) || isCollected(path);

  const differences = new Map([...pairs].map(([old, next]) => [old, compare(old.unit, next.unit)]));
  const rests = new Map(files.map((file) => [file, compare(file.before?.rest, file.after?.rest)]));
  const fresh = after.filter((test) => !origins.has(test) && skipsOf(test.unit).length === 0);
  const arrived = count([
    ...[...differences.values(), ...rests.values()].flatMap(({ gained }) => gained),
    ...fresh.flatMap(({ unit }) => unit.assertions.map(({ text }) => text)),
  ]);
  // An assertion that was replaced in its place has changed, even if its old text turns up elsewhere.
  const missing = ({ lost, gained }: Difference): string[] =>
    lost.filter((text) => replacement(text, gained) !== undefined || !take(arrived, text));

  const flags: Flag[] = [];
  const gone = Map.groupBy(
    before.filter((old) => {
      const next = pairs.get(old);
      return !next || (collected(old.path) && !collected(next.path));
    }),
    ({ path }) => path,
  );
  for (const [old, next] of pairs) {
    const difference = differences.get(old) ?? compare(undefined, undefined);
    for (const flag of flagsOfTest(old.unit, next, missing(difference), difference))
      flags.push({ ...flag, titles: [old.unit.title] });
  }
  for (const [file, difference] of rests) {
    const left = gone.get(file.path) ?? [];
    const removed = left.map(({ unit }) => unit.title);
    const lost = missing(difference);
    const wasScript = lost.length > 0 && file.before?.tests.length === 0 && collected(file.path);
    if (!file.after && file.before && (removed.length > 0 || wasScript)) {
      const hidden = left.some((old) => pairs.has(old));
      const detail = hidden ? "the file was renamed out of the runner's pattern" : "the test file was deleted";
      flags.push({ ...raise("test-removed", file.path, detail, removed), titles: removed });
    } else for (const flag of flagsOfFile(file, removed, lost, difference)) flags.push(flag);
  }
  return [...flags, ...narrowings(files)];
}

function* flagsOfTest(old: Unit, { path, unit }: Placed, lost: string[], difference: Difference): Generator<Flag> {
  const label = `test ${quote(unit.title)}`;
  const skips = surplus(skipsOf(unit), skipsOf(old));
  const verb = skipsOf(old).length > 0 ? "is skipped on a new condition" : "was skipped";
  if (skips.length > 0) yield raise("test-removed", path, `${label} ${verb}`, [old.title, skips]);
  const edit = editFlag(path, old.title, label, lost, difference);
  if (edit) yield edit;
  else if (old.title !== unit.title && difference.lost.length === 0 && lostValues(old, unit))
    yield raise("test-edited", path, `test ${quote(old.title)} was rewritten`, unit.words);
}

function* flagsOfFile(file: TestFile, removed: string[], lost: string[], difference: Difference): Generator<Flag> {
  const { path, before, after } = file;
  for (const title of removed)
    yield { ...raise("test-removed", path, `test ${quote(title)} was removed`, title), titles: [title] };
  const edit = editFlag(path, "", "the file", lost, difference);
  if (edit) yield edit;
  if ((after?.exits ?? 0) > (before?.exits ?? 0) && (before || path.endsWith("_test.go")))
    yield raise("test-removed", path, "the file now exits before its tests end", ["exit", after?.exits]);
}

function narrowings(files: readonly TestFile[]): Flag[] {
  const focused = (side: Outline | undefined): string[] =>
    [...(side?.tests ?? []), ...(side?.suites ?? [])].filter((unit) => unit.only).map((unit) => unit.title);
  const known = count(files.flatMap((file) => focused(file.before)));
  return files.flatMap(({ path, after }) =>
    focused(after)
      .filter((title) => !take(known, title))
      .map((title) => raise("test-removed", path, `only ${quote(title)} runs`, ["only", title])),
  );
}

function editFlag(
  path: string,
  title: string,
  label: string,
  lost: string[],
  { gained, bypassed }: Difference,
): Flag | undefined {
  if (lost.length === 0 && bypassed.length === 0) return undefined;
  const successors =
    lost.length * gained.length > MAX_COMPARISONS ? gained : lost.map((text) => closest(text, gained)?.text);
  const what = lost.length > 1 ? `${lost.length} assertions in ${label} were` : `an assertion in ${label} was`;
  const detail =
    lost.length === 0
      ? `an assertion in ${label} may no longer be reached`
      : `${what} ${gained.length > 0 ? "changed" : "removed"}`;
  return raise("test-edited", path, detail, [title, lost, successors, bypassed]);
}

function compare(before: Unit | undefined, after: Unit | undefined): Difference {
  const byGuards = (unit: Unit | undefined): Assertion[] =>
    unit?.assertions.toSorted((a, b) => a.guards - b.guards) ?? [];
  const waiting = Map.groupBy(byGuards(after).reverse(), ({ text }) => text);
  const lost: string[] = [];
  const bypassed: Assertion[] = [];
  for (const old of byGuards(before)) {
    const next = waiting.get(old.text)?.pop();
    if (!next) lost.push(old.text);
    else if (next.guards > old.guards) bypassed.push(next);
  }
  return { lost, bypassed, gained: [...waiting.values()].flat().map(({ text }) => text) };
}

/** The new assertion that shares the longest start and end with the old one. */
function closest(old: string, gained: readonly string[]): { text: string; shared: number } | undefined {
  let best: { text: string; shared: number } | undefined;
  for (const text of gained.slice(0, MAX_COMPARISONS)) {
    const limit = Math.min(old.length, text.length);
    let [start, end] = [0, 0];
    while (start < limit && old[start] === text[start]) start++;
    while (start + end < limit && old.at(-end - 1) === text.at(-end - 1)) end++;
    if (start + end > (best?.shared ?? -1)) best = { text, shared: start + end };
  }
  return best;
}

function replacement(old: string, gained: readonly string[]): string | undefined {
  const best = gained.length > 20 ? undefined : closest(old, gained);
  return best && best.shared > old.length * 0.7 ? best.text : undefined;
}

function lostValues(before: Unit, after: Unit): boolean {
  const kept = new Set(after.words);
  return before.words.some((word) => (isString(word) || /^\d/.test(word)) && !kept.has(word));
}

function isCollected(path: string): boolean {
  if (/(?:^|\/)[_.][^/]*\.go$|(?:^|\/)testdata\//.test(path.slice(-300))) return false;
  return isNamedAsTest(path) || /\.rs$|(?:^|\/)(?:__tests__\/|Test[^/]*\.java$)/.test(path.slice(-300));
}

function skipsOf(unit: Unit | undefined): string[] {
  return unit ? [...unit.skips.slice(0, 20), ...skipsOf(unit.parent)] : [];
}

function count(texts: readonly string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const text of texts) counts.set(text, (counts.get(text) ?? 0) + 1);
  return counts;
}

function take(counts: Map<string, number>, text: string): boolean {
  const left = counts.get(text) ?? 0;
  if (left > 0) counts.set(text, left - 1);
  return left > 0;
}

/** What `texts` holds beyond `known`, counting repeats. */
export function surplus(texts: readonly string[], known: readonly string[]): string[] {
  const counts = count(known);
  return texts.filter((text) => !take(counts, text));
}

function quote(title: string): string {
  const line = title.slice(0, MAX_TITLE).replace(/[\s\p{Cc}]+/gu, " ");
  return `"${line}${title.length > MAX_TITLE ? "…" : ""}"`;
}
