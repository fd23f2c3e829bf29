/** Splits source into tokens without parsing it. The index leaves bodies out, and parsing them costs ten times this. */
import { CHARACTER, COMMENT, REGEX_REST, STRING } from "../map/languages/hollow.ts";
import type { Language } from "../map/languages/names.ts";
import { countBefore } from "../system/sorted.ts";

export interface Token {
  text: string;
  kind: "word" | "literal" | "sign";
  line: number;
}

const QUOTED = String.raw`'(?:[^'\\\n]|\\[^]){0,5000}'`;
const LONG = (quote: string): string => `${quote}[^]*?(?:${quote}|$)`;
const REGEX = String.raw`\/(?<=(?:[(,=:[!&|?;{~]|=>|\breturn)\s{0,40}\/)${REGEX_REST}[a-z]*`;

function lexer(comment: string, ...literals: string[]): RegExp {
  const word = String.raw`[A-Za-z_$\u00aa-\u1fff\u3040-\ud7ff][\w$\u00aa-\u1fff\u3040-\ud7ff]*`;
  const literal = [...literals, STRING, String.raw`\d[\w.]*`].join("|");
  return new RegExp(String.raw`(${word})|(${comment})|(${literal})|&&|\|\||\?[?.]|[=-]>|::|[=!]==?|\S`, "g");
}

// An apostrophe after a letter is text in JSX.
const SCRIPT = lexer(COMMENT, `(?<![a-z])${QUOTED}`, REGEX);
const BRACED = lexer(COMMENT, LONG('"""'), CHARACTER);
const LEXERS: Record<Language, RegExp> = {
  typescript: SCRIPT,
  tsx: SCRIPT,
  javascript: SCRIPT,
  python: lexer("#.*", LONG('"""'), LONG("'''"), QUOTED),
  go: lexer(COMMENT, LONG("`"), CHARACTER),
  rust: lexer(COMMENT, '#"[^]*?(?:"#|$)', CHARACTER, String.raw`"(?:[^"\\]|\\[^]){0,5000}"`),
  java: BRACED,
  csharp: BRACED,
  cpp: BRACED,
  ruby: lexer(String.raw`#.*|(?<![^\n])=begin[^]*?(?:\n=end|$)`, QUOTED, REGEX),
  php: lexer(String.raw`${COMMENT}|#(?!\[).*`, QUOTED),
};

export function isScript(language: Language | undefined): boolean {
  return language !== undefined && LEXERS[language] === SCRIPT;
}

const TEMPLATE_TEXT = /(?:[^`\\$]+|\\[\s\S]|\$(?!\{)){0,5000}(`|\$\{)?/y;

/** Comments are left out. Any text gives tokens, however broken. */
export function tokensIn(language: Language, text: string): Token[] {
  const pattern = LEXERS[language];
  const tokens: Token[] = [];
  /** For each open brace, whether it is the `${` of a template. */
  const open: boolean[] = [];
  let line = 1;
  let lineEnd = text.indexOf("\n");
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    for (; lineEnd >= 0 && lineEnd < match.index; line++) lineEnd = text.indexOf("\n", lineEnd + 1);
    if (match[2]) continue;
    const token: Token = { text: match[0], kind: match[1] ? "word" : match[3] ? "literal" : "sign", line };
    tokens.push(token);
    if (pattern !== SCRIPT || token.kind !== "sign") continue;
    if (token.text === "{") open.push(false);
    else if (token.text === "`" || (token.text === "}" && open.pop())) {
      TEMPLATE_TEXT.lastIndex = pattern.lastIndex;
      const [rest = "", stop] = TEMPLATE_TEXT.exec(text) ?? [];
      if (stop === "${") open.push(true);
      pattern.lastIndex += rest.length;
      token.text += rest;
      token.kind = "literal";
    }
  }
  return tokens;
}

/** The tokens that start on these lines. */
export function between(tokens: readonly Token[], first: number, last: number): Token[] {
  return tokens.slice(
    countBefore(tokens, ({ line }) => line < first),
    countBefore(tokens, ({ line }) => line <= last),
  );
}

export function byLine(tokens: readonly Token[]): Token[][] {
  const lines: Token[][] = [];
  for (const token of tokens) {
    const last = lines.at(-1);
    if (last?.[0]?.line === token.line) last.push(token);
    else lines.push([token]);
  }
  return lines;
}
