import type { Node } from "web-tree-sitter";
import type { Definition } from "../../outline.ts";
import { COMMENT, type Dialect, hollow, STRING, tokens } from "../hollow.ts";
import { field, type Reader, type Sheet } from "../sheet.ts";

const DIALECT: Dialect = {
  // An apostrophe after a letter is text in JSX.
  tokens: tokens(
    COMMENT,
    STRING,
    String.raw`'(?<![a-z\\]')(?:[^'\\\n]|\\[^]){0,5000}'`,
    "[`/]",
    String.raw`(?:require|import)\(`,
  ),
  container:
    /\b(?:class|interface|namespace|module)\s+[\w$"']|(?:\b(?:class|global|import|export|type|const|let|var|default)|\bimport\s+[\w$]+\s*,|\bexports\s*=(?:\s*Object\.freeze\()?)$/,
  script: true,
};

const KINDS = new Map<string, Definition["kind"]>([
  ["function_declaration", "function"],
  ["generator_function_declaration", "function"],
  ["function_signature", "function"],
  ["function_expression", "function"],
  ["generator_function", "function"],
  ["arrow_function", "function"],
  ["class_declaration", "class"],
  ["abstract_class_declaration", "class"],
  ["class", "class"],
  ["interface_declaration", "type"],
  ["type_alias_declaration", "type"],
  ["enum_declaration", "type"],
  ["internal_module", "module"],
  ["module", "module"],
]);

const LOADED = /\s*(["'`])([^"'`\n$]{1,300})\1\s*(?:,|\)(?:\.(?!then\b|catch\b)([\w$]+))?)/y;
const IN_COMMENT = /import\(["']([^"'\n]+)["']\)(?:\.([\w$]+))?|@import\s([^"'@]{1,500})\sfrom\s["']([^"'\n]+)["']/g;

/** Calls that load a module can be anywhere, so they are taken while the bodies are skipped. */
function noticeImport(token: string, index: number, sheet: Sheet): void {
  const { text } = sheet;
  if (token.startsWith("/**") && token.includes("import")) {
    // Only types count, and not the prose or examples around them.
    const tags = token.split(/(?=@\w)/).filter((tag) => /^@(?:import\s|\w+\s*\{)/.test(tag));
    for (const [, called, member, clause, from] of tags.join("").matchAll(IN_COMMENT)) {
      sheet.import(called ?? from, clause ? namesIn(/\{([^{}]*)\}/.exec(clause)?.[1]) : [member ?? "*"]);
    }
  } else if (token.endsWith("(") && !token.startsWith("/") && !/[\w$]/.test(text[index - 1] ?? "")) {
    LOADED.lastIndex = index + token.length;
    const [, , from, member] = LOADED.exec(text) ?? [];
    const pattern = /\{([^{}]*)\}\s*=\s*(?:await\s+)?$/.exec(text.slice(Math.max(0, index - 600), index));
    sheet.import(from, member ? [member] : namesIn(pattern?.[1]));
  }
}

function namesIn(list: string | undefined): string[] {
  return list?.split(",").flatMap((item) => /[\w$]+/.exec(item)?.[0] ?? []) ?? ["*"];
}

function importedNames(statement: Node): string[] {
  const names = statement
    .descendantsOfType(["import_specifier", "export_specifier", "namespace_import"])
    .map((node) => field(node, "name") ?? "*");
  const clause = statement.firstNamedChild;
  if (clause?.type === "import_clause" && clause.firstNamedChild?.type === "identifier") names.unshift("default");
  return names.length > 0 ? names : ["*"];
}

function read(root: Node, sheet: Sheet): void {
  /** Names that are exported apart from their definition. */
  const listed = new Set<string | undefined>();
  const isModule = /^(?:import|export)\s/m.test(sheet.parsed);

  function define(outer: Node, value: Node | null, name: string | undefined, exported: boolean, owner?: string): void {
    const kind = KINDS.get(value?.type ?? "") ?? "constant";
    const body = value?.childForFieldName("body");
    const previous = sheet.symbols.at(-1);
    const overload = kind === "function" && previous?.name === name && previous?.owner === owner;
    if (overload && previous) previous.endLine = outer.endPosition.row + 1;
    else sheet.define(outer, { name, kind, exported, owner, body });
    if (kind === "module") sheet.each(body, (node) => statement(node, node, false, name));
    else if (kind !== "function") sheet.each(body, (node) => member(node, name, exported));
  }

  function member(node: Node, owner: string | undefined, exported: boolean): void {
    const value = node.type.endsWith("field_definition") ? node.childForFieldName("value") : null;
    if (!node.type.includes("method_") && KINDS.get(value?.type ?? "") !== "function") return;
    const name = node.childForFieldName("name") ?? node.childForFieldName("property");
    if (!name) return;
    const hidden = /#|\bprivate\s/.test(sheet.parsed.slice(node.startIndex, name.startIndex + 1));
    const body = value?.childForFieldName("body");
    sheet.define(node, { name: name.text, kind: "method", owner, exported: exported && !hidden, body });
  }

  function exportValue(outer: Node, value: Node | null, name?: string): void {
    if (!value) return;
    if (value.type === "identifier") listed.add(value.text);
    else if (value.type === "assignment_expression") exportValue(outer, value.childForFieldName("right"), name);
    else if (name || KINDS.has(value.type)) define(outer, value, name ?? field(value, "name") ?? "default", true);
    else if (value.type === "call_expression") {
      sheet.each(value.childForFieldName("arguments"), (argument) => exportValue(outer, argument));
    } else if (value.type === "object") {
      sheet.each(value, (entry) => {
        if (entry.type === "pair") exportValue(entry, entry.childForFieldName("value"), field(entry, "key"));
        else if (entry.type !== "method_definition") listed.add(entry.text);
        else sheet.define(entry, { name: field(entry, "name"), kind: "function", exported: true });
      });
    }
  }

  function assignment(outer: Node, node: Node): void {
    const target = field(node, "left") ?? "";
    const value = node.childForFieldName("right");
    const exported = /^(?:module\.)?exports(?:\.([\w$]+))?$/.exec(target);
    const [, owner, name] = /^([\w$]+)(?:\.prototype)?\.([\w$]+)$/.exec(target) ?? [];
    if (exported) exportValue(outer, value, exported[1]);
    else if (KINDS.get(value?.type ?? "") === "function") {
      sheet.define(outer, { name, kind: "method", owner, exported: false, body: value?.childForFieldName("body") });
    }
  }

  function variable(outer: Node, node: Node, exported: boolean, owner?: string): void {
    const name = node.childForFieldName("name");
    if (name?.type !== "identifier") {
      const parts = exported ? name?.descendantsOfType(["identifier", "shorthand_property_identifier_pattern"]) : [];
      for (const part of parts ?? []) define(outer, null, part.text, true, owner);
      return;
    }
    const value = node.childForFieldName("value");
    const start = value ? sheet.parsed.slice(value.startIndex, value.startIndex + 20) : "";
    if (exported || !/^(?:require|await import)\(/.test(start)) {
      define(outer, value, name.text, exported || /^(?:module\.)?exports\s*=/.test(start), owner);
    }
  }

  function statement(node: Node, outer: Node, exported: boolean, owner?: string): void {
    switch (node.type) {
      case "import_statement":
      case "export_statement": {
        const source = field(node, "source");
        const declaration = node.childForFieldName("declaration");
        if (source) sheet.import(source.slice(1, -1), importedNames(node));
        else if (declaration) statement(declaration, node, true, owner);
        else if (node.firstNamedChild?.type === "export_clause")
          for (const name of importedNames(node)) listed.add(name);
        else if (node.type === "export_statement") exportValue(node, node.lastNamedChild);
        break;
      }
      case "lexical_declaration":
      case "variable_declaration":
        sheet.each(node, (child) => variable(node.namedChildCount > 1 ? child : outer, child, exported, owner));
        break;
      case "ambient_declaration":
      case "expression_statement":
        sheet.each(node, (child) => {
          const global =
            node.type === "ambient_declaration" && (!isModule || /^(?:module|statement_block)$/.test(child.type));
          statement(child, outer, exported || global, owner);
        });
        break;
      case "statement_block":
        sheet.each(node, (child) => statement(child, child, exported, owner));
        break;
      case "assignment_expression":
        assignment(outer, node);
        break;
      default:
        if (KINDS.has(node.type)) define(outer, node, field(node, "name")?.replace(/["']/g, ""), exported, owner);
    }
  }

  sheet.each(root, (node) => statement(node, node, false));
  for (const symbol of sheet.symbols) {
    if (listed.has(symbol.owner ?? symbol.name) && !/^(?:private |(?:static |async )*#)/.test(symbol.signature)) {
      symbol.exported = true;
    }
  }
}

const IMPORTED_TYPE = /\bimport\(["'][^"'\n]{0,300}["']\)(?=\.)/g;
/** Without semicolons, the grammar takes a generic call signature for the type arguments of the line above. */
const BEFORE_GENERIC_CALL = /(?<=[\w\])}>"'])(?<!=>)\s+(?=<(?:\n|(?:const )?\w+(?: extends |>\(|,| =)))/g;

function respell(text: string): string {
  return text
    .replaceAll("export type *", "export      *")
    .replace(IMPORTED_TYPE, (type) => "_".repeat(type.length))
    .replace(BEFORE_GENERIC_CALL, (gap) => (gap.includes("\n") && gap.at(-1) !== "\n" ? `${gap.slice(0, -1)};` : gap));
}

export const script: Reader = {
  respell,
  shorten: (text, sheet) => hollow(text, DIALECT, (token, index) => noticeImport(token, index, sheet)),
  read,
};
