import type { Node } from "web-tree-sitter";
import type { Definition } from "../../outline.ts";
import { CHARACTER, COMMENT, type Dialect, hollow, tokens } from "../hollow.ts";
import { field, type Reader, type Sheet } from "../sheet.ts";

const DIALECT: Dialect = {
  tokens: tokens(
    COMMENT,
    String.raw`r(?<!\w\wr)(#*)"[^]*?(?:"\1|$)`,
    String.raw`"(?:[^"\\]|\\[^])*"?`,
    CHARACTER,
    String.raw`crate::(?<!(?:\w|use )crate::)\w[\w:]*`,
  ),
  container: /(?:^|[\n\]])\s*(?:pub\S* )?(?:unsafe )?(?:impl|trait|mod)\b|(?:::|\buse|\bextern(?: "\w+")?)$/,
};

/** By convention these macros wrap plain items. An `extern` block is the grammar's nameless list of items. */
const CONDITIONAL_ITEMS = /^([ \t]*)cfg_(?!if!)\w+! ?\{/gm;

const KINDS = new Map<string, Definition["kind"]>([
  ["function_item", "function"],
  ["function_signature_item", "function"],
  ["macro_definition", "function"],
  ["struct_item", "class"],
  ["union_item", "class"],
  ["enum_item", "type"],
  ["trait_item", "type"],
  ["type_item", "type"],
  ["const_item", "constant"],
  ["static_item", "constant"],
  ["mod_item", "module"],
]);

interface Scope {
  /** The inline modules around an item. */
  modules: string[];
  owner?: string | undefined;
  /** Items of a trait, or of its implementation, have no `pub` of their own. */
  open?: boolean;
}

/** Restates a path inside inline modules as the file's own module would write it. */
function fromFile(path: string[], modules: string[]): string[] {
  if (modules.length === 0 || (path[0] !== "self" && path[0] !== "super")) return path;
  const rest = path.filter((part) => part !== "self" && part !== "super");
  const up = path.filter((part) => part === "super").length;
  if (up > modules.length) return [...Array<string>(up - modules.length).fill("super"), ...rest];
  return ["self", ...modules.slice(0, modules.length - up), ...rest];
}

function read(root: Node, sheet: Sheet): void {
  const split = (text: string | undefined): string[] => text?.match(/[^:\s]+/g) ?? [];

  function use(node: Node, prefix: string[], scope: Scope): void {
    if (node.type === "use_list" || node.type === "scoped_use_list") {
      const inner = [...prefix, ...split(field(node, "path"))];
      sheet.each(node.childForFieldName("list") ?? node, (child) => use(child, inner, scope));
      return;
    }
    const written = node.type === "use_as_clause" ? field(node, "path") : node.text;
    const path = fromFile([...prefix, ...split(written)], scope.modules);
    const name = path.length > 1 ? path.pop() : undefined;
    // An inline module that takes all of its parent takes nothing from another file.
    if (name === "*" && path.join() === "self") return;
    sheet.import(path.join("::"), [name === undefined || name === "self" ? "*" : name]);
  }

  function items(list: Node | null, scope: Scope): void {
    let attributes = "";
    sheet.each(list, (node) => {
      if (node.type === "attribute_item") attributes += node.text;
      else {
        item(node, scope, attributes);
        attributes = "";
      }
    });
  }

  function item(node: Node, scope: Scope, attributes: string): void {
    const { modules, owner } = scope;
    const kind = KINDS.get(node.type);
    const body = node.childForFieldName("body");
    const name = field(node, "name");
    if (node.type === "use_declaration") use(node.childForFieldName("argument") ?? node, [], scope);
    else if (node.type === "extern_crate_declaration") sheet.import(name);
    else if (node.type === "foreign_mod_item") items(body, scope);
    else if (node.type === "impl_item") {
      const type = field(node, "type")
        ?.split("<")[0]
        ?.split(/[:&\s]/)
        .at(-1);
      items(body, { modules, owner: type, open: node.childForFieldName("trait") !== null });
    } else if (kind === "module" && !body) {
      const file = /#\[path\s*=\s*"([^"]+)"/.exec(attributes)?.[1];
      sheet.import(file ? `./${file}` : ["self", ...modules, name].join("::"));
    } else if (kind && name) {
      const exported =
        scope.open || node.firstChild?.type === "visibility_modifier" || attributes.includes("macro_export");
      const method = kind === "function" && scope.open !== undefined;
      sheet.define(node, { name, kind: method ? "method" : kind, owner, exported });
      if (kind === "module") items(body, { modules: [...modules, name], owner: name });
      if (node.type === "trait_item") items(body, { modules, owner: name, open: exported });
    }
  }

  items(root, { modules: [] });
}

/** A path from the crate's root needs no `use`. It is taken up to its first type, or else to its end. */
function noticePath(token: string, sheet: Sheet): void {
  const [, from, name] = /^(crate(?:::[a-z_]\w*)*)::(\w+)/.exec(token) ?? [];
  if (name) sheet.import(from, [name]);
}

function shorten(text: string, sheet: Sheet): string {
  return hollow(text.replace(CONDITIONAL_ITEMS, "$1extern {"), DIALECT, (token) => noticePath(token, sheet));
}

export const rust: Reader = { shorten, read };
