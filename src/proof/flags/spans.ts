import { isCloser, isName, isOpener, isString, type Source } from "./tokens.ts";

/** Token indexes; the end is exclusive. */
export type Span = readonly [from: number, to: number];

/** `a.b(c).d`: its names, and where each one and the whole end. */
export interface Chain {
  readonly names: readonly string[];
  readonly positions: readonly number[];
  readonly end: number;
  /** The opening brackets of its calls. */
  readonly calls: readonly number[];
}

const BINDS = /^(?:[-+*/%.!~&|^]|\?\.|&&|\|\||and|or|not)$/;
const NOT_CALLED = /^(?:assert|return|in|is|if|await)$/;
const MAX_TYPE_TOKENS = 40;

export const isDot = (token?: string): boolean => token === "." || token === "?." || token === "::";

/** The index after the token at `at`, or after the whole group that it opens. */
export function stepOver({ tokens, partner }: Source, at: number): number {
  return (isOpener(tokens[at]) ? (partner[at] ?? at) : at) + 1;
}

export function inside(source: Source, opener: number): Span {
  return [opener + 1, stepOver(source, opener) - 1];
}

/** The first of `wanted` outside any bracket, looking at most `limit` steps ahead. */
export function seek(source: Source, from: number, wanted: readonly string[], limit = 80): number | undefined {
  for (let at = from, steps = 0; at < source.tokens.length && steps < limit; at = stepOver(source, at), steps++) {
    if (wanted.includes(source.tokens[at] ?? "")) return at;
    if (isCloser(source.tokens[at])) break;
  }
  return undefined;
}

/** The comma-separated items in a bracket. */
export function items(source: Source, opener: number): Span[] {
  const [first, end] = inside(source, opener);
  const found: Span[] = [];
  let from = first;
  for (let at = first; at < end; at = stepOver(source, at)) {
    if (source.tokens[at] !== ",") continue;
    found.push([from, at]);
    from = at + 1;
  }
  return from < end ? [...found, [from, end]] : found;
}

/** Where a statement ends, whether or not it has a semicolon. */
export function statementEnd(source: Source, from: number): number {
  const { tokens, lineStarts, language } = source;
  const byLine = language !== "python" && language !== "rust";
  let at = from;
  for (; at < tokens.length && tokens[at] !== ";" && !isCloser(tokens[at]); at = stepOver(source, at)) {
    const last = tokens[at - 1];
    const complete = isName(last) || isString(last) || isCloser(last) || /^[\d/]/.test(last ?? "");
    if (byLine && lineStarts.has(at) && complete && isName(tokens[at])) break;
  }
  return Math.min(at, tokens.length);
}

export function chainAt(source: Source, from: number): Chain {
  const { tokens } = source;
  const positions = [from];
  const calls: number[] = [];
  let at = from + 1;
  for (;;) {
    const token = tokens[at];
    if (isDot(token) && isName(tokens[at + 1])) {
      positions.push(at + 1);
      at += 2;
    } else if ((token === "(" || token === "[") && !source.lineStarts.has(at)) {
      if (token === "(") calls.push(at);
      at = stepOver(source, at);
    } else if (token === "!" && (isOpener(tokens[at + 1]) || isDot(tokens[at + 1]))) {
      at = tokens[at + 1] === "{" ? stepOver(source, at + 1) : at + 1;
    } else if (source.language === "js" && isString(token) && tokens[at - 1] === "each") at++;
    else {
      const call = token === "<" ? seek(source, at, ["(", ";"], MAX_TYPE_TOKENS) : undefined;
      if (call === undefined || tokens[call] !== "(" || tokens[call - 1] !== ">") break;
      at = call;
    }
  }
  return { names: positions.map((index) => tokens[index] ?? ""), positions, calls, end: Math.min(at, tokens.length) };
}

/** The text of a span, less everything that a formatter may add or take away. */
export function spell(source: Source, [from, to]: Span): string {
  const { tokens, partner, language } = source;
  const dropped = new Set<number>();
  const kept: string[] = [];
  for (let at = from; at < to; at++) {
    const token = tokens[at] ?? "";
    if (token === "(" && isRedundant(source, at)) dropped.add(partner[at] ?? at);
    else if (token === ";" || dropped.has(at) || (token === "," && isCloser(tokens[at + 1]))) continue;
    else if (language === "js" && isString(token) && tokens[at + 1] === ":" && /^[{,]$/.test(tokens[at - 1] ?? "")) {
      kept.push(token.slice(1));
    } else kept.push(isString(token) ? JSON.stringify(token.slice(1)) : token);
  }
  return kept.join(" ");
}

function isRedundant(source: Source, opener: number): boolean {
  const before = source.tokens[opener - 1] ?? "";
  const after = source.tokens[stepOver(source, opener)] ?? "";
  if (source.tokens[opener + 1] === ")") return false;
  if (after === "=>") return true;
  const keyword = NOT_CALLED.test(before) && (before !== "assert" || source.language === "python");
  if ((isName(before) && !keyword) || isCloser(before) || BINDS.test(before) || BINDS.test(after)) return false;
  return seek(source, opener + 1, [","], Number.POSITIVE_INFINITY) === undefined;
}
