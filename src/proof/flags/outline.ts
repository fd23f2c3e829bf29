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
  const reader = new OutlineReader(tokenize(text, language), inline);
  if (language === "go") reader.rest.skips.push(...buildConstraints(text));
  return reader.read();
}

class OutlineReader {
  readonly rest = newUnit("", undefined);
  readonly #source: Source;
  readonly #inline: boolean;
  readonly #tables: ReturnType<typeof tableNames>;
  readonly #tests: Unit[] = [];
  readonly #suites: Unit[] = [];
  readonly #exits: number[] = [];
  readonly #scopes: Scope[] = [];
  readonly #frames: Frame[] = [];
  #annotations: Chain[] = [];
  /** Names before this token belong to something that has been read whole. */
  #readUntil = 0;
  #lastAssertion = -1;

  constructor(source: Source, inline: boolean) {
    this.#source = source;
    this.#inline = inline;
    this.#tables = tableNames(source);
  }

  read(): Outline {
    const { tokens, language } = this.#source;
    const file: Scope = { unit: this.rest, base: 0 };
    const top: Frame = { direct: true, guards: 0, returns: [] };
    for (let at = 0; at < tokens.length; at++) {
      while ((this.#scopes.at(-1)?.declaration?.end ?? Number.POSITIVE_INFINITY) <= at) this.#scopes.pop();
      const [scope, frame] = [this.#scopes.at(-1) ?? file, this.#frames.at(-1) ?? top];
      const annotation = annotationAt(this.#source, at);
      if (annotation) {
        this.#annotate(at, annotation.chain, scope);
        at = annotation.end - 1;
        continue;
      }
      this.#noteWord(at, scope);
      this.#followBrackets(at, scope, frame);
      if (isName(tokens[at]) && !isDot(tokens[at - 1])) this.#readName(at, scope, frame);
    }
    const exits = this.#exits.filter((at) => this.#tests.length > 0 || language === "go" || at < this.#lastAssertion);
    return { tests: this.#tests, suites: this.#suites, rest: this.rest, exits: exits.length };
  }

  #annotate(at: number, chain: Chain, { unit }: Scope): void {
    if (this.#source.tokens[at + 1] === "!") unit.skips.push(...annotationSkips(this.#source, chain));
    else if (this.#annotations.length < 1000) this.#annotations.push(chain);
  }

  #noteWord(at: number, { unit, declaration }: Scope): void {
    const { tokens, language, lineStarts } = this.#source;
    const token = tokens[at] ?? "";
    const docstring = language === "python" && isString(token) && lineStarts.has(at) && tokens[at + 1] === ";";
    if (at >= (declaration?.resume ?? 0) && !docstring && !/^[;,()]$/.test(token)) unit.words.push(token);
  }

  #followBrackets(at: number, { declaration }: Scope, frame: Frame): void {
    const token = this.#source.tokens[at];
    if (token === ";" || token === "{" || token === "}") this.#annotations = [];
    if (isOpener(token)) this.#frames.push(enter(this.#source, at, frame, at === declaration?.body));
    else if (isCloser(token)) this.#frames.pop();
    else if (token === ";" && this.#source.language !== "go") frame.keyword = undefined;
  }

  #readName(at: number, scope: Scope, frame: Frame): void {
    const source = this.#source;
    if (CONTROL.test(source.tokens[at] ?? "")) frame.keyword = source.tokens[at];
    if (at < this.#readUntil) return;
    const chain = chainAt(source, at);
    const declared = this.#scopes.length < MAX_NESTING ? declarationAt(source, chain, this.#annotations) : undefined;
    if (declared) this.#declare(declared, scope, frame);
    else if (!this.#inline || scope.declaration) this.#readStatement(at, chain, scope, frame);
  }

  #declare(declared: Declaration, { unit, base }: Scope, frame: Frame): void {
    const child = newUnit(declared.title, unit, declared);
    const owner = declared.kind === "test" ? child : this.rest;
    for (const row of declared.rows) owner.assertions.push({ text: row, guards: 0 });
    // A test that is declared only on some condition is as good as skipped.
    if (frame.guards > base && frame.direct) child.skips.push("conditional");
    if (frame.direct && frame.returns.length > 0 && this.#source.language === "js") child.skips.push("after a return");
    (declared.kind === "test" ? this.#tests : this.#suites).push(child);
    this.#scopes.push({ unit: child, declaration: declared, base: frame.guards });
    this.#readUntil = declared.resume;
    this.#annotations = [];
  }

  #readStatement(at: number, chain: Chain, { unit, declaration, base }: Scope, frame: Frame): void {
    const source = this.#source;
    const token = source.tokens[at];
    if (token === "return" && at >= (frame.returns.at(-1) ?? 0)) frame.returns.push(statementEnd(source, at + 1));
    if (isExit(chain.names) && isCleanExit(source, chain.calls[0])) this.#exits.push(at);
    const skip = skipAt(source, chain);
    if (skip && (declaration || frame.direct)) unit.skips.push(skip);
    if (token === "pytestmark") this.#readUntil = statementEnd(source, at);
    const demand = demandAt(source, chain, this.#tables);
    if (!demand) return;
    const guards = frame.guards - base + returnsBefore(frame, at) + (bracelessBranch(source, at) ? 1 : 0);
    const owner = declaration?.kind === "test" ? unit : this.rest;
    for (const text of demand.texts) owner.assertions.push({ text, guards });
    this.#readUntil = demand.end;
    this.#lastAssertion = at;
  }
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
