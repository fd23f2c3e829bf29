import { plural } from "../system/text/wording.ts";
import { changesSource, isOnlyLinted, isTested } from "./change.ts";
import { mutate } from "./code/mutations.ts";
import type { ReachedFile } from "./code/reach.ts";
import { type EvidenceKind, type Finding, testing, unavailable, verdict } from "./kind.ts";
import type { Lab } from "./lab/lab.ts";

export const coverage: EvidenceKind = {
  ...testing("coverage", "The checks ran less than half of the changed lines"),
  stage: "checks",
  asks: "Did the checks run at least half of the changed executable lines?",
  applies: (change) => (isTested(change) || isOnlyLinted(change)) && changesSource(change),
  async collect(change, { lab }) {
    const files = (await lab().code()).filter(({ isTest }) => !isTest);
    if (!isTested(change)) {
      const unrun = files.filter(({ statements }) => statements.some(({ declares }) => !declares));
      const findings = unrun.map(({ path }) => ({ path, message: "no check runs this file" }));
      return unrun.length > 0
        ? { ...verdict(change, false, "only linters ran", findings), noReminder: true }
        : undefined;
    }
    const { ran, missed, findings } = tally(files);
    if (ran + missed === 0) {
      const why = files.find(
        ({ unseen, statements }) => unseen && statements.some(({ declares }) => !declares),
      )?.unseen;
      return why ? unavailable(why) : undefined;
    }
    const blind = files.find(
      ({ unseen, statements }) => unseen && statements.some((one) => !one.declares && !one.ran),
    )?.unseen;
    // What ran is certain, and says nothing of the share where the rest is unknown.
    if (blind && missed === 0) return unavailable(`${plural(ran, "changed line")} ran, and for the rest ${blind}`);
    if (ran < missed && (await runsUnseen(files, lab())))
      return unavailable("the tests run it where Belay cannot watch");
    return verdict(change, ran >= missed, `${ran} of ${plural(ran + missed, "changed line")} ran`, findings);
  },
};

/** A statement counts as one line, however many it spans. Lines that follow each other make one finding. */
export function tally(files: readonly Pick<ReachedFile, "path" | "statements" | "loaded">[]): {
  ran: number;
  missed: number;
  findings: Finding[];
} {
  const total = { ran: 0, missed: 0, findings: [] as Finding[] };
  for (const { path, statements, loaded } of files) {
    const lines = new Map<number, boolean>();
    for (const { changed, ran } of statements) if (ran !== undefined) lines.set(changed, ran || !!lines.get(changed));
    const gaps: number[][] = [[]];
    for (const [line, ran] of [...lines].sort(([a], [b]) => a - b)) {
      total[ran ? "ran" : "missed"]++;
      const gap = gaps.at(-1) as number[];
      if (ran || (loaded && line - (gap.at(-1) ?? line) > 3)) gaps.push(ran ? [] : [line]);
      else gap.push(line);
    }
    for (const [line, ...more] of gaps) {
      const what = more.length > 0 ? `lines ${line}–${more.at(-1)} never ran` : "this line never ran";
      if (line) total.findings.push({ path, line, message: loaded ? what : `no test loads this file, so ${what}` });
    }
  }
  return total;
}

/** A test may start a program with an environment of its own, where no probe follows. Then it springs a trap. */
async function runsUnseen(files: readonly ReachedFile[], { trials }: Lab): Promise<boolean> {
  const edits = new Map<string, string>();
  for (const { path, text, statements } of files) {
    // The body of an arrow function has no room for a trap.
    const traps = statements.flatMap(({ ran, declares, trap, emptying }) =>
      ran === false && !declares ? (trap ?? (emptying?.from !== emptying?.to ? emptying : undefined) ?? []) : [],
    );
    const outermost = [...new Set(traps)].filter(
      (one) => !traps.some(({ from, to }) => from < one.from && one.from < to),
    );
    if (outermost.length > 0) edits.set(path, mutate(text, ...outermost));
  }
  const suite = edits.size > 0 && (await trials.suite("all"));
  return (
    typeof suite === "object" &&
    (await suite.run(edits, "the tests with traps on the lines that were not seen to run")).outcome === "failed"
  );
}
