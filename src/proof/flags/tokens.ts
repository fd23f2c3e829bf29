export type Language = "js" | "python" | "go" | "rust" | "java";

/**
 * Source without comments and layout. A string is one token: `"` and then its content, however it was quoted.
 * Python's blocks get braces and its lines get semicolons, so that one reader serves every language.
 */
export interface Source {
  readonly language: Language;
  readonly tokens: readonly string[];
  /** For a bracket, the index of its partner. One that is never closed ends with the file. */
  readonly partner: readonly number[];
  /** The tokens that are first on their line. */
  readonly lineStarts: ReadonlySet<number>;
}

const EXTENSIONS: readonly (readonly [RegExp, Language])[] = [
  [/\.[cm]?[jt]sx?$/, "js"],
  [/\.py$/, "python"],
  [/\.go$/, "go"],
  [/\.rs$/, "rust"],
  [/\.(?:java|kts?|groovy|gradle)$/, "java"],
];
const WORD = /[\w$\u00c0-\u1fff\u3040-\ud7ff]+/y;
const OPERATOR = /=>|->|::|:=|[=!]==?|[<>]=|&&|\|\||\?\.|./sy;
const RUST_RAW = /[bc]?r(#{0,255})"/y;
const RUST_CHAR = /'(?:\\.[^'\n]{0,8}|[^\\'])'/uy;
const PYTHON_PREFIX = /[rbfu]{1,2}(?=["'])/iy;
const PYTHON_BLOCK = /^(?:def|class|if|elif|else|for|while|try|except|finally|with|async)$/;
const BEFORE_REGEX = /^(?:[(,=:[!?{;]|=>|&&|\|\||[=!]==?|return)$/;
const MAX_REGEX_CHARS = 500;
const MAX_TEMPLATE_DEPTH = 20;

export const languageOf = (path: string): Language | undefined => EXTENSIONS.find(([name]) => name.test(path))?.[1];
export const isOpener = (token?: string): boolean => token === "(" || token === "[" || token === "{";
export const isCloser = (token?: string): boolean => token === ")" || token === "]" || token === "}";
export const isString = (token?: string): boolean => token?.[0] === '"';
export const isName = (token?: string): boolean => token !== undefined && /^[A-Za-z_$\u00c0-\ud7ff]/.test(token);

export function tokenize(raw: string, language: Language): Source {
  const text = raw.replaceAll("\r\n", "\n");
  const tokens: string[] = [];
  const partner: number[] = [];
  const lineStarts = new Set<number>();
  const open: number[] = [];
  const indents: number[] = [];
  const push = (token: string): void => {
    const start = isCloser(token) ? open.pop() : undefined;
    if (start !== undefined) partner[start] = tokens.length;
    if (isOpener(token)) open.push(tokens.length);
    partner.push(start ?? -1);
    tokens.push(token);
  };
  let lineAt: number | undefined = 0;
  let header: number | undefined;
  let continued = false;
  const startPythonLine = (indent: number): void => {
    if (tokens.length > 0) push(";");
    while ((indents.at(-1) ?? -1) >= indent) {
      indents.pop();
      push("}");
    }
  };

  for (let at = text[0] === "\ufeff" ? 1 : 0; at < text.length; ) {
    const char = text[at] ?? "";
    if (char <= " " || (char === "\\" && text[at + 1] === "\n")) {
      if (char === "\\") continued = true;
      if (char === "\n") lineAt = at + 1;
      at++;
      continue;
    }
    const afterComment = commentEnd(text, at, language);
    if (afterComment !== undefined) {
      at = afterComment;
      continue;
    }
    const [token, end] = readToken(text, at, language, tokens.at(-1));
    const unbracketed = language === "python" && open.length === indents.length;
    if (lineAt !== undefined && !continued) {
      if (unbracketed) {
        const indent = tokens.length === 0 ? 0 : at - lineAt;
        startPythonLine(indent);
        header = PYTHON_BLOCK.test(token) ? indent : undefined;
      }
      lineStarts.add(tokens.length);
    }
    if (unbracketed && token === ":" && header !== undefined) {
      indents.push(header);
      header = undefined;
      push("{");
    } else if (language === "python" && isString(token) && isString(tokens.at(-1))) {
      tokens[tokens.length - 1] += token.slice(1);
    } else push(token);
    lineAt = undefined;
    continued = false;
    at = end;
  }
  if (language === "python") startPythonLine(0);
  for (const start of open) partner[start] = tokens.length;
  return { language, tokens, partner, lineStarts };
}

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

function indexOrEnd(text: string, wanted: string, from: number): number {
  const found = text.indexOf(wanted, from);
  return found < 0 ? text.length : found;
}

function commentEnd(text: string, at: number, language: Language): number | undefined {
  if (text.startsWith(language === "python" ? "#" : "//", at)) return indexOrEnd(text, "\n", at);
  if (language !== "python" && text.startsWith("/*", at)) return indexOrEnd(text, "*/", at + 2) + 2;
  return undefined;
}

function readToken(text: string, start: number, language: Language, previous = ";"): [string, number] {
  const at = start + (language === "python" ? (matchAt(PYTHON_PREFIX, text, start)?.[0].length ?? 0) : 0);
  const char = text[at] ?? "";
  const raw = language === "rust" ? matchAt(RUST_RAW, text, at) : null;
  if (raw) return rawString(text, at + raw[0].length, `"${raw[1]}`);
  if (char === "`" && language !== "js") return rawString(text, at + 1, "`");
  // In JSX text, the apostrophe of "don't" opens nothing; in Rust, neither does a lifetime.
  const apostrophe =
    char === "'" &&
    (language === "rust"
      ? !matchAt(RUST_CHAR, text, at)
      : language === "js" && /\w/.test(text[at - 1] ?? "") && !/^(?:from|return|case|import)$/.test(previous));
  if (char === '"' || char === "`" || (char === "'" && !apostrophe)) {
    const triple = (language === "python" || language === "java") && text.startsWith(char.repeat(3), at);
    const quote = triple ? char.repeat(3) : char;
    const end = stringEnd(text, at + quote.length, quote, triple || char === "`" || language === "rust", 0);
    const content = text
      .slice(at + quote.length, end)
      .replace(/\\(.)/gs, (all, next) => (/["'`]/.test(next) ? next : all));
    return [`"${content}`, text[end] === "\n" ? end : end + quote.length];
  }
  const regex = char === "/" && language === "js" && BEFORE_REGEX.test(previous) ? regexEnd(text, at) : undefined;
  if (regex !== undefined) return [text.slice(at, regex), regex];
  const token = (matchAt(WORD, text, at) ?? matchAt(OPERATOR, text, at))?.[0] ?? char;
  return [/^\d/.test(token) ? token.toLowerCase() : token, at + token.length];
}

function rawString(text: string, from: number, closing: string): [string, number] {
  const end = indexOrEnd(text, closing, from);
  return [`"${text.slice(from, end)}`, end + closing.length];
}

function stringEnd(text: string, from: number, quote: string, multiline: boolean, nesting: number): number {
  let braces = 0;
  for (let at = from; at < text.length; at++) {
    const char = text[at];
    if (char === "\\") at++;
    else if (braces > 0) {
      if (char === "{") braces++;
      else if (char === "}") braces--;
      else if ((char === "`" || char === '"' || char === "'") && nesting < MAX_TEMPLATE_DEPTH) {
        at = stringEnd(text, at + 1, char, char === "`", nesting + 1);
      }
    } else if (text.startsWith(quote, at) || (char === "\n" && !multiline)) return at;
    else if (quote === "`" && text.startsWith("${", at)) {
      braces = 1;
      at++;
    }
  }
  return text.length;
}

function regexEnd(text: string, from: number): number | undefined {
  let inClass = false;
  for (let at = from + 1; at < from + MAX_REGEX_CHARS && at < text.length && text[at] !== "\n"; at++) {
    if (text[at] === "\\") at++;
    else if (text[at] === "[") inClass = true;
    else if (text[at] === "]") inClass = false;
    else if (text[at] === "/" && !inClass) return at + 1;
  }
  return undefined;
}
