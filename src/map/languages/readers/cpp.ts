import type { Node } from "web-tree-sitter";
import { withoutConditions } from "../conditions.ts";
import { CHARACTER, COMMENT, type Dialect, hollow, lineBreaksOf, STRING, tokens } from "../hollow.ts";
import { field, type Reader, type Sheet } from "../sheet.ts";

const DIALECT: Dialect = {
  tokens: tokens(
    COMMENT,
    String.raw`R"(\w{0,16})\([^]*?(?:\)\1"|$)`,
    STRING,
    CHARACTER,
    String.raw`#[ \t]*define(?:\\\n|.)*`,
  ),
  container: /\b(?:class|struct|namespace)\b[^()=]*$|\bextern\s*"C(?:\+\+)?"$/,
};

const INCLUDE = /^[ \t]*#[ \t]*include[ \t]*(?:"([^"\n]+)"|(<[^>\n]+>))/gm;
const DIRECTIVE = /^[ \t]*#(?:\\\n|.)*/gm;
/** A macro without a value is a guard or a switch. */
const MACRO = /^[ \t]*(#[ \t]*define[ \t]+(\w+)(\([^()]{0,500}\))?)[ \t\\]+(?!\/[/*])\S/;
const CAPITALS = String.raw`[A-Z_][A-Z\d_]{3,60}`;
const ARGUMENTS = String.raw`(?:\([^()]{0,200}\))`;
/** Macros where the grammar allows none. They are the main cause of parse errors. */
const DECORATION = new RegExp(
  [
    // class API Name
    String.raw`(?<=\b(?:class|struct) )[A-Z][A-Z\d_]+ (?=(?!final\b)\w+\s*[:{])`,
    // LIB_EXPORT int WINAPI f()
    String.raw`\b(?:[A-Z][A-Z\d_]{0,40}_(?:API|EXPORT|EXTERN|INLINE)|(?:WIN|WSA|NT)API|APIENTRY|CALLBACK|PASCAL|INLINE)(?: (?=\w)| ?(?=\*))`,
    // void f() LOCKED(mutex);
    String.raw`\b(?=${CAPITALS})(?<=\)(?: const)?\s{1,40})${CAPITALS}${ARGUMENTS}?(?=\s*[;{]|\s+:)`,
    String.raw`\b[A-Z_]{0,20}GUARDED_BY${ARGUMENTS}`,
    // Q_OBJECT, on a line of its own
    String.raw`^[ \t]*(?=[A-Z\d]*_)${CAPITALS} ?${ARGUMENTS}?[ \t]*$(?!\s{1,200}[{)])`,
  ].join("|"),
  "gm",
);
const TYPES = /^(?:class|struct|union|enum)_specifier$/;
const NAMES = /identifier$|^(?:destructor_name|operator_name|template_function|primitive_type)$/;

const blank = (text: string): string => lineBreaksOf(text, 0, text.length);

function shorten(text: string, sheet: Sheet): string {
  for (const [, quoted, angled] of text.matchAll(INCLUDE)) sheet.import(quoted ?? angled);
  const hollowed = hollow(withoutConditions(text), DIALECT);
  let line = 1;
  let counted = 0;
  const code = hollowed.replace(DIRECTIVE, (directive: string, index: number) => {
    line += lineBreaksOf(hollowed, counted, index).length;
    counted = index;
    const breaks = blank(directive);
    const [, head = "", name, parameters] = MACRO.exec(directive) ?? [];
    const kind = parameters ? "function" : "constant";
    sheet.defineAt(line, line + breaks.length, head.replaceAll("\\", ""), { name, kind, exported: true });
    return breaks;
  });
  return code.replace(DECORATION, blank);
}

/** Unwraps pointers, references, arrays and parameters down to the declared name. */
function declared(declarator: Node): { name: string; callable: boolean } | undefined {
  let callable = false;
  let node: Node | null = declarator;
  for (let depth = 0; node && depth < 20; depth++) {
    if (NAMES.test(node.type)) return { name: node.text, callable };
    callable = node.type === "function_declarator";
    node = node.childForFieldName("declarator") ?? node.lastNamedChild;
  }
  return undefined;
}

/** A name and what qualifies it, innermost first and without template arguments. */
const unqualified = (name: string): string[] =>
  name
    .replace(/<[^<>]*>/g, "")
    .split("::")
    .reverse();

interface Scope {
  owner?: string | undefined;
  inClass: boolean;
  exported: boolean;
}

function read(root: Node, sheet: Sheet): void {
  function type(node: Node, outer: Node, scope: Scope, alias?: string): void {
    const body = node.childForFieldName("body");
    if (!body) return;
    const [own, qualifier] = unqualified(field(node, "name") ?? "");
    const name = alias ?? own;
    const kind = node.type === "enum_specifier" ? "type" : "class";
    sheet.define(outer, { name, kind, owner: qualifier ?? scope.owner, exported: scope.exported, body });
    const inner = { owner: name, inClass: true, exported: scope.exported && node.type !== "class_specifier" };
    if (kind === "type") return;
    sheet.each(body, (child) => {
      if (child.type === "access_specifier") inner.exported = scope.exported && child.text !== "private";
      else visit(child, inner);
    });
  }

  function declaration(node: Node, scope: Scope): void {
    const found = node.childrenForFieldName("declarator").flatMap((declarator) => declared(declarator) ?? []);
    const specifier = node.childForFieldName("type");
    const alias = node.type === "type_definition";
    if (specifier && TYPES.test(specifier.type) && specifier.childForFieldName("body")) {
      type(specifier, node, scope, alias ? found[0]?.name : undefined);
      return;
    }
    for (const { name: qualified, callable } of found) {
      // Without a type, this is a field, or a macro that looks like a function.
      if (callable ? !specifier && /^[A-Z\d_]+$/.test(qualified) : scope.inClass && !alias) continue;
      const [name, qualifier] = unqualified(qualified);
      const member = scope.inClass || qualifier !== undefined;
      const kind = alias ? "type" : !callable ? "constant" : member ? "method" : "function";
      const exported = scope.exported && (member || !sheet.parsed.startsWith("static", node.startIndex));
      sheet.define(node, { name, kind, owner: qualifier ?? scope.owner, exported });
    }
  }

  function visit(node: Node, scope: Scope): void {
    const { owner, exported } = scope;
    switch (node.type) {
      case "function_definition":
      case "declaration":
      case "field_declaration":
      case "type_definition":
        declaration(node, scope);
        break;
      case "alias_declaration":
      case "concept_definition":
        sheet.define(node, { name: field(node, "name"), kind: "type", owner, exported });
        break;
      case "namespace_definition": {
        const name = field(node, "name");
        const inner = { owner: name ?? owner, inClass: false, exported: exported && name !== undefined };
        sheet.each(node.childForFieldName("body"), (child) => visit(child, inner));
        break;
      }
      case "template_declaration":
      case "linkage_specification":
      case "declaration_list":
        sheet.each(node, (child) => visit(child, scope));
        break;
      default:
        if (TYPES.test(node.type)) type(node, node, scope);
    }
  }

  sheet.each(root, (node) => visit(node, { inClass: false, exported: true }));
}

export const cpp: Reader = { shorten, read };
