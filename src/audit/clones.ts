/** Finds whole functions that differ only in names and literals, and runs of lines that differ only in variables. */
import { listOf } from "../system/text/wording.ts";
import type { Finding, Place } from "./finding.ts";
import { byLine, type Token } from "./tokens.ts";

/** Counted from the end of the parameters, which an interface may dictate. */
const FUNCTION = { lines: 5, tokens: 32 };
/** With fewer tokens, or lines all alike, functions share a shape by chance. Then calls and literals must agree too. */
const TELLING = { withLogic: 42, without: 65 };
const RUN = { lines: 8, tokens: 70, different: 7 };
/** Lines with fewer tokens, such as `} else {`, do not count towards a run. */
const LINE_TOKENS = 4;

const KEYWORDS = new Set(
  `if else elif elsif unless for foreach while until do loop switch match case when default break continue return yield
   try catch except rescue finally throw raise new delete await in of is not and or with as defer go range end
   typeof instanceof this self super null nil None`.split(/\s+/),
);
const LOGIC = /^(?:if|unless|for|foreach|while|switch|match|try|each|map|filter|reduce|&&|\|\|)$/;
const MEMBER = new Set([".", "?.", "->", "::"]);

/** 53 bits, so that a million of them are unlikely to collide. */
class Hash {
  #high = 0x811c9dc5;
  #low = 0x9e3779b9;

  add(value: number): void {
    this.#high = Math.imul(this.#high ^ value, 0x01000193) ^ (this.#high >>> 15);
    this.#low = Math.imul(this.#low + value, 0x85ebca6b) ^ (this.#low >>> 13);
  }

  addText(text: string): void {
    for (let at = 0; at < text.length; at++) this.add(text.charCodeAt(at));
    this.add(-1);
  }

  get value(): number {
    return (this.#high >>> 11) * 2 ** 32 + (this.#low >>> 0);
  }
}

/** Each name stands for the order in which it first appears, so only a consistent renaming gives the same shape. */
function shapeOf(tokens: readonly Token[], strict: boolean): number {
  const hash = new Hash();
  const names = new Map<string, number>();
  tokens.forEach(({ text, kind }, at) => {
    if (text === ";") return;
    const member = kind === "word" && at > 0 && MEMBER.has(tokens[at - 1]?.text ?? "");
    const fixed = strict && (member || tokens[at + 1]?.text === "(");
    if (kind === "literal") hash.addText(strict ? text.replace(/^["']|["']$/g, "") : "0");
    else if (kind === "sign" || fixed || KEYWORDS.has(text)) hash.addText(text);
    else {
      const name = member ? `.${text}` : text;
      if (!names.has(name)) names.set(name, names.size);
      hash.add(-2 - (names.get(name) ?? 0));
    }
  });
  return hash.value;
}

interface Body {
  place: Required<Place>;
  /** Where each line that counts starts, and the hash of the run that starts there, or 0. */
  lines: number[];
  runs: number[];
}

function runsOf(lines: readonly Token[][]): number[] {
  if (lines.length < RUN.lines) return [];
  const shapes = lines.map((line) => shapeOf(line, true));
  return shapes.slice(RUN.lines - 1).map((_, start) => {
    const some = shapes.slice(start, start + RUN.lines);
    const size = lines.slice(start, start + RUN.lines).reduce((sum, line) => sum + line.length, 0);
    if (size < RUN.tokens || new Set(some).size < RUN.different) return 0;
    const hash = new Hash();
    for (const shape of some) hash.add(shape % 2 ** 32);
    return hash.value;
  });
}

function afterParameters(tokens: readonly Token[]): readonly Token[] {
  const open = tokens.findIndex(({ text }) => text === "(");
  if (tokens[open]?.line !== tokens[0]?.line) return tokens;
  let depth = 0;
  const close = tokens.findIndex(({ text }) => {
    if (text === "(") depth++;
    return text === ")" && --depth === 0;
  });
  return tokens.slice(Math.max(close, 0));
}

export class Clones {
  readonly #functions = new Map<number, Required<Place>[]>();
  readonly #bodies: Body[] = [];

  /** `tokens` start after the function's name, so that modifiers make no difference. */
  add(place: Required<Place>, tokens: readonly Token[]): void {
    const work = afterParameters(tokens);
    const lines = byLine(work);
    if (lines.length < FUNCTION.lines || work.length < FUNCTION.tokens) return;
    const statements = lines.slice(1).filter((line) => line.length >= LINE_TOKENS);
    const shapes = new Set<number>();
    const varied = statements.some((line) => shapes.add(shapeOf(line, false)).size >= 3);
    const least = work.some(({ text }) => LOGIC.test(text)) ? TELLING.withLogic : TELLING.without;
    const shape = shapeOf(tokens, !varied || work.length < least);
    const copies = this.#functions.get(shape);
    if (copies) copies.push(place);
    else {
      this.#functions.set(shape, [place]);
      this.#bodies.push({ place, lines: statements.map((line) => line[0]?.line ?? 0), runs: runsOf(statements) });
    }
  }

  findings(): Finding[] {
    return [...this.#functions, ...this.#repeatedRuns()].flatMap(([shape, [first, ...related]]) =>
      first && related.length > 0 ? cloneAt(first, related, shape.toString(36)) : [],
    );
  }

  /** Each run is matched with its first occurrence, and followed for as long as the two agree. */
  #repeatedRuns(): Map<number, Required<Place>[]> {
    const firsts = new Map<number, { body: Body; at: number }>();
    const groups = new Map<number, Required<Place>[]>();
    const span = ({ place, lines }: Body, at: number, runs: number): Required<Place> => ({
      ...place,
      line: lines[at] ?? 0,
      endLine: lines[at + runs + RUN.lines - 2] ?? 0,
    });
    for (const body of this.#bodies) {
      for (let at = 0; at < body.runs.length; at++) {
        const run = body.runs[at];
        if (!run) continue;
        const first = firsts.get(run);
        if (!first) firsts.set(run, { body, at });
        const room = first?.body === body ? at - first.at - RUN.lines + 1 : body.runs.length;
        if (!first || room < 1) continue;
        let length = 1;
        while (length < room && body.runs[at + length] && body.runs[at + length] === first.body.runs[first.at + length])
          length++;
        const group = groups.get(run) ?? [span(first.body, first.at, length)];
        group.push(span(body, at, length));
        groups.set(run, group);
        at += length + RUN.lines - 2;
      }
    }
    return groups;
  }
}

export function cloneAt(place: Place, related: Place[], fingerprint: string | undefined): Finding {
  const lengths = [place, ...related].map(({ line, endLine = line }) => endLine - line + 1);
  const lines = lengths.reduce((a, b) => Math.min(a, b));
  const others = related.map(({ path, line, symbol }) => `${symbol} (${path}:${line})`);
  const message = `${lines} lines of ${place.symbol} are repeated in ${listOf(others, 3)}`;
  return { kind: "clone", ...place, message, size: lines * related.length, related, fingerprint };
}
