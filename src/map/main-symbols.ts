import type { Definition } from "./outline.ts";
import type { Task } from "./ranking/task.ts";
import { wordsOf } from "./ranking/words.ts";

const STANDING = { class: 0.3, function: 0.3, method: 0.1, type: 0.1, constant: 0, module: 0 };

/** Orders a file's definitions: those that the task names, then those that share its words, then the prominent. */
export function mainSymbols(definitions: readonly Definition[], task: Task): Definition[] {
  const wanted = new Set([...task.words.map(({ word }) => word), ...task.compounds, ...task.phrases]);
  const names = definitions.map(({ name }) => [...new Set(wordsOf(name))]);
  // A word that most of the file's names share does not tell them apart.
  const spread = new Map<string, number>();
  for (const word of names.flat()) if (wanted.has(word)) spread.set(word, (spread.get(word) ?? 0) + 1);

  const weighed = definitions.map((definition, index) => {
    const { name, kind, exported, owner, line, endLine } = definition;
    const words = names[index] ?? [];
    const hits = words.filter((word) => wanted.has(word));
    const match = hits.reduce((sum, word) => sum + 1 + 1 / (spread.get(word) ?? 1), hits.length / (words.length || 1));
    const size = Math.min(0.3, Math.log2(endLine - line + 1) / 25);
    return {
      definition,
      weight:
        (task.symbols.includes(name) ? 100 : match) + STANDING[kind] + size + (exported ? (owner ? 0.2 : 0.5) : 0),
    };
  });
  return weighed.sort((a, b) => b.weight - a.weight).map(({ definition }) => definition);
}

export function fullName({ owner, name }: Pick<Definition, "name" | "owner">): string {
  return owner ? `${owner}.${name}` : name;
}
