/** The baseline: BM25 over each source file's path and split identifiers. It shares nothing with Belay's ranking. */
import { readFileSync } from "node:fs";
import { join } from "node:path";

const K1 = 1.2;
const B = 0.75;

interface Counted {
  counts: Map<string, number>;
  length: number;
}

function count(text: string): Counted {
  const words = text.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g) ?? [];
  const counts = new Map<string, number>();
  for (const word of words) counts.set(word.toLowerCase(), (counts.get(word.toLowerCase()) ?? 0) + 1);
  return { counts, length: words.length };
}

export type Bm25 = (top: string, files: readonly { path: string; version: string }[], task: string) => string[];

/** It reads each version of a file once. */
export function createBm25(): Bm25 {
  const known = new Map<string, Counted & { version: string }>();
  return (top, files, task) => {
    const documents = files.map(({ path, version }) => {
      let document = known.get(path);
      if (!version || document?.version !== version) {
        document = { ...count(`${path} ${readFileSync(join(top, path), "utf8")}`), version };
        known.set(path, document);
      }
      return { path, counts: document.counts, length: document.length, score: 0 };
    });
    const usual = documents.reduce((sum, { length }) => sum + length, 0) / documents.length;
    for (const word of count(task).counts.keys()) {
      const holders = documents.filter(({ counts }) => counts.has(word));
      const rarity = Math.log(1 + (documents.length - holders.length + 0.5) / (holders.length + 0.5));
      for (const holder of holders) {
        const times = holder.counts.get(word) ?? 0;
        holder.score += (rarity * times * (K1 + 1)) / (times + K1 * (1 - B + (B * holder.length) / usual));
      }
    }
    return documents
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score)
      .map(({ path }) => path);
  };
}
