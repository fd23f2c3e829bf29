import { demandAt, isCleanExit, isExit, skipAt, tableNames } from "./assertions.ts";
import { annotationSkips, type Declaration, declarationAt } from "./declarations.ts";
import { type Chain, chainAt, isDot, seek, statementEnd, stepOver } from "./spans.ts";
import { isCloser, isName, isOpener, isString, type Language, type Source, tokenize } from "./tokens.ts";

export interface Assertion {
  readonly text: string;
  /** How many things may keep it from deciding: returns before it, and branches and catches around it. */
  readonly guards: number;
}

/** A test, a suite, or the rest of a file. Each token belongs to the innermost one. */
export interface Unit {
  readonly title: string;
  readonly parent: Unit | undefined;
  readonly only: boolean;
  readonly skips: string[];
  readonly assertions: Assertion[];
  readonly words: string[];
}

export interface Outline {
  readonly tests: readonly Unit[];
  readonly suites: readonly Unit[];
  /** Holds the assertions outside any test: in shared functions, in tables, or in a plain script. */
  readonly rest: Unit;
  /** Successful exits that cut tests or assertions short. */
  readonly exits: number;
}

/** An open bracket. */
interface Frame {
  /** Code here runs as part of its unit, rather than in a function of its own. */
  readonly direct: boolean;
  readonly guards: number;
  /** Shared by the blocks of one function: where each of its `return` statements ends. */
  readonly returns: number[];
  /** The keyword whose block comes next. */
  keyword?: string | undefined;
}

interface Scope {
  readonly unit: Unit;
  readonly declaration?: Declaration;
  readonly base: number;
}

const CONTROL = /^(?:if|elif|else|for|while|try|catch|except|finally|with|switch|match|loop|do)$/;
const MAX_NESTING = 32;

/** With `inline`, the file is mostly product code, and only what lies inside test modules counts. */
export function outline(text: string, language: Language, inline = false): Outline {
  const source = tokenize(text, language);
  const { tokens } = source;
  const tables = tableNames(source);
  const rest = newUnit("", undefined);
  const [tests, suites]: [Unit[], Unit[]] = [[], []];
  const scopes: Scope[] = [];
  const frames: Frame[] = [];
  const top: Frame = { direct: true, guards: 0, returns: [] };
  const exits: number[] = [];
  let annotations: Chain[] = [];
  let [readUntil, lastAssertion] = [0, -1];
  if (language === "go") rest.skips.push(...buildConstraints(text));

  for (let at = 0; at < tokens.length; at++) {
    while ((scopes.at(-1)?.declaration?.end ?? Number.POSITIVE_INFINITY) <= at) scopes.pop();
    const { unit, declaration, base } = scopes.at(-1) ?? { unit: rest, declaration: undefined, base: 0 };
    const frame = frames.at(-1) ?? top;
    const token = tokens[at] ?? "";
    const annotation = annotationAt(source, at);
    if (annotation) {
      if (tokens[at + 1] === "!") unit.skips.push(...annotationSkips(source, annotation.chain));
      else if (annotations.length < 1000) annotations.push(annotation.chain);
      at = annotation.end - 1;
      continue;
    }
    const docstring = language === "python" && isString(token) && source.lineStarts.has(at) && tokens[at + 1] === ";";
    if (at >= (declaration?.resume ?? 0) && !docstring && !/^[;,()]$/.test(token)) unit.words.push(token);
    if (token === ";" || token === "{" || token === "}") annotations = [];
    if (isOpener(token)) frames.push(enter(source, at, frame, at === declaration?.body));
    else if (isCloser(token)) frames.pop();
    else if (token === ";" && language !== "go") frame.keyword = undefined;
    if (!isName(token) || isDot(tokens[at - 1])) continue;
    if (CONTROL.test(token)) frame.keyword = token;
    if (at < readUntil) continue;

    const chain = chainAt(source, at);
    const declared = scopes.length < MAX_NESTING ? declarationAt(source, chain, annotations) : undefined;
    if (declared) {
      const child = newUnit(declared.title, unit, declared);
      const owner = declared.kind === "test" ? child : rest;
      for (const row of declared.rows) owner.assertions.push({ text: row, guards: 0 });
      // A test that is declared only on some condition is as good as skipped.
      if (frame.guards > base && frame.direct) child.skips.push("conditional");
      if (frame.direct && frame.returns.length > 0 && language === "js") child.skips.push("after a return");
      (declared.kind === "test" ? tests : suites).push(child);
      scopes.push({ unit: child, declaration: declared, base: frame.guards });
      readUntil = declared.resume;
      annotations = [];
      continue;
    }
    if (inline && !declaration) continue;
    if (token === "return" && at >= (frame.returns.at(-1) ?? 0)) frame.returns.push(statementEnd(source, at + 1));
    if (isExit(chain.names) && isCleanExit(source, chain.calls[0])) exits.push(at);
    const skip = skipAt(source, chain);
    if (skip && (declaration || frame.direct)) unit.skips.push(skip);
    if (token === "pytestmark") readUntil = statementEnd(source, at);
    const demand = demandAt(source, chain, tables);
    if (!demand) continue;
    const guards = frame.guards - base + returnsBefore(frame, at) + (bracelessBranch(source, at) ? 1 : 0);
    const owner = declaration?.kind === "test" ? unit : rest;
    for (const demanded of demand.texts) owner.assertions.push({ text: demanded, guards });
    [readUntil, lastAssertion] = [demand.end, at];
  }
  return {
    tests,
    suites,
    rest,
    exits: exits.filter((at) => tests.length > 0 || language === "go" || at < lastAssertion).length,
  };
}

function newUnit(title: string, parent: Unit | undefined, declared?: Declaration): Unit {
  return {
    title,
    parent,
    only: declared?.only ?? false,
    skips: [...(declared?.skips ?? [])],
    assertions: [],
    words: [],
  };
}

function returnsBefore({ returns }: Frame, at: number): number {
  return returns.length - ((returns.at(-1) ?? 0) > at ? 1 : 0);
}

function bracelessBranch({ tokens, partner, language }: Source, at: number): boolean {
  const condition = tokens[at - 1] === ")" && tokens[(partner[at - 1] ?? 0) - 1] === "if";
  return language !== "python" && (condition || (tokens[at - 1] === "else" && tokens[at] !== "if"));
}

function enter(source: Source, at: number, outer: Frame, isBody: boolean): Frame {
  const keyword = source.tokens[at] === "{" ? outer.keyword : undefined;
  if (source.tokens[at] === "{") outer.keyword = undefined;
  if (isBody) return { direct: true, guards: outer.guards, returns: [] };
  if (!keyword) {
    // A return in one function says nothing about the functions declared after it, only about calls.
    const skipped = source.tokens[at] === "(" ? returnsBefore(outer, at) : 0;
    return { direct: false, guards: outer.guards + skipped, returns: [] };
  }
  const swallows = keyword === "try" && /^(?:catch|except)$/.test(source.tokens[stepOver(source, at)] ?? "");
  const branches = keyword === "if" || keyword === "elif" || keyword === "else";
  return { direct: outer.direct, guards: outer.guards + (swallows || branches ? 1 : 0), returns: outer.returns };
}

/** `@name(…)` or `#[name(…)]`. */
function annotationAt(source: Source, at: number): { chain: Chain; end: number } | undefined {
  const { tokens, language } = source;
  if (language === "rust" && tokens[at] === "#") {
    const opener = seek(source, at, ["["], 3);
    return opener === undefined ? undefined : { chain: chainAt(source, opener + 1), end: stepOver(source, opener) };
  }
  if (tokens[at] !== "@" || !isName(tokens[at + 1])) return undefined;
  if (language !== "java" && !(language === "python" && source.lineStarts.has(at))) return undefined;
  const chain = chainAt(source, at + 1);
  return { chain, end: chain.end + (tokens[chain.end] === ";" ? 1 : 0) };
}

/** Terms alone, so that `// +build` and `//go:build` read alike. */
function buildConstraints(text: string): string[] {
  const lines = text.split("\n").filter((line) => /^\/\/(?:go:build| \+build) /.test(line));
  return [...new Set(lines.flatMap((line) => line.slice(10).match(/!?[\w.]+/g) ?? []))].map((term) => `build ${term}`);
}
