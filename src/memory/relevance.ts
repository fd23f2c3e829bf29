/** Which decisions bear on a task. A word counts for more the fewer decisions hold it. */
import type { Entry } from "./entries.ts";

const COMMON = new Set(
  `about add again all also and any are can change could does fix for from has have how into its just let make more need
  new not now our out please should some that the their them then there these this use want was were what when where
  which why will with would you your`.split(/\s+/),
);
const MAX_WORDS = 12;
const SEARCHED_CHARS = 400;

function stemsOf(task: string): string[] {
  const words = task
    .slice(0, 2_000)
    .replace(/(?<=\p{Ll})(?=\p{Lu})/gu, " ")
    .toLowerCase();
  const segments = /[\u3040-\u9fff]/.test(words)
    ? [...new Intl.Segmenter(undefined, { granularity: "word" }).segment(words)].map(({ segment }) => segment)
    : [words];
  const found = segments.flatMap((part) => part.match(/[\u3040-\u9fff]{2,}|[\p{L}\p{N}]{3,}/gu) ?? []);
  const stems = found
    .filter((word) => !COMMON.has(word))
    .map((word) => word.replace(/(?<=.{4})(?:ing|ed|es|s|e)$/, ""));
  return [...new Set(stems)].sort((a, b) => b.length - a.length).slice(0, MAX_WORDS);
}

/** The best first; among equals, the earlier in `entries`. */
export function bearingOn<E>(task: string, items: readonly E[], entryOf: (item: E) => Entry): E[] {
  const stems = stemsOf(task);
  if (stems.length === 0) return [];
  // A short stem must begin a word, or "log" would find "catalogue".
  const pattern = new RegExp(stems.map((stem) => (/^[a-z]{3,5}$/.test(stem) ? `\\b${stem}` : stem)).join("|"), "g");
  const spread = new Map<string, number>();
  const held = items.flatMap((item) => {
    const { title, source, bodyStart, end } = entryOf(item);
    const text = `${title} ${source.text.slice(bodyStart, Math.min(end, bodyStart + SEARCHED_CHARS))}`.toLowerCase();
    const found = text.match(pattern);
    const words = found ? [...new Set(found)] : [];
    for (const word of words) spread.set(word, (spread.get(word) ?? 0) + 1);
    return found ? { item, words } : [];
  });
  const most = Math.max(3, items.length / 3);
  const weight = (word: string): number => {
    const count = spread.get(word) ?? 1;
    return count > most ? 0 : Math.log(1 + items.length / count);
  };
  return held
    .map(({ item, words }) => ({ item, score: words.reduce((sum, word) => sum + weight(word), 0) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ item }) => item);
}
