import { type Chain, inside, items, type Span, seek, spell, stepOver } from "./spans.ts";
import { isName, isString, type Source } from "./tokens.ts";

/** A test, or a group of tests, as its language declares it. */
export interface Declaration {
  readonly kind: "test" | "suite";
  readonly title: string;
  /** Where reading goes on: after the title, so that the title is no part of the body. */
  readonly resume: number;
  /** The brace that opens its code. */
  readonly body: number | undefined;
  readonly end: number;
  /** Each thing that may keep it from running. */
  readonly skips: readonly string[];
  readonly only: boolean;
  /** Cases and expectations stated outside its body. */
  readonly rows: readonly string[];
}

const JS_TEST = /^[xf]?it$|^x?(?:test|specify)$/;
const JS_SUITE = /^[xf]?describe$|^x?(?:context|suite)$/;
const JS_SKIP = /^(?:skip|todo|fixme|fails?|failing|skipIf|runIf|todoIf|if|ignore)$/;
const JS_MODIFIER = /^(?:only|each|for|concurrent|sequential|serial|parallel|shuffle|describe)$/;
const SKIP_ANNOTATION =
  /^(?:skip(?:if|If|Unless)?|xfail|expectedFailure|[iI]gnore|(?:Dis|En)abled\w*|cfg|cfg_attr|should_panic)$/;
const TEST_ANNOTATION = /^(?:\w*Test|TestFactory|TestTemplate|test|rstest|test_case|quickcheck|\w+_test)$/;
const ROW_ANNOTATION = /^(?:case|test_case|should_panic|example)$/;
const TABLE_ANNOTATION = /^(?:parametrize|expand|CsvSource|ValueSource|values)$/;

export function declarationAt(source: Source, chain: Chain, annotations: readonly Chain[]): Declaration | undefined {
  if (source.language === "js") return jsDeclaration(source, chain);
  const at = chain.positions[0] ?? 0;
  if (source.language === "go" && chain.names.length === 2 && chain.names[1] === "Run") return goSubtest(source, chain);
  const found = namedDeclaration(source, at, annotations);
  if (!found) return undefined;
  const [kind, nameAt] = found;
  const body = seek(source, nameAt, source.language === "go" ? ["{"] : ["{", ";", "="]);
  const hasBody = body !== undefined && source.tokens[body] === "{";
  const title = (source.tokens[nameAt] ?? "").replace(/^"/, "");
  const skips = annotations.flatMap((annotation) => annotationSkips(source, annotation));
  // pytest collects a class by its name, unittest by its base.
  const uncollected = kind === "suite" && source.language === "python" && !title.startsWith("Test");
  if (uncollected && source.tokens[nameAt + 1] !== "(") skips.push("not collected");
  return {
    // `#[cfg(test)] mod tests;` is all that makes the tests in that file run.
    kind: source.language === "rust" && !hasBody ? "test" : kind,
    title,
    resume: nameAt + 1,
    body: hasBody ? body : undefined,
    end: hasBody ? stepOver(source, body) : nameAt + 1,
    skips,
    only: false,
    rows: annotations.flatMap((annotation) => annotationRows(source, annotation)),
  };
}

function namedDeclaration(
  source: Source,
  at: number,
  annotations: readonly Chain[],
): ["test" | "suite", number] | undefined {
  const { tokens, language } = source;
  const [word = "", next = ""] = [tokens[at], tokens[at + 1]];
  const marked = (): boolean => annotations.some(({ names }) => TEST_ANNOTATION.test(names.at(-1) ?? ""));
  if (word === "class" && isName(next) && language !== "go" && language !== "rust") return ["suite", at + 1];
  if (language === "python" && word === "def" && next.startsWith("test")) {
    return annotations.some(({ names }) => names.includes("fixture")) ? undefined : ["test", at + 1];
  }
  if (language === "go" && word === "func") {
    const nameAt = next === "(" ? stepOver(source, at + 1) : at + 1;
    const name = tokens[nameAt] ?? "";
    if (/^(?:Test|Fuzz|Example)(?![a-z])/.test(name) && name !== "TestMain") return ["test", nameAt];
  }
  if (language === "rust" && word === "fn" && marked()) return ["test", at + 1];
  if (language === "rust" && word === "mod" && isName(next)) {
    const forTests = annotations.some(({ names, calls }) => names[0] === "cfg" && mentions(source, calls[0], "test"));
    if (forTests || /^tests?$/.test(next)) return ["suite", at + 1];
  }
  if (language === "java" && (word === "void" || word === "fun") && marked()) return ["test", at + 1];
  return undefined;
}

function mentions(source: Source, opener: number | undefined, word: string): boolean {
  return opener !== undefined && source.tokens.slice(...inside(source, opener)).includes(word);
}

/** The skip that an annotation states, without its reason, which may be reworded freely. */
export function annotationSkips(source: Source, { names, calls: [call] }: Chain): string[] {
  const name = names.at(-1) ?? "";
  if (name === "Test" && mentions(source, call, "enabled") && mentions(source, call, "false")) return ["disabled"];
  if (!SKIP_ANNOTATION.test(name) || (name === "cfg_attr" && !mentions(source, call, "ignore"))) return [];
  const first = call === undefined ? undefined : items(source, call)[0];
  const condition = first && !/^(?:skip|Disabled|Ignore|should_panic)$/.test(name) ? spell(source, first) : "";
  if (name === "cfg" && condition === "test") return [];
  return [`${name} ${condition.startsWith("reason =") ? "" : condition}`];
}

function annotationRows(source: Source, { names, calls: [call] }: Chain): string[] {
  const whole = call === undefined ? "" : spell(source, inside(source, call));
  if (names.some((name) => ROW_ANNOTATION.test(name))) return [`${names[0]} ${whole}`];
  if (names.at(-1) === "Test" && whole.includes("expected")) return [whole];
  if (call === undefined || !TABLE_ANNOTATION.test(names.at(-1) ?? "")) return [];
  const values = items(source, call)[names.at(-1) === "parametrize" ? 1 : 0];
  return values ? tableRows(source, values) : [];
}

/** The rows of a literal list or text table. A table that is only named has none here. */
export function tableRows(source: Source, [from, to]: Span): string[] {
  const start = source.tokens[from + 1] === "=" ? from + 2 : from;
  const token = source.tokens[start] ?? "";
  if (isString(token)) {
    const lines = token.slice(1).split("\n");
    return lines.map((line) => line.trim().replace(/\s+/g, " ")).filter(Boolean);
  }
  return start < to && /^[[({]$/.test(token) ? items(source, start).map((row) => spell(source, row)) : [];
}

function goSubtest(source: Source, { calls: [call] }: Chain): Declaration | undefined {
  const [title, code] = call === undefined ? [] : items(source, call);
  if (!title || !code || source.tokens[code[0]] !== "func" || !isString(source.tokens[title[0]])) return undefined;
  const body = seek(source, code[0], ["{"]);
  return { ...titled(source, title), kind: "test", body, end: code[1], skips: [], only: false, rows: [] };
}

function titled(source: Source, span: Span): { title: string; resume: number } {
  const first = source.tokens[span[0]] ?? "";
  const literal = isString(first) && span[1] === span[0] + 1;
  return {
    title: literal ? first.slice(1) : source.tokens.slice(span[0], span[1]).join("").replace(/^"/, ""),
    resume: span[1],
  };
}

function jsDeclaration(source: Source, chain: Chain): Declaration | undefined {
  const { tokens } = source;
  const nested = /^(?:t|tap|Deno)$/.test(chain.names[0] ?? "") && chain.names[1] === "test";
  const [head = "", ...modifiers] = chain.names.slice(nested ? 1 : 0);
  const call = chain.calls.at(-1);
  if (call === undefined || !(JS_TEST.test(head) || JS_SUITE.test(head))) return undefined;
  if (modifiers.some((name) => !JS_SKIP.test(name) && !JS_MODIFIER.test(name))) return undefined;
  if (tokens[(chain.positions[0] ?? 0) - 1] === "function") return undefined;
  const [title, ...rest] = items(source, call);
  if (!title) return undefined;
  const code = rest.findLast(([from]) => tokens[from] !== "{" && !/^\d/.test(tokens[from] ?? ""));
  // Playwright's `test.skip(condition, "reason")` declares nothing.
  if (!isString(tokens[title[0]]) && (!code || isString(tokens[code[0]]))) return undefined;

  const skips = modifiers.filter((name) => JS_SKIP.test(name));
  if (head.startsWith("x") || !code) skips.push("skip");
  const options = jsOptions(source, rest);
  const chained = jsChained(source, chain);
  skips.push(...options.skips, ...chained.skips);
  const only = head.startsWith("f") || modifiers.includes("only") || options.only;
  const body = code && tokens[code[1] - 1] === "}" ? source.partner[code[1] - 1] : undefined;
  const kind = JS_SUITE.test(head) || modifiers.includes("describe") ? "suite" : "test";
  return { ...titled(source, title), kind, body, end: chain.end, skips, only, rows: chained.rows };
}

/** What arguments such as `{ skip: true }` ask for. */
function jsOptions(source: Source, args: readonly Span[]): { skips: string[]; only: boolean } {
  const { tokens } = source;
  const skips: string[] = [];
  let only = false;
  for (const [from, to] of args.flatMap(([start]) => (tokens[start] === "{" ? items(source, start) : []))) {
    const name = (tokens[from] ?? "").replace(/^"/, "");
    if (tokens[from + 2] === "false") continue;
    if (name === "only") only = true;
    if (JS_SKIP.test(name)) skips.push(isString(tokens[from + 2]) ? name : spell(source, [from, to]));
  }
  return { skips, only };
}

/** The conditions of `.skipIf(…)` and its like, and the rows of `.each(…)`. */
function jsChained(source: Source, { positions, calls }: Chain): { skips: string[]; rows: string[] } {
  const { tokens } = source;
  const skips: string[] = [];
  for (const at of positions) {
    const argument: Span = tokens[at + 1] === "(" ? inside(source, at + 1) : [at + 1, at + 2];
    if (/If$|^if$/.test(tokens[at] ?? "")) skips.push(spell(source, argument));
    if (tokens[at] !== "each" && tokens[at] !== "for") continue;
    const table = calls.find((opener) => opener > at && opener !== calls.at(-1));
    return { skips, rows: tableRows(source, table === undefined ? argument : inside(source, table)) };
  }
  return { skips, rows: [] };
}
