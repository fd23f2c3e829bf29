import type { Node } from "web-tree-sitter";
import type { Definition } from "../../outline.ts";
import { withoutConditions } from "../conditions.ts";
import { CHARACTER, COMMENT, type Dialect, hollow, STRING, tokens } from "../hollow.ts";
import { field, type Reader, type Sheet } from "../sheet.ts";

/** Java, C# and PHP: types in a declared namespace, imported by name. Their grammars name nodes alike. */
interface Rules {
  dialect: Dialect;
  separator: string;
  /** Whether a definition with this text before its name is seen from outside. */
  visible(modifiers: string, inInterface: boolean): boolean;
  /** Records a node if it is an import, and gives the namespace that it opens whole, if any. */
  imports(node: Node, sheet: Sheet): string | undefined;
  /** The namespaces whose types need no import. */
  implicit(namespace: string): string[];
}

const KINDS = new Map<string, Definition["kind"]>([
  ["class_declaration", "class"],
  ["record_declaration", "class"],
  ["struct_declaration", "class"],
  ["trait_declaration", "class"],
  ["interface_declaration", "type"],
  ["enum_declaration", "type"],
  ["annotation_type_declaration", "type"],
  ["delegate_declaration", "type"],
  ["method_declaration", "method"],
  ["constructor_declaration", "method"],
  ["property_declaration", "method"],
  ["function_definition", "function"],
]);

const NAMESPACES = /^(?:package_declaration|(?:file_scoped_)?namespace_(?:declaration|definition))$/;
const WRAPPERS = /^(?:enum_body_declarations|if_statement|compound_statement)$/;
const CONSTANTS = /^(?:field|const|constant)_declaration$/;
const TYPE_BLOCK = String.raw`\b(?:class|interface|enum|record|struct|trait|namespace)\s+\w`;
const TEXT_BLOCK = '"""[^]*?(?:"""|$)';
/** Comments and strings are matched to be passed over. A name after a dot is a member or already qualified. */
const TYPE_NAMES = new RegExp(String.raw`${COMMENT}|${STRING}|[.\\$>]\w+|\b([A-Z]\w*[a-z]\w*)`, "g");

/** These languages use types that no import names, so the words that look like types stand in for a list. */
function typesMentioned(sheet: Sheet): string[] {
  const names = new Set<string>();
  for (const [, name] of sheet.text.matchAll(TYPE_NAMES)) if (name) names.add(name);
  for (const { name, signature } of sheet.symbols) {
    // A property is often called after its type.
    if (!signature.replace("? ", " ").includes(`${name} ${name}`)) names.delete(name);
  }
  return [...names];
}

function read(root: Node, sheet: Sheet, rules: Rules): void {
  const opened = new Set<string>();
  let namespace = "";

  function enter(node: Node): void {
    const outer = namespace;
    const body = node.childForFieldName("body");
    const name = field(node, "name") ?? (body ? "" : (node.lastNamedChild?.text ?? ""));
    namespace = body && outer ? outer + rules.separator + name : name;
    sheet.declare(namespace);
    // This tells the namespace from a type of the same name.
    if (namespace) sheet.declare(`${namespace}${rules.separator}*`);
    for (const visible of rules.implicit(namespace.slice(0, 300))) opened.add(visible);
    if (!body) return;
    sheet.each(body, visit);
    namespace = outer;
  }

  function visit(node: Node, owner?: string, inInterface = false): void {
    const kind = KINDS.get(node.type);
    const before = (name: Node): string => sheet.parsed.slice(node.startIndex, name.startIndex);
    if (kind) {
      const name = node.childForFieldName("name");
      if (!name) return;
      const exported = rules.visible(before(name), inInterface);
      const body =
        node.childForFieldName("body") ?? node.childForFieldName("accessors") ?? node.childForFieldName("value");
      sheet.define(node, { name: name.text, kind, owner, exported, body });
      if (!owner) sheet.declare(namespace ? namespace + rules.separator + name.text : name.text);
      if (kind === "class" || kind === "type") {
        sheet.each(body, (child) => visit(child, name.text, node.type === "interface_declaration"));
      }
    } else if (CONSTANTS.test(node.type)) {
      if (!inInterface && !/\b(?:const|static (?:final|readonly))\b/.test(node.text)) return;
      for (const item of node.descendantsOfType(["variable_declarator", "const_element"])) {
        const exported = rules.visible(before(item), inInterface);
        sheet.define(node, { name: item.firstNamedChild?.text, kind: "constant", owner, exported });
      }
    } else if (NAMESPACES.test(node.type)) enter(node);
    else if (WRAPPERS.test(node.type)) sheet.each(node, (child) => visit(child, owner, inInterface));
    else if (!owner) opened.add(rules.imports(node, sheet) ?? "");
  }

  sheet.each(root, visit);
  opened.delete("");
  const mentioned = opened.size > 0 ? typesMentioned(sheet) : [];
  if (mentioned.length > 0) for (const name of opened) sheet.import(name, mentioned);
}

function reader(rules: Rules): Reader {
  return { shorten: (text) => hollow(text, rules.dialect), read: (root, sheet) => read(root, sheet, rules) };
}

function importByName(sheet: Sheet, qualified: string): void {
  sheet.import(qualified, [qualified.split(/[.\\]/).at(-1) ?? "*"]);
}

const saysPublic = (modifiers: string, inInterface: boolean): boolean =>
  inInterface ? !/\bprivate\b/.test(modifiers) : /\b(?:public|protected)\b/.test(modifiers);

export const java = reader({
  dialect: { tokens: tokens(COMMENT, TEXT_BLOCK, STRING, CHARACTER), container: new RegExp(TYPE_BLOCK) },
  separator: ".",
  visible: saysPublic,
  implicit: (namespace) => [namespace],
  imports(node, sheet) {
    if (node.type !== "import_declaration") return undefined;
    const name = node.firstNamedChild?.text ?? "";
    if (node.lastNamedChild?.type !== "asterisk") importByName(sheet, name);
    else if (/^javax?\.|\.[A-Z]/.test(name)) sheet.import(name);
    else return name;
    return undefined;
  },
});

const plainCsharp = reader({
  dialect: {
    tokens: tokens(COMMENT, TEXT_BLOCK, String.raw`@\$?"[^"]*(?:""[^"]*)*"?`, STRING, CHARACTER),
    container: new RegExp(TYPE_BLOCK),
  },
  separator: ".",
  visible: saysPublic,
  implicit: (namespace) => namespace.split(".").map((_, index, parts) => parts.slice(0, index + 1).join(".")),
  imports(node, sheet) {
    if (node.type !== "using_directive") return undefined;
    const name = node.lastNamedChild?.text.replace(/^global::|<.*/g, "") ?? "";
    if (/\bstatic\b|=/.test(node.text)) importByName(sheet, name);
    else if (/^System\b/.test(name)) sheet.import(name);
    else return name;
    return undefined;
  },
});

export const csharp: Reader = {
  read: plainCsharp.read,
  shorten: (text, sheet) => plainCsharp.shorten(withoutConditions(text), sheet),
  respell: (text) => text.replace(/(?<=(?:[=(,]|=>) ?)\[\]/g, '""').replaceAll("params ", "       "),
};

const PHP_LOAD =
  /^(?:require|include)(?:_once)?[\s(]*(?:(__DIR__|dirname\(__FILE__\))\s*\.\s*)?["']([^"'$\n]+)["'][\s)]*;/;

export const php = reader({
  dialect: {
    tokens: tokens(
      COMMENT,
      String.raw`#(?!\[).*|\?>[^]*?(?:<\?|$)|<<<["']?(\w+)[^]*?(?:\n[ \t]*\1\b|$)`,
      String.raw`"(?:[^"\\]|\\[^])*"?|'(?:[^'\\]|\\[^])*'?`,
    ),
    container: new RegExp(String.raw`${TYPE_BLOCK}|_exists\(|(?:\\|\bnamespace)$`),
  },
  separator: "\\",
  visible: (modifiers) => !/\bprivate\b/.test(modifiers),
  implicit: (namespace) => [namespace],
  imports(node, sheet) {
    if (node.type === "namespace_use_declaration") {
      const prefix = node.childForFieldName("body") ? `${node.firstNamedChild?.text}\\` : "";
      for (const clause of node.descendantsOfType("namespace_use_clause")) {
        importByName(sheet, (prefix + clause.firstNamedChild?.text).replace(/^\\/, ""));
      }
    } else if (node.type === "expression_statement") {
      const [, beside, file] = PHP_LOAD.exec(node.text) ?? [];
      if (file) sheet.import(beside ? `.${file}` : file);
    }
    return undefined;
  },
});
