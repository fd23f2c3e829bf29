import type { Node } from "web-tree-sitter";
import { CHARACTER, COMMENT, type Dialect, hollow, STRING, tokens } from "../hollow.ts";
import { field, type Reader, type Sheet } from "../sheet.ts";

const DIALECT: Dialect = { tokens: tokens(COMMENT, STRING, CHARACTER, "`[^`]*`"), container: /\binterface$/ };

const SELECTOR = /(?<![\w.])([a-z]\w*)\.(\p{Lu}[\p{L}\p{N}_]*)/gu;

/** Go imports a package whole, so the names taken from it are those written after its own. */
function selectorsIn(text: string): Map<string, Set<string>> {
  const found = new Map<string, Set<string>>();
  for (const [, qualifier = "", name = ""] of text.matchAll(SELECTOR)) {
    found.set(qualifier, (found.get(qualifier) ?? new Set()).add(name));
  }
  return found;
}

function read(root: Node, sheet: Sheet): void {
  const selectors = selectorsIn(sheet.text);
  const named = (name: string | undefined) => ({ name, exported: /^\p{Lu}/u.test(name ?? "") });

  function declaration(node: Node, parent?: Node): void {
    // The keyword belongs to the signature unless it opens a group.
    const outer = parent?.startPosition.row === node.startPosition.row ? parent : node;
    switch (node.type) {
      case "import_spec": {
        const path = field(node, "path")?.slice(1, -1) ?? "";
        const qualifier =
          field(node, "name") ??
          path
            .replace(/[./]v\d+$/, "")
            .split(/[/-]/)
            .at(-1);
        sheet.import(path, selectors.get(qualifier ?? ""));
        break;
      }
      case "function_declaration":
        sheet.define(node, { ...named(field(node, "name")), kind: "function" });
        break;
      case "method_declaration": {
        const owner = field(node.childForFieldName("receiver")?.firstNamedChild, "type")?.match(/[\p{L}\p{N}_]+/u)?.[0];
        sheet.define(node, { ...named(field(node, "name")), kind: "method", owner });
        break;
      }
      case "type_spec":
      case "type_alias": {
        const owner = field(node, "name");
        const type = node.childForFieldName("type");
        const open = type?.type === "interface_type";
        const body = open || type?.type === "struct_type" ? type?.child(1) : undefined;
        sheet.define(outer, { ...named(owner), kind: type?.type === "struct_type" ? "class" : "type", body });
        if (open)
          sheet.each(type, (item) => sheet.define(item, { ...named(field(item, "name")), kind: "method", owner }));
        break;
      }
      case "const_spec":
      case "var_spec":
        for (const name of node.childrenForFieldName("name")) {
          if (name.isNamed && name.text !== "_") sheet.define(outer, { ...named(name.text), kind: "constant" });
        }
        break;
      default:
        if (/^(?:import|type|const|var)_(?:declaration|spec_list)$/.test(node.type)) {
          sheet.each(node, (child) => declaration(child, node));
        }
    }
  }

  sheet.each(root, declaration);
}

export const go: Reader = { shorten: (text) => hollow(text, DIALECT), read };
