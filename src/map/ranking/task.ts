/** Reads a task as plain text: its words, and the files and symbols that it names. */
import { type Heading, headingOf } from "./heading.ts";
import { NAMES, partsOf, spell, squeeze, stem } from "./spelling.ts";
import { wordsOf } from "./words.ts";

/** A longer task is read at both ends, where the request and the error usually are. */
const MAX_CHARS = 40_000;
const MAX_WORDS = 40;
const MAX_PHRASES = 40;
const MAX_MENTIONS = 30;

const STOP = new Set(
  wordsOf(`a about again ahead all also am an and any are as at be because been being both but by can could did didn do
    does doesn doing don done for from go good great had has have he hello her here hey hi his how i if in into is isn it
    its just let lgtm ll me more my no nope of oh ok okay on or our out perfect please re s shall she should so some sorry
    still such sure t than thank thanks that the their them then there these they this those thx to too up us ve very via
    was we well were what when where whether which while who why will with without won would yeah yep yes you your`),
);
/** Said of any change, or in any conversation. They may tip a ranking, but do not make one. */
const WEAK = new Set(
  wordsOf(`add after allow already always avoid before better bug carry change chore continue cool correct correctly ensure
    feat fine finish fix get going improve instead issue keep like look make minor need new next nice not now one only
    problem proceed properly refactor remove right same see something sound stop support thing think try update use used
    using want way work wrong`),
);

export interface Word {
  word: string;
  /** From 0 to 1: how much the task stresses it. */
  stress: number;
  weak: boolean;
  /** It is in the heading's label. */
  scope: boolean;
}

export interface Task extends Heading {
  words: Word[];
  /** Names of several parts, whole; and neighbouring words, joined as code would join them. */
  compounds: string[];
  phrases: string[];
  /** What may be a path or a file's name, and what is written as code. */
  paths: string[];
  symbols: string[];
  aboutTests: boolean;
  aboutDocs: boolean;
}

export function readTask(whole: string): Task {
  const text = (
    whole.length > MAX_CHARS ? `${whole.slice(0, MAX_CHARS / 2)}\n${whole.slice(-MAX_CHARS / 2)}` : whole
  ).trim();
  const heading = headingOf(text);
  const opening = text.slice(0, 300).split("\n", 1)[0] ?? "";
  const plain = (some: string): string[] => some.replace(/(?<!\w)(?:#|gh-)\d+/gi, " ").match(NAMES) ?? [];
  const names = plain(text);
  const leading = new Set(plain(opening));
  const scope = new Set(wordsOf(heading.label));

  const stresses = new Map<string, number>();
  const compounds = new Map<string, number>();
  for (const [name, { length }] of Map.groupBy(names, (name) => name)) {
    const stress = leading.has(name) ? 1 : Math.min(0.8, 0.3 + 0.15 * Math.log2(length));
    const parts = new Set(partsOf(name).map(stem));
    for (const word of spell(name).words) {
      if (STOP.has(word) || /^[a-z]$/.test(word)) continue;
      const into = parts.has(word) ? stresses : compounds;
      into.set(word, Math.max(into.get(word) ?? 0, stress));
    }
  }
  const words = strongest(stresses, MAX_WORDS).map((word) => ({
    word,
    stress: stresses.get(word) ?? 0,
    weak: WEAK.has(word),
    scope: scope.has(word),
  }));
  return {
    ...heading,
    words,
    compounds: strongest(compounds, MAX_WORDS),
    phrases: phrasesOf(names.slice(0, MAX_PHRASES).flatMap(partsOf)).filter((phrase) => !compounds.has(phrase)),
    paths: pathsOf(text),
    symbols: symbolsOf(text),
    aboutTests: /\b(?:tests?|testing|specs?|flaky|coverage|e2e)\b/i.test(opening),
    aboutDocs: /\b(?:docs?|document\w*|readme|manual|guide|typos?|comments?)\b/i.test(opening),
  };
}

/** Among words stressed alike, the longer is likely the rarer. */
function strongest(stresses: Map<string, number>, most: number): string[] {
  return [...stresses]
    .sort(([a, first], [b, second]) => second - first || b.length - a.length)
    .slice(0, most)
    .map(([word]) => word);
}

function phrasesOf(parts: readonly string[]): string[] {
  const phrases = parts.slice(0, MAX_PHRASES).flatMap((first, index) => {
    const [second = "", third = ""] = parts.slice(index + 1, index + 3);
    const telling = (part: string): boolean => /^[a-z]/.test(part) && !STOP.has(stem(part));
    if (!/^[a-z]/.test(first) || !second || !(telling(first) || telling(second))) return [];
    const base = stem(first);
    const joined = [first + second, base + second, ...(base === first ? [] : [`${base}e${second}`])];
    if (telling(first) && telling(second)) joined.push(second + first);
    if (telling(first) && telling(third)) joined.push(first + second + third, first + third);
    return joined.map(stem);
  });
  return [...new Set(phrases)].slice(0, 2 * MAX_PHRASES);
}

function pathsOf(text: string): string[] {
  const found = (text.replaceAll("\\", "/").match(/[\p{L}\p{N}\p{M}_@$+./[\]-]+/gu) ?? [])
    .filter((token) => token.length < 500)
    .map((token) => token.replace(/^(?:\[|@|\.{1,2}\/)+|[.\]]+$/g, ""))
    .filter((token) => /\.\p{L}[\p{L}\d+]*$|.\/.|^[A-Z][a-z]+file$|^[A-Z]{6,}$/u.test(token));
  const unique = [...new Set(found)];
  // Calls such as `a.b` look like names of files, and must not use up the room of real paths.
  return unique.sort((a, b) => Number(b.includes("/")) - Number(a.includes("/"))).slice(0, 2 * MAX_MENTIONS);
}

/** An ordinary word counts when it is in backticks, called, capitalised in mid-sentence, or the whole task. */
function symbolsOf(text: string): string[] {
  const symbols = new Set<string>();
  for (const { 0: name, index } of text.matchAll(/[\p{L}_$][\p{L}\p{N}_$]*/gu)) {
    const before = text.slice(Math.max(0, index - 2), index);
    const after = text.slice(index + name.length, index + name.length + 2);
    const isCode =
      /\p{Ll}\p{Lu}|\p{Lu}{2}\p{Ll}{2}|[^_]_+[^_]/u.test(name) ||
      after[0] === "`" ||
      (after[0] === "(" && (index > 0 || after === "()")) ||
      before === "::" ||
      (/^\p{Ll} $/u.test(before) && /^\p{Lu}\p{Ll}/u.test(name)) ||
      (name === text && !STOP.has(stem(squeeze(name))) && !WEAK.has(stem(squeeze(name))));
    if (isCode && symbols.add(name).size === MAX_MENTIONS) break;
  }
  return [...symbols];
}

const ENDINGS = ["er", "or", "ion", "ation", "at", "ment", "al", "ly", "abl"];

/** Words of the same family, such as `validat`, `validator` and `validation`. Most are no words, and are not found. */
export function relativesOf(word: string): string[] {
  if (!/^[a-z]{4,}\d*$/.test(word)) return [];
  const root = word.replace(/\d+$|(?<=.{4})(?:er|or|ion|ment|al|ly|abl)$/, "");
  const roots = root.length > 6 && root.endsWith("at") ? [root, root.slice(0, -2)] : [root];
  return [...roots, ...ENDINGS.slice(0, 4).map((ending) => root + ending)].filter((other) => other !== word);
}
