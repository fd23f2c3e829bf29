/** The ways in which code is broken on purpose. These rules are pure. */

import type { Node } from "web-tree-sitter";
import type { Language } from "../../map/languages/names.ts";
import { shorten } from "../../system/text/wording.ts";

export interface Mutation {
  line: number;
  /** The part of the text that gives way. */
  from: number;
  to: number;
  text: string;
  /** Such as "`a < b` can become `a >= b`". */
  says: string;
  /** A condition tells most, and a constant least. */
  rank: number;
  /** Of the function that it empties. */
  name?: string | undefined;
}

export const CONSTANT = 3;

const OPERATORS = new Map(
  ["=== !==", "== !=", "< >=", "> <=", "&& ||", "and or", "+ -", "+= -=", "* /"].flatMap((pair) => {
    const [a = "", b = ""] = pair.split(" ");
    return [[a, b] as const, [b, a] as const];
  }),
);
const CONDITIONAL = /^(?:if_statement|elif_clause|if_expression|if|elsif|ternary_expression|conditional_expression)$/;
const BINARY = /^(?:binary|binary_expression|(?:binary|boolean|comparison)_operator|augmented_assignment\w*)$/;
const NUMBER = /^(?:number|integer|(?:int|integer|number|decimal_integer)_literal)$/;

const quoted = (text: string): string => `\`${shorten(text.replace(/\s+/g, " "), 50)}\``;

function replacing(node: Node, text: string, says: string, rank: number): Mutation {
  return { line: node.startPosition.row + 1, from: node.startIndex, to: node.endIndex, text, says, rank };
}

export function flipOf(node: Node, language: Language): Mutation | undefined {
  const { type } = node;
  if (!node.isNamed) return undefined;
  if (CONDITIONAL.test(type)) {
    const condition = node.childForFieldName("condition");
    if (!condition || /^let_/.test(condition.type)) return undefined;
    const negated = language === "python" ? `not (${condition.text})` : `(!(${condition.text}))`;
    return replacing(condition, negated, `the condition ${quoted(condition.text)} can be reversed`, 1);
  }
  if (BINARY.test(type)) {
    const operator = node.child(1);
    const other = OPERATORS.get(operator?.text ?? "");
    const joinsText = operator?.text.startsWith("+") && /["'`]/.test(node.text);
    if (!operator || !other || joinsText) return undefined;
    return replacing(operator, other, `in ${quoted(node.text)}, \`${operator.text}\` can become \`${other}\``, 2);
  }
  if (!/^(?:true|false|boolean\w*)$/.test(type) && !NUMBER.test(type)) return undefined;
  const opposites: Record<string, string> = { true: "false", false: "true", True: "False", False: "True" };
  const other = /^\d{1,9}$/.test(node.text) ? String(Number(node.text) + 1) : opposites[node.text];
  return other ? replacing(node, other, `\`${node.text}\` can become \`${other}\``, CONSTANT) : undefined;
}

/** A return is put before the body, which stays, so that no compiler finds a name unused. */
export function emptying(node: Node, name: string | undefined, language: Language): Mutation | undefined {
  const body = node.childForFieldName("body");
  // Without its constructor an object crashes in any test, which shows nothing.
  if (!body || /^(?:constructor|__init__|initialize|__construct)$/.test(name ?? "") || /constructor/.test(node.type))
    return undefined;
  const says = `${name ? `\`${name}\`` : "this function"} can be emptied`;
  const insert = (at: number, text: string): Mutation => ({
    ...replacing(node, text, says, 0),
    from: at,
    to: at,
    name,
  });
  if (language === "python") {
    const first = body.namedChildren.find((child) => child.type !== "comment" && child.firstChild?.type !== "string");
    if (!first) return undefined;
    const before = node.text.slice(0, first.startIndex - node.startIndex);
    const indent = /\n([ \t]*)$/.exec(before)?.[1];
    return insert(first.startIndex, indent === undefined ? "return; " : `return\n${indent}`);
  }
  if (language === "ruby") return insert(body.startIndex, "return; ");
  const nothing = language === "javascript" ? "undefined" : "undefined as never";
  if (!body.text.startsWith("{"))
    return /script|tsx/.test(language) ? { ...replacing(body, nothing, says, 0), name } : undefined;
  return insert(body.startIndex + 1, ` ${earlyReturn(node, language, nothing)} `);
}

function earlyReturn(node: Node, language: Language, nothing: string): string {
  const result = ["result", "return_type", "returns", "type"]
    .map((field) => node.childForFieldName(field))
    .find(Boolean);
  const returned = result?.text ?? "void";
  switch (language) {
    case "go": {
      const listed = result?.type === "parameter_list" ? result.namedChildren : [];
      if (listed.some((one) => one.childForFieldName("name"))) return "if true { return };";
      const zeros = (listed.length > 0 ? listed : result ? [result] : []).map(({ text }) => `*new(${text})`);
      return `if true { return ${zeros.join(", ")} };`;
    }
    case "rust":
      return `if true { return ${/^[\w:]*Result\b/.test(returned) ? "Ok(Default::default())" : "Default::default()"}; }`;
    case "java": {
      const zero =
        returned === "boolean" ? "false" : /^(?:byte|char|short|int|long|float|double)$/.test(returned) ? "0" : "null";
      return `if (true) return ${returned === "void" ? "" : zero};`;
    }
    case "csharp":
    case "cpp":
      return `if (true) return ${returned === "void" ? "" : language === "cpp" ? "{}" : "default"};`;
    case "php":
      return `if (true) return ${result && returned === "void" ? "" : "null"};`;
    default:
      return `if (+"1") return ${nothing};`;
  }
}

/** For the languages that Belay watches itself. */
export function trapFor(statement: Node, language: Language): Mutation | undefined {
  const { startIndex, startPosition, parent } = statement;
  const isFirstOnLine = startPosition.row !== (statement.previousSibling ?? parent?.previousSibling)?.endPosition.row;
  // A line that is indented with tabs gets a trap that does not compile, and so says nothing.
  const python = `assert 0${isFirstOnLine ? `\n${" ".repeat(startPosition.column)}` : "; "}`;
  const script = /script|tsx/.test(language) ? 'if (+"1") throw new Error("reached"); ' : undefined;
  const text = language === "python" ? python : language === "go" ? 'if true { panic("reached") }; ' : script;
  return text === undefined ? undefined : { ...replacing(statement, text, "", 0), to: startIndex };
}

/** They must not overlap. */
export function mutate(text: string, ...mutations: readonly Mutation[]): string {
  return mutations
    .toSorted((a, b) => b.from - a.from)
    .reduce((all, { from, to, text }) => all.slice(0, from) + text + all.slice(to), text);
}
