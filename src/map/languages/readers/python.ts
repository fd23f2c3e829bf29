import type { Node } from "web-tree-sitter";
import { firstLine } from "../doc.ts";
import { field, type Reader, type Sheet } from "../sheet.ts";

const TOKENS =
  /#.*|("""|''')(?:\\[\s\S]|[^\\])*?(?:\1|$)|"(?:[^"\\\n]|\\[\s\S])*"?|'(?:[^'\\\n]|\\[\s\S])*'?|[()[\]{}]|\\?\n/g;
/** No bracket holds this, so one that is still open here was never closed. */
const DEFINITION = /[ \t]*(?:async )?(?:def|class) \w/y;
const BLOCKS = /^(?:block|(?:if|try|with)_statement|(?:elif|else|except|finally)_clause|expression_statement)$/;

/** Each statement's lines, as one string with its line break. Brackets and strings carry a statement over lines. */
function* logicalLines(text: string): Generator<string> {
  let depth = 0;
  let start = 0;
  for (const { 0: token, index } of text.matchAll(TOKENS)) {
    if (token.length > 1) continue;
    if ("([{".includes(token)) depth++;
    else if (")]}".includes(token)) depth = Math.max(0, depth - 1);
    else if (token === "\n") {
      DEFINITION.lastIndex = index + 1;
      if (depth > 0 && !DEFINITION.test(text)) continue;
      depth = 0;
      yield text.slice(start, index + 1);
      start = index + 1;
    }
  }
  yield text.slice(start);
}

/** Keeps of a function's body its docstring, its imports, and a `pass` where it ends. */
function shorten(text: string): string {
  const kept: string[] = [];
  let body: { outside: number; indent?: string; last?: number } | undefined;
  const close = (): void => {
    if (body?.last !== undefined) kept[body.last] = `${kept[body.last]?.slice(0, -1)}${body.indent}pass\n`;
    body = undefined;
  };
  for (const line of logicalLines(text)) {
    const column = line.search(/\S/);
    if (column < 0 || line[column] === "#") {
      kept.push("\n");
      continue;
    }
    if (body && column <= body.outside) close();
    const code = line.slice(column);
    if (!body) {
      if (/^(?:async\s+)?def\s/.test(code)) body = { outside: column };
      kept.push(line);
      continue;
    }
    const needed = /^(?:import|from)\s/.test(code) || (body.indent === undefined && /^[ru]?["']/i.test(code));
    body.indent ??= line.slice(0, column);
    body.last = needed ? undefined : kept.length;
    kept.push(needed ? body.indent + code : line.replace(/[^\n]+/g, "") || "\n");
  }
  close();
  return kept.join("");
}

function docstring(body: Node | null): string | undefined {
  const first = body?.firstNamedChild?.firstNamedChild;
  if (first?.type !== "string" || body?.firstNamedChild?.type !== "expression_statement") return undefined;
  return firstLine(first.text.replace(/^\w*(?:"""|'''|["'])|(?:"""|'''|["'])$/g, "").split("\n", 5));
}

function read(root: Node, sheet: Sheet): void {
  let all: Set<string> | undefined;

  function statement(node: Node, owner?: string): void {
    const { type } = node;
    if (type === "function_definition" || type === "class_definition") definition(node, owner);
    else if (type === "assignment" || type === "augmented_assignment" || type === "type_alias_statement")
      assignment(node, owner);
    else if (type === "decorated_definition" || BLOCKS.test(type)) sheet.each(node, (child) => statement(child, owner));
  }

  function definition(node: Node, owner?: string): void {
    const name = field(node, "name") ?? "";
    const body = node.childForFieldName("body");
    const kind = node.type === "class_definition" ? "class" : owner ? "method" : "function";
    const exported = !owner?.startsWith("_") && /^(?:[^_]|__\w+__$)/.test(name);
    const colon = node.children.findLast((child) => child.type === ":");
    sheet.define(node, { name, kind, owner, exported, body: colon, doc: docstring(body) });
    if (kind === "class") sheet.each(body, (child) => statement(child, name));
  }

  function assignment(node: Node, owner?: string): void {
    const name = field(node, "left") ?? "";
    const kind = node.type === "assignment" ? "constant" : "type";
    if (name === "__all__") all = new Set([...(all ?? []), ...(field(node, "right")?.match(/[\p{L}\p{N}_]+/gu) ?? [])]);
    else if (node.type !== "augmented_assignment" && (owner ? /^[A-Z][A-Z\d_]+$/ : /^[\p{L}\p{N}_]+$/u).test(name))
      sheet.define(node, { name, kind, owner, exported: name[0] !== "_" });
  }

  sheet.each(root, statement);
  for (const symbol of sheet.symbols) if (all && !symbol.owner) symbol.exported = all.has(symbol.name);
  for (const node of root.descendantsOfType(["import_statement", "import_from_statement"])) {
    const names = node.childrenForFieldName("name").map((name) => field(name, "name") ?? name.text);
    if (node.type === "import_statement") for (const name of names) sheet.import(name);
    else sheet.import(field(node, "module_name"), names.length > 0 ? names : ["*"]);
  }
}

export const python: Reader = { shorten, read };
