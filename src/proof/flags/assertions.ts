import { tableRows } from "./declarations.ts";
import { type Chain, inside, isDot, seek, spell, statementEnd, stepOver } from "./spans.ts";
import { isCloser, isOpener, type Language, type Source } from "./tokens.ts";

/** What a stretch of a test demands, spelled so that formatting does not matter. */
export interface Demand {
  readonly texts: readonly string[];
  readonly end: number;
}

const ASSERTING: Record<Language, RegExp> = {
  js: /^(?:assert(?!ions$)|expect(?![a-z])|should$)/,
  python: /^_?assert|^(?:raises|warns|deprecated_call|fail)$/,
  go: /^(?:assert|require|Expect|Assert|Require|check(?=[A-Z])|expect(?=[A-Z]))/,
  rust: /^(?:debug_|prop_)?assert/,
  java: /^(?:assert(?!All$)|verify|fail$|andExpect$|expect(?![a-z])|should[A-Z])/,
};
const MATCHER =
  /^(?:(?:not)?(?:deep)?(?:strict)?equals?(?:values|error)?|is|not|ok|notok|true|false|truthy|falsy|same|like|(?:not)?throws(?:async)?|rejects|match|regex|snapshot|(?:not)?nil|noerror|len|contains|empty)$/i;
const IMPORTED_MATCHER =
  /^(?:ok|equal|(?:strict|deep|deepStrict|not|notStrict|notDeepStrict)Equal|throws|rejects|match)$/;
const FAILS = /^(?:throw|raise|panic|fail|Fail(?:Now)?|Errorf?|Fatalf?)$/;
const EXPECTED = /^(?:expect|want|golden|EXPECT|WANT)/;
const TABLE_NAME = /(?:cases|^tests|table|^rows|examples|scenarios|vectors)$/i;
const BOOKKEEPING = /^(?:assertions|hasAssertions|extend|addSnapshotSerializer|New)$/;
const DEFINES = /^(?:function|def|func|fn|fun|void)$/;

/** The names that a file loops over or hands to a runner as its cases. */
export function tableNames(source: Source): Set<string> {
  const { tokens } = source;
  const names = new Set<string>();
  tokens.forEach((token, at) => {
    if (token === "of" || token === "range" || (token === "in" && isLoop(source, at))) {
      names.add(tokens[tokens[at + 1] === "&" ? at + 2 : at + 1] ?? "");
    } else if (token === "each" || token === "entries") names.add(tokens[at + 2] ?? "");
    else if (token === "forEach") names.add(tokens[at - 2] ?? "");
    else if (token === "parametrize") names.add(tokens[stepOver(source, at + 2) + 1] ?? "");
  });
  return names;
}

function isLoop({ tokens }: Source, at: number): boolean {
  const start = tokens.slice(Math.max(0, at - 16), at).findLast((token) => /^(?:for|;|\{|if|assert)$/.test(token));
  return start === "for";
}

export function demandAt(source: Source, chain: Chain, tables: ReadonlySet<string>): Demand | undefined {
  const at = chain.positions[0] ?? 0;
  const word = source.tokens[at] ?? "";
  if (DEFINES.test(source.tokens[at - 1] ?? "")) return undefined;
  if (word === "if" || word === "elif") return failingCondition(source, at);
  if (word === "assert" && (source.language === "python" || source.language === "java")) {
    const end = statementEnd(source, at + 1);
    const message = seek(source, at, [",", ";"], end - at) ?? end;
    return { texts: [spell(source, [at, Math.min(message, end)])], end };
  }
  if (word === "of" || word === "range" || (word === "in" && isLoop(source, at))) return table(source, at + 1);
  return assignment(source, chain, tables) ?? call(source, chain);
}

function call(source: Source, { names, positions, calls, end }: Chain): Demand | undefined {
  const { language } = source;
  const [head = "", second = ""] = names;
  const from = positions[0] ?? 0;
  const whole = (start: number): Demand => ({ texts: [spell(source, [start, end])], end });
  if (BOOKKEEPING.test(second)) return undefined;
  if (calls.length === 0 && source.tokens[from + 1] !== "!" && !names.includes("should")) return undefined;
  if (language === "java" && (head === "arguments" || (head === "Arguments" && second === "of"))) return whole(from);
  if (isExit(names) && !isCleanExit(source, calls[0]) && language !== "go") return whole(from);
  if (language === "js" && names.length === 1 && IMPORTED_MATCHER.test(head)) return whole(from);
  if (/^(?:t|tap|s|suite|is|c)$/.test(head) && MATCHER.test(second) && (head === "t" || language === "go")) {
    return whole(from);
  }
  const index = names.findIndex((name) => ASSERTING[language].test(name));
  if (index < 0) return undefined;
  // Each link of `request.expect(a).expect(b)` stands alone, so that one more is an addition.
  if (index > 0 && /^(?:expect|andExpect)$/.test(names[index] ?? "") && (calls[0] ?? end) < (positions[index] ?? 0)) {
    const links = positions.filter((at) => source.tokens[at] === names[index]);
    return { texts: links.map((at) => spell(source, [at, stepOver(source, at + 1)])), end };
  }
  // Whether `assertEquals` is qualified is a matter of imports.
  return whole(index === 1 && /^(?:Assert|Assertions|Mockito|chai)$/.test(head) ? (positions[1] ?? from) : from);
}

export function isExit(names: readonly string[]): boolean {
  return (
    names.length <= 3 &&
    /^(?:(?:process|sys|os|System|std\.process)\._?[eE]xit|exit|quit|SystemExit)$/.test(names.join("."))
  );
}

export function isCleanExit({ tokens }: Source, opener: number | undefined): boolean {
  return opener !== undefined && tokens[opener + (tokens[opener + 1] === "0" ? 2 : 1)] === ")";
}

/** `if got != want { t.Errorf(…) }` asserts its condition; the message may change freely. */
function failingCondition(source: Source, at: number): Demand | undefined {
  const { tokens, language } = source;
  const bracketed = language === "js" || language === "java";
  const start = bracketed ? stepOver(source, at + 1) : seek(source, at, language === "go" ? ["{"] : ["{", ";"]);
  if (start === undefined) return undefined;
  const [from, to] = tokens[start] === "{" ? inside(source, start) : [start, Math.min(start + 4, tokens.length)];
  for (let index = from; index < to; index = stepOver(source, index)) {
    const token = tokens[index] ?? "";
    // A nested branch answers for its own failure.
    if (token === "if" && tokens[start] !== "{") break;
    const called = language !== "go" || (isDot(tokens[index - 1]) && !/^(?:fmt|err)$/.test(tokens[index - 2] ?? ""));
    const exits = token === "exitCode" || (token === "exit" && !isCleanExit(source, index + 1));
    if (exits || (FAILS.test(token) && called && tokens[index - 1] !== "new")) {
      return { texts: [spell(source, [at + 1, start])], end: start };
    }
  }
  return undefined;
}

function assignment(source: Source, chain: Chain, tables: ReadonlySet<string>): Demand | undefined {
  const { tokens } = source;
  const name = chain.names.length === 1 && chain.calls.length === 0 ? (chain.names[0] ?? "") : "";
  const expected = EXPECTED.test(name);
  if (!expected && !tables.has(name) && !TABLE_NAME.test(name)) return undefined;
  const from = chain.positions[0] ?? 0;
  if (/^[(,]$/.test(tokens[from - 1] ?? "")) return undefined;
  const typed =
    tokens[chain.end] === ":" &&
    (source.language === "python" || /^(?:const|let|var|val|static|mut)$/.test(tokens[from - 1] ?? ""));
  const equals = typed ? seek(source, chain.end, ["=", ";"], 40) : chain.end;
  if (equals === undefined || (tokens[equals] !== "=" && tokens[equals] !== ":=")) return undefined;
  if (!expected) return table(source, equals + 1);
  const end = statementEnd(source, equals + 1);
  return { texts: [`expected = ${spell(source, [equals + 1, end])}`], end };
}

function table(source: Source, from: number): Demand | undefined {
  const { tokens } = source;
  let at: number | undefined = from;
  if (source.language === "go") {
    if (tokens[at] !== "[" && tokens[at] !== "map") return undefined;
    at = seek(source, at, ["{"], 10);
    if (at !== undefined && /^(?:struct|interface)$/.test(tokens[at - 1] ?? "")) at = stepOver(source, at);
  } else if (tokens[at] === "&") at++;
  else if (tokens[at] === "vec") at += 2;
  if (at === undefined || !isOpener(tokens[at]) || isCloser(tokens[at + 1])) return undefined;
  const end = stepOver(source, at);
  // `(name) => {…}` is a function, whatever it is called.
  if (tokens[end] === "=>") return undefined;
  return { texts: tableRows(source, [at, end]), end };
}

/** The skip that a statement makes at run time. */
export function skipAt(source: Source, { names, positions, calls, end }: Chain): string | undefined {
  const { tokens, language } = source;
  const [head = "", last = ""] = [names[0], names.at(-1)];
  if (head === "__test__" && tokens[end + 1] === "False") return "skip";
  if (head === "pytestmark") {
    const marks = tokens.slice(end, statementEnd(source, end));
    return marks.find((token) => /^(?:skip|skipif|xfail)$/.test(token));
  }
  if (calls.length === 0 && last !== "SkipTest") return undefined;
  if (DEFINES.test(tokens[(positions[0] ?? 0) - 1] ?? "") || names.length > 3) return undefined;
  const skips: Record<Language, boolean> = {
    js: /^(?:t|this|ctx|context|test|skip|pending)$/.test(head) && /^(?:skip|todo|fixme|pending)$/.test(last),
    python: /^(?:skipTest|SkipTest)$/.test(last) || (head === "pytest" && /^(?:skip|xfail|importorskip)$/.test(last)),
    go: names.length > 1 && /^Skip(?:f|Now)?$/.test(last),
    java: /^assum(?:e[A-Z]|ingThat)/.test(last),
    rust: false,
  };
  return skips[language] ? "skip at run time" : undefined;
}
