/** What is indexed. A term is `<field><word>!<level>`; the word holds only lower-case letters and digits. */

import QuickLRU from "quick-lru";
import type { Definition } from "../outline.ts";
import { pairKey, titleOf } from "./file-names.ts";
import { headingOf } from "./heading.ts";
import { NAMES, type Spelling, spell, squeeze, stem } from "./spelling.ts";

export function wordsOf(text: string): string[] {
  return (text.match(NAMES) ?? []).flatMap((name) => spell(name).words);
}

/** The word in field `b` of every file that holds this identifier, and in field `d` of every file that defines it. */
export function wholeWord(identifier: string): string {
  return stem(squeeze(identifier));
}

/** In fields that count, a level stands for about this many occurrences. */
export const COUNTS = [1, 2, 3.5, 6.5, 12, 24, 48, 100];

const levelOf = (count: number): number => Math.min(COUNTS.length - 1, 32 - Math.clz32(count - 1));

/** Most names recur from file to file, and spelling them is most of the work. */
const spellings = new QuickLRU<string, Spelling & { count: number }>({ maxSize: 15_000 });

function countWords(text: string): Record<keyof Spelling, Map<string, number>> {
  const seen = [];
  for (const name of text.match(NAMES) ?? []) {
    let spelling = spellings.get(name);
    if (!spelling) {
      const { words, pairs } = spell(name);
      spelling = { words, pairs, count: 0 };
      spellings.set(name, spelling);
    }
    if (spelling.count++ === 0) seen.push(spelling);
  }
  const words = new Map<string, number>();
  const pairs = new Map<string, number>();
  for (const spelling of seen) {
    for (const word of spelling.words) words.set(word, (words.get(word) ?? 0) + spelling.count);
    for (const pair of spelling.pairs) pairs.set(pair, (pairs.get(pair) ?? 0) + spelling.count);
    spelling.count = 0;
  }
  return { words, pairs };
}

function counted(field: string, counts: Map<string, number>): string {
  let terms = "";
  for (const [word, count] of counts) terms += `${field}${word}!${levelOf(count)} `;
  return terms;
}

function listed(field: string, words: Iterable<string>, level: number): string {
  return [...new Set(words)].map((word) => `${field}${word}!${level} `).join("");
}

export function contentTerms(text: string, symbols: readonly Definition[]): string {
  const body = countWords(text);
  const defined = countWords(symbols.map(({ name }) => name).join(" ")).words;
  const exact = new Map<string, number>();
  for (const { name } of symbols) {
    const word = squeeze(name);
    if (!word) continue;
    if (!defined.has(stem(word))) defined.set(stem(word), 1);
    exact.set(word, (exact.get(word) ?? 0) | (/^\p{Lu}/u.test(name) ? 2 : 1));
  }
  const names = [...exact].map(([word, level]) => `n${word}!${level} `).join("");
  return counted("b", body.words) + counted("j", body.pairs) + counted("d", defined) + names;
}

export function pathTerms(path: string): string {
  const { words, pairs } = countWords(path);
  const title = wordsOf(titleOf(path));
  return (
    listed("p", [...words.keys(), ...pairs.keys()], 0) +
    listed("t", title, Math.min(9, title.length)) +
    listed("f", [pairKey(path)], 0)
  );
}

export function subjectTerms(subject: string): string {
  const words = wordsOf(subject);
  const { type, scopes } = headingOf(subject);
  return listed("w", words, levelOf(words.length || 1)) + listed("s", scopes, 0) + listed("k", type ? [type] : [], 0);
}
