import { plural } from "../system/text/wording.ts";
import { changesSource, isTested } from "./change.ts";
import { type Mutation, mutate } from "./code/mutations.ts";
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
  ...testing("mutants", "No test noticed when the changed code was broken on purpose"),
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

    const all = groups.flat();
    const [caught, survivors] = [all.filter(isCaught), all.filter(({ outcome }) => outcome === "passed")];
    const failed = groups.some(
      (group) => isUnnoticed(group) && group.every(({ outcome, againstAll }) => outcome !== "passed" || againstAll),
    );
    if (failed && change.proof?.partial) return unavailable("a check was deferred or waived");
    const undecided = groups.some(
      (group) => !group.some(isCaught) && group.some(({ outcome }) => outcome !== "broken"),
    );
    if (!failed && undecided) return unavailable(trials.late);
    if (caught.length + survivors.length === 0) return unavailable("no mutant compiled");
    const findings = survivors.map(({ file, mutation: { line, says }, againstAll }) => {
      return {
        path: file.path,
        line,
        message: `${says}, and ${againstAll ? "every test still passes" : "the nearest tests still pass"}`,
      };
    });
    const summary = `${caught.length} of ${plural(caught.length + survivors.length, "mutant")} caught`;
    const silent = (await lab().tests()).tests.filter(({ isNew, asserts }) => isNew && !asserts);
    const names = silent.flatMap((test) =>
      lab()
        .resultsOf(test, nearest.tests)
        .map(({ name }) => name),
    );
    return {
      ...verdict(change, !failed, summary, findings),
      tests: { telling: [], silent: names.filter((name) => !noticing.has(name)) },
    };
  },
};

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
    if (isUnnoticed(group) && !unbounded) return noticing;
  }
  for (const mutant of groups.flat().filter(({ outcome }) => !outcome))
    if (count < most && trials.spent < SPARE) await attempt(mutant, nearest);
  return noticing;
}
