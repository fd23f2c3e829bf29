/** What must be known of a language with braces to find the end of a block without parsing it. */
export interface Dialect {
  /** Matches braces, semicolons, comments, and whole literals that could hide one of those. Global. */
  tokens: RegExp;
  /** Matches the text before a `{` whose block holds definitions or imports. */
  container: RegExp;
  /** Backticks open templates, and a slash may open a regular expression. */
  script?: boolean;
}

export const COMMENT = String.raw`\/\/.*|\/\*[^]*?(?:\*\/|$)`;
/** An escaped quote opens nothing, or a string that never closes would be scanned again from each one. */
export const STRING = String.raw`"(?<!\\")(?:[^"\\\n]|\\[^]){0,5000}"`;
export const CHARACTER = String.raw`'(?:[^'\\\n]|\\.[^'\n]{0,9})'`;
/** A regular expression after its opening slash. */
export const REGEX_REST = String.raw`(?:[^/\\[\n]|\\.|\[(?:[^\]\\\n]|\\.){0,200}\]){1,1000}\/`;

export function tokens(...patterns: string[]): RegExp {
  return new RegExp(["[{};]", ...patterns].join("|"), "g");
}

const TEMPLATE_STOP = /\\[\s\S]|`|\$\{/g;
const REGEX_LITERAL = new RegExp(REGEX_REST, "y");
const BEFORE_REGEX = /(?:[(,=:[!&|?;{]|=>|\breturn)\s*$/;
/** A block this short and on one line stays, since it may be part of a signature. */
const SHORT_BLOCK = 120;
const MAX_HEADER = 1000;

export function lineBreaksOf(text: string, start: number, end: number): string {
  let count = 0;
  for (let at = start; at < end; at++) if (text.charCodeAt(at) === 10) count++;
  return "\n".repeat(count);
}

/** A brace inside brackets, as in `class A<T = {}>`, is not yet the container's own. */
function opensContainer(header: string, dialect: Dialect): boolean {
  const match = dialect.container.exec(header);
  if (!match) return false;
  const rest = header.slice(match.index + match[0].length);
  return rest.split(/[<(]/).length <= rest.split(/(?<![=-])>|\)/).length;
}

/** Whether a closing brace starts a line that is indented less than the first line of a body. */
function isOutdented(text: string, brace: number, bodyStart: number): boolean {
  const own = /\n[ \t]*$/.exec(text.slice(Math.max(bodyStart, brace - SHORT_BLOCK), brace));
  const first = /\n[ \t]*(?=\S)/.exec(text.slice(bodyStart, bodyStart + MAX_HEADER));
  return own !== null && first !== null && own[0].length < first[0].length;
}

type Notice = (token: string, index: number) => void;

/**
 * Removes comments and empties every block but the containers, keeping line breaks.
 * Bodies are most of a file and hold only locals. In a file that lacks a closing brace, indentation ends them too.
 */
export function hollow(text: string, dialect: Dialect, notice?: Notice): string {
  const { result, closed } = scan(text, dialect, false, notice);
  return closed ? result : scan(text, dialect, true).result;
}

function scan(text: string, dialect: Dialect, byIndent: boolean, notice?: Notice): { result: string; closed: boolean } {
  const pattern = dialect.tokens;
  /** For each open brace, whether it is the `${` of a template. */
  const open: boolean[] = [];
  let result = "";
  let copied = 0;
  /** The statement so far, up to `headerFrom`, without its comments. */
  let header = "";
  let headerFrom = 0;
  let body: { start: number; depth: number } | undefined;

  const drop = (start: number, end: number): void => {
    header = (header + text.slice(headerFrom, start)).slice(-MAX_HEADER);
    result += text.slice(copied, start) + (lineBreaksOf(text, start, end) || " ");
    copied = headerFrom = end;
  };
  const startStatement = (): void => {
    header = "";
    headerFrom = pattern.lastIndex;
  };
  const skipTemplateText = (): void => {
    TEMPLATE_STOP.lastIndex = pattern.lastIndex;
    let stop = TEMPLATE_STOP.exec(text);
    while (stop?.[0].startsWith("\\")) stop = TEMPLATE_STOP.exec(text);
    if (stop?.[0] === "${") open.push(true);
    pattern.lastIndex = stop ? TEMPLATE_STOP.lastIndex : text.length;
  };
  const openBlock = (index: number): void => {
    if (!body) {
      const before = (header + text.slice(Math.max(headerFrom, index - MAX_HEADER), index)).trimEnd();
      if (opensContainer(before, dialect)) startStatement();
      else body = { start: index + 1, depth: open.length };
    }
    open.push(false);
  };
  const closeBlock = (index: number): void => {
    if (byIndent && body && isOutdented(text, index, body.start)) open.length = body.depth + 1;
    if (open.pop()) skipTemplateText();
    else if (!body || body.depth === open.length) {
      if (body && (index - body.start > SHORT_BLOCK || text.slice(body.start, index).includes("\n")))
        drop(body.start, index);
      body = undefined;
      if (text[index + 1] === "\n") startStatement();
    }
  };
  const skipRegex = (index: number): void => {
    REGEX_LITERAL.lastIndex = index + 1;
    if (BEFORE_REGEX.test(text.slice(Math.max(0, index - 40), index)) && REGEX_LITERAL.test(text))
      pattern.lastIndex = REGEX_LITERAL.lastIndex;
  };

  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const { 0: token, index } = match;
    if (token === "{") openBlock(index);
    else if (token === "}") closeBlock(index);
    else if (token === "/") skipRegex(index);
    else if (dialect.script && token === "`") skipTemplateText();
    else if (token === ";") {
      if (!body) startStatement();
    } else {
      notice?.(token, index);
      if (!body && token.startsWith("/")) drop(index, pattern.lastIndex);
    }
  }
  return { result: result + text.slice(copied), closed: open.length === 0 };
}
