import type { Node } from "web-tree-sitter";
import { field, type Reader, type Sheet } from "../sheet.ts";

const LOAD = /^[ \t]*(?:require(_relative)?|autoload[ (]+:(\w+),)[ (]*["']([^"'#\n]+)["']/gm;
const BODY_OPENS =
  /^([ \t]*)(?:def [^(=;]+=?(?:\(.*\))?|(?:RSpec\.)?(?:describe|context|it|test|shared_\w+)\b.* do(?: \|.*\|)?)$/;

/** Empties methods and test blocks whose `end` is the first line back at their own indentation. */
function shorten(text: string, sheet: Sheet): string {
  for (const [, relative, name, file = ""] of text.matchAll(LOAD)) {
    sheet.import(relative && !file.startsWith(".") ? `./${file}` : file, [name ?? "*"]);
  }
  const lines = text.split("\n");
  for (let row = 0; row < lines.length; row++) {
    const line = lines[row] ?? "";
    const indent = line.length < 300 && !line.endsWith(",") ? BODY_OPENS.exec(line)?.[1] : undefined;
    if (indent === undefined) continue;
    const inside = (next: string): boolean => {
      const column = next.search(/\S/);
      return column < 0 || column > indent.length || /^\s*(?:rescue|ensure|else)\b/.test(next);
    };
    let end = row + 1;
    while (end < lines.length && inside(lines[end] ?? "")) end++;
    if (lines[end] === `${indent}end`) lines.fill("", row + 1, end);
    row = end - 1;
  }
  return lines.join("\n");
}

function read(root: Node, sheet: Sheet): void {
  function members(body: Node | null, owner?: string): void {
    let open = true;
    const visit = (node: Node, exported: boolean): void => {
      const name = node.childForFieldName("name");
      switch (node.type) {
        case "class":
        case "module": {
          const [own, qualifier] = (name?.text ?? "").split("::").reverse();
          const body = (node.childForFieldName("superclass") ?? name)?.nextSibling;
          sheet.define(node, { name: own, kind: node.type, owner: qualifier || owner, exported: true, body });
          members(node.childForFieldName("body"), own);
          break;
        }
        case "singleton_class":
          members(node.childForFieldName("body"), owner);
          break;
        case "method":
        case "singleton_method":
          sheet.define(node, {
            name: name?.text,
            kind: owner ? "method" : "function",
            owner,
            exported: exported || node.type === "singleton_method",
            body: (node.childForFieldName("parameters") ?? name)?.nextSibling,
          });
          break;
        case "assignment":
          if (node.firstChild?.type === "constant") {
            sheet.define(node, { name: field(node, "left"), kind: "constant", owner, exported: true });
          }
          break;
        case "identifier":
          if (/^(?:private|protected|public)$/.test(node.text)) open = node.text !== "private";
          break;
        case "call":
          sheet.each(node.childForFieldName("arguments"), (argument) => {
            if (argument.type.endsWith("method")) visit(argument, field(node, "method") !== "private");
          });
          break;
        default:
          if (/^(?:if|unless|then|else|begin)$/.test(node.type)) sheet.each(node, (child) => visit(child, open));
      }
    };
    sheet.each(body, (node) => visit(node, open));
  }

  members(root);
}

export const ruby: Reader = { shorten, read };
