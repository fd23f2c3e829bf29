import { plural } from "../system/text/wording.ts";
import { changesSource, isTested } from "./change.ts";
import type { ChangedTest } from "./code/changed-tests.ts";
import { CONSTANT, type Mutation, mutate } from "./code/mutations.ts";
import type { ReachedFile } from "./code/reach.ts";
import { type EvidenceKind, testing, unavailable, verdict } from "./kind.ts";
import type { Lab } from "./lab/lab.ts";
import type { Outcome } from "./lab/outcome.ts";
import type { Suite } from "./lab/trials.ts";

const MAX_MUTANTS = { bounded: 12, unbounded: 200 };
/** Once the verdict is known, more mutants are tried only within this share of the budget. */
const SPARE = 1 / 4;

export interface Mutant {
  file: Pick<ReachedFile, "path" | "text">;
  mutation: Mutation;
  outcome?: Outcome;
  /** It was tried against every test, and not only the nearest. */
  againstAll?: boolean;
}

export const mutants: EvidenceKind = {
  ...testing("mutants", "The tests did not notice when the changed code was broken on purpose"),
  stage: "deep",
  byContent: true,
  asks: "When changed code is broken on purpose, does any test notice?",
  applies: (change) => isTested(change) && changesSource(change),
  async collect(change, { lab }) {
    const { emptied, flipped } = mutantsOf(await lab().code());
    if (emptied.length + flipped.length === 0) return undefined;
    const { trials } = lab();
    const nearest = await trials.suite("nearest");
    if (typeof nearest === "string") return unavailable(nearest);
    // An emptied function does less than it should. Other mutants may do anything.
    const groups = [emptied, trials.unconfined ? [] : flipped].filter(({ length }) => length > 0);
    if (groups.length === 0) return unavailable(`there is no function to empty, and ${trials.unconfined}`);
    const noticing = await tryGroups(groups, nearest, lab());

    const changed = (await lab().tests()).tests;
    const blind = changed.filter(({ isNew, asserts }) => isNew && !asserts);
    const namesOf = (tests: readonly ChangedTest[]): string[] =>
      tests.flatMap((test) =>
        lab()
          .resultsOf(test, nearest.tests)
          .map(({ name }) => name),
      );
    const blindNames = namesOf(blind);
    const onlyCrashes = noticing.size > 0 && [...noticing].every((name) => blindNames.includes(name));
    const judgement = judge(emptied, groups.includes(flipped) ? flipped : [], {
      hasTests: changed.length > 0,
      onlyCrashes,
    });

    const all = groups.flat();
    const survivors = all.filter(survives);
    const findings = survivors.map(({ file, mutation: { line, says }, againstAll }) => {
      return {
        path: file.path,
        line,
        message: `${says}, and ${againstAll ? "every test still passes" : "the nearest tests still pass"}`,
      };
    });
    const caught = all.filter(isCaught).length;
    if (judgement === "undecided") return { ...unavailable(trials.late), findings };
    if (judgement === "failed" && change.proof?.partial)
      return { ...unavailable("a check was deferred or waived"), findings };
    if (caught + survivors.length === 0) return unavailable("no mutant compiled");
    const tried = emptied.flatMap(({ outcome, mutation }) =>
      outcome === "passed" || outcome === "failed" ? (mutation.name ?? []) : [],
    );
    const silent = namesOf(blind.filter(({ names }) => names.some((name) => tried.includes(name)))).filter(
      (name) => !noticing.has(name),
    );
    const summary = `${caught} of ${plural(caught + survivors.length, "mutant")} caught`;
    return { ...verdict(change, judgement === "passed", summary, findings), tests: { telling: [], silent } };
  },
};

/** `hasTests`: the change has tests of its own. `onlyCrashes`: only new tests with no assertion caught a mutant. */
export function judge(
  emptied: readonly Mutant[],
  flipped: readonly Mutant[],
  { hasTests, onlyCrashes }: { hasTests: boolean; onlyCrashes: boolean },
): "passed" | "failed" | "undecided" {
  if (onlyCrashes && emptied.some(survives)) return "failed";
  // A timeout or a cap that no test pins is no sign of an empty test, where the tests notice an emptied function.
  const isExcused =
    !onlyCrashes && emptied.some(isCaught) && flipped.every(({ mutation }) => mutation.rank === CONSTANT);
  const open = [emptied, isExcused ? [] : flipped].filter(
    (group) => !group.some(isCaught) && group.some(({ outcome }) => outcome !== "broken"),
  );
  // Where the whole suite does not fit, a change's own tests are those that should have noticed.
  const isSure = (group: readonly Mutant[]): boolean =>
    hasTests || group.filter(survives).every(({ againstAll }) => againstAll);
  return open.some((group) => isUnnoticed(group) && isSure(group))
    ? "failed"
    : open.length > 0
      ? "undecided"
      : "passed";
}

const survives = ({ outcome }: Mutant): boolean => outcome === "passed";
const isCaught = ({ outcome }: Mutant): boolean => outcome === "failed";

/** Each that was to be tried has been, some compiled, and none was caught. */
function isUnnoticed(group: readonly Mutant[]): boolean {
  const outcomes = group.slice(0, MAX_MUTANTS.bounded).map(({ outcome }) => outcome);
  return (
    outcomes.includes("passed") &&
    outcomes.every((outcome) => outcome === "passed" || outcome === "broken") &&
    !group.some(isCaught)
  );
}

/** Those that are likeliest to tell come first. Only a line that ran is flipped, where that is known. */
export function mutantsOf(files: readonly ReachedFile[]): { emptied: Mutant[]; flipped: Mutant[] } {
  const statements = files.flatMap((file) => (file.isTest ? [] : file.statements.map((one) => ({ file, ...one }))));
  const ranFirst = statements.filter(({ declares }) => !declares).sort((a, b) => Number(!!b.ran) - Number(!!a.ran));
  const functions = new Map(ranFirst.flatMap(({ file, emptying }) => (emptying ? [[emptying, file] as const] : [])));
  const flipped = ranFirst.flatMap(({ file, flips, ran }) =>
    ran === false
      ? []
      : flips
          .toSorted((a, b) => a.rank - b.rank)
          .slice(0, 2)
          .map((mutation, turn) => ({ file, mutation, turn })),
  );
  return {
    emptied: [...functions].map(([mutation, file]) => ({ file, mutation })),
    flipped: flipped.sort((a, b) => a.turn - b.turn || a.mutation.rank - b.mutation.rank),
  };
}

/** Sets each mutant's outcome, and returns the tests that caught one. */
async function tryGroups(
  groups: readonly Mutant[][],
  nearest: Suite,
  { trials, unbounded }: Lab,
): Promise<Set<string>> {
  const most = unbounded ? MAX_MUTANTS.unbounded : MAX_MUTANTS.bounded;
  const noticing = new Set<string>();
  let count = 0;
  const attempt = async (mutant: Mutant, suite: Suite): Promise<void> => {
    const { file, mutation } = mutant;
    const edits = new Map([[file.path, mutate(file.text, mutation)]]);
    const { outcome, tests } = await suite.run(edits, `mutant ${++count}, in ${file.path}`);
    if (outcome !== "late") Object.assign(mutant, { outcome, againstAll: !suite.narrowed });
    for (const { name, status } of tests) if (status === "failed") noticing.add(name);
  };
  const untilCaught = async (group: readonly Mutant[], suite: Suite): Promise<void> => {
    for (const mutant of group.slice(0, most)) if (!group.some(isCaught)) await attempt(mutant, suite);
  };

  for (const group of groups) {
    await untilCaught(group, nearest);
    // The nearest tests alone show false gaps.
    const all = isUnnoticed(group) && nearest.narrowed && (await trials.suite("all"));
    if (typeof all === "object")
      await untilCaught(
        group.filter(({ outcome }) => outcome === "passed"),
        all,
      );
    if (isUnnoticed(group) && !unbounded && group === groups[0]) return noticing;
  }
  for (const mutant of groups.flat().filter(({ outcome }) => !outcome))
    if (count < most && trials.spent < SPARE) await attempt(mutant, nearest);
  return noticing;
}
