/** Files that are too long, and functions that branch too much. */
import type { Finding, Place } from "./finding.ts";
import { byLine, type Token } from "./tokens.ts";

const MAX_LINES = 500;
const MAX_BRANCHES = 15;
/** Conditions within an expression weigh less than statements, so more are allowed when they are counted in. */
const MAX_WITH_OPERATORS = 25;
const OPERATOR = /^(?:&&|\|\||\?|and|or)$/;

/** A switch counts once: a long flat one is easy to read. */
const BRANCHES = new Set("if elif elsif elseif for foreach while switch catch except rescue && ||".split(" "));
const OWN_BRANCHES: Record<string, readonly string[]> = {
  python: ["and", "or"],
  ruby: ["and", "or", "unless", "until", "case"],
  rust: ["match", "loop"],
  go: ["select"],
};

export function oversized(path: string, tokens: readonly Token[]): Finding[] {
  if ((tokens.at(-1)?.line ?? 0) <= MAX_LINES) return [];
  const lines = byLine(tokens);
  const size = lines.length;
  // A table of data is no better for being split.
  const rows = lines.filter((line) => line.length > 1 && isRow(line)).length;
  if (size <= MAX_LINES || rows > 0.4 * size) return [];
  return [{ kind: "oversized-file", path, line: 1, message: `${size} lines of code, over ${MAX_LINES}`, size }];
}

function isRow(line: readonly Token[]): boolean {
  return line.at(-1)?.text === "," && line.some(({ kind }) => kind === "literal");
}

export function complex(place: Place, language: string, tokens: readonly Token[]): Finding[] {
  const own = OWN_BRANCHES[language] ?? [];
  const branches = tokens.filter(({ text }, at) => {
    if (text !== "?" && !BRANCHES.has(text) && !own.includes(text)) return false;
    const [before, after] = [tokens[at - 1]?.text ?? "", tokens[at + 1]?.text ?? ""];
    if (text === "?") return language !== "rust" && isConditional(tokens, at);
    // In Rust these also open a closure or take a reference.
    if (language === "rust" && /^[&|]/.test(text) && /^(?:[(,=]|move)$/.test(before)) return false;
    const isKey = after === ":" && language !== "ruby" && language !== "python";
    return before !== "." && !isKey;
  });
  const size = branches.length;
  const statements = branches.filter(({ text }) => !OPERATOR.test(text)).length;
  if (statements <= MAX_BRANCHES && size <= MAX_WITH_OPERATORS) return [];
  const lines = (place.endLine ?? place.line) - place.line + 1;
  const message = `${place.symbol} has ${size} branches in ${lines} lines`;
  return [{ kind: "complex-function", ...place, message, size }];
}

/** A question mark also marks optional types and Ruby's predicates, and those have no colon to answer it. */
function isConditional(tokens: readonly Token[], at: number): boolean {
  if (/^(?:[:,)=>]|extends)$/.test(tokens[at + 1]?.text ?? "")) return false;
  const line = tokens[at]?.line ?? 0;
  const rest = tokens.slice(at + 1, at + 60);
  return rest.some((token, n) => token.text === ":" && (token.line === line || rest[n - 1]?.line !== token.line));
}
