import { digest } from "../../system/digest.ts";
import type { Unit } from "./outline.ts";

export interface Placed {
  readonly path: string;
  readonly unit: Unit;
}

const MAX_CANDIDATES = 8;
const ALIKE = 0.7;

/** Finds what became of each old test. The surest evidence goes first, and a new test stands for one old test. */
export function pairTests(before: readonly Placed[], after: readonly Placed[]): Map<Placed, Placed> {
  const pairs = new Map<Placed, Placed>();
  const free = new Set(after);
  const bodies = new Map([...before, ...after].map((test) => [test, bodyOf(test.unit)]));
  const identities: ((test: Placed) => unknown[])[] = [
    (test) => [test.path, test.unit.parent?.title, test.unit.title, bodies.get(test)],
    (test) => [test.unit.title, bodies.get(test)],
    (test) => [test.path, test.unit.parent?.title, test.unit.title],
    (test) => [bodies.get(test)],
    (test) => [test.path, test.unit.title],
  ];
  const pair = (old: Placed, next: Placed | undefined): void => {
    if (next) pairs.set(old, next);
    if (next) free.delete(next);
  };
  for (const identity of identities) {
    const name = (test: Placed): string => digest(identity(test));
    const waiting = Map.groupBy([...free].reverse(), name);
    for (const old of before) if (!pairs.has(old)) pair(old, waiting.get(name(old))?.pop());
  }

  // What is left was moved or retitled, and edited as well.
  const clues = ({ unit }: Placed): string[] => [unit.title, ...unit.assertions.map(({ text }) => text)];
  const byClue = Map.groupBy(
    [...free].reverse().flatMap((test) => clues(test).map((clue) => ({ clue, test }))),
    ({ clue }) => clue,
  );
  const vocabulary = new Map([...free].map((test) => [test, new Set(test.unit.words)]));
  for (const old of before.filter((test) => !pairs.has(test))) {
    const candidates = new Set<Placed>();
    for (const clue of clues(old)) {
      const holders = byClue.get(clue) ?? [];
      while (holders.length > 0 && !free.has(holders.at(-1)?.test as Placed)) holders.pop();
      for (const { test } of holders.slice(-MAX_CANDIDATES)) {
        if (free.has(test) && candidates.size < MAX_CANDIDATES) candidates.add(test);
      }
    }
    const words = [...new Set(old.unit.words)];
    const scored = [...candidates].map((test) => {
      const kept = words.filter((word) => vocabulary.get(test)?.has(word)).length / words.length;
      return { test, score: kept + (test.unit.title === old.unit.title ? 0.25 : 0) };
    });
    const best = scored.sort((a, b) => b.score - a.score)[0];
    if (best && best.score >= ALIKE) pair(old, best.test);
  }
  return pairs;
}

function bodyOf({ words, assertions }: Unit): string {
  return digest([words, assertions.map(({ text }) => text)]);
}
