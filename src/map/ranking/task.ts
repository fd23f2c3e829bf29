/** Reads a task as plain text: its words, and the files and symbols that it names. */
import { STOP, WEAK } from "./common-words.ts";
import { type Heading, headingOf } from "./heading.ts";
import { NAMES, partsOf, spell, squeeze, stem } from "./spelling.ts";
import { wordsOf } from "./words.ts";

/** A longer task is read at both ends, where the request and the error usually are. */
const MAX_CHARS = 40_000;
/** Symbols further in than this are taken as words, since pasted code and logs are full of them. */
const MAX_SYMBOL_CHARS = 1_000;
const MAX_WORDS = 32;
const MAX_PHRASES = 40;
const MAX_MENTIONS = 30;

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
  /** How much the task stresses each compound. */
  stresses: ReadonlyMap<string, number>;
  /** What may be a path or a file's name, and what is written as code. */
  paths: string[];
  symbols: string[];
  aboutTests: boolean;
  /** About prose, which may be in comments; and about documents in particular. */
  aboutDocs: boolean;
  asksForDocuments: boolean;
}

export function readTask(whole: string): Task {
  const text = (
    whole.length > MAX_CHARS ? `${whole.slice(0, MAX_CHARS / 2)}\n${whole.slice(-MAX_CHARS / 2)}` : whole
  ).trim();
  const { opening, rest } = splitOpening(text);
  const heading = headingOf(opening);
  const leading = namesIn(opening);
  const names = [...leading, ...namesIn(rest)];
  const closing = new Set(namesIn(rest.slice(rest.lastIndexOf("\n") + 1).slice(-200)));
  const scope = new Set(wordsOf(heading.label));

  const stresses = new Map<string, number>();
  const compounds = new Map<string, number>();
  for (const [name, places] of Map.groupBy(names.keys(), (place) => names[place] ?? "")) {
    const stress = Math.max(closing.has(name) ? 0.4 : 0, stressOf((places[0] ?? 0) - leading.length, places.length));
    const parts = new Set(partsOf(name).map(stem));
    for (const word of spell(name).words) {
      if (STOP.has(word) || /^[a-z]$/.test(word) || (stress < 1 && WEAK.has(word))) continue;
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
    compounds: strongest(compounds, MAX_WORDS / 2),
    stresses: compounds,
    phrases: phrasesOf(names.slice(0, MAX_PHRASES).flatMap(partsOf)).filter((phrase) => !compounds.has(phrase)),
    paths: pathsOf(text),
    symbols: symbolsOf(text.slice(0, MAX_SYMBOL_CHARS)),
    aboutTests: /\b(?:tests?|testing|specs?|flaky|coverage|e2e)\b/i.test(opening),
    aboutDocs: /\b(?:docs?|document\w*|readme|manual|guide|typos?|comments?)\b/i.test(opening),
    asksForDocuments: /^document\b|\b(?:docs?|documentation)\b/i.test(opening),
  };
}

/** Numbers of issues are left out. */
function namesIn(text: string): string[] {
  return text.replace(/(?<!\w)(?:#|gh-)\d+/gi, " ").match(NAMES) ?? [];
}

/** The opening is the first line that says something, so "Please look at this:" is passed over. */
function splitOpening(text: string): { opening: string; rest: string } {
  const lines = text.split("\n", 10);
  const telling = (line: string): boolean =>
    wordsOf(line.slice(0, 300)).some((word) => word.length > 1 && !STOP.has(word) && !WEAK.has(word));
  const line = lines.find(telling) ?? lines[0] ?? "";
  // A long first line is cut between two words.
  const opening = line.length > 300 ? (/^.{1,300}(?=\s)/.exec(line)?.[0] ?? line.slice(0, 300)) : line;
  return { opening, rest: text.slice(text.indexOf(line) + opening.length) };
}

/** By how many names lie between the opening and its first use, and how often it is used. */
function stressOf(distance: number, uses: number): number {
  return distance < 0 ? 1 : Math.min(0.8, 0.1 + 20 / (40 + distance) + 0.04 * Math.log2(uses));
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
