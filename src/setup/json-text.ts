/**
 * Edits strict JSON by splicing, so that every byte outside the edit stays. The editor of Belay's own settings
 * formats the lines that it touches, which a later removal could not take back.
 */
import { type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { Fault } from "../system/fault.ts";
import type { Content } from "./disk.ts";

export type Key = readonly (string | number)[];

/** A space keeps the offsets. */
const plain = (text: string): string => text.replace(/^\uFEFF/, " ");
const endOf = ({ offset, length }: Node): number => offset + length;
const splice = (text: string, from: number, to: number, added = ""): string =>
  text.slice(0, from) + added + text.slice(to);

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** As strict as Pi, which ignores a file with a comment or a trailing comma. */
export function parseObject(content: Content, path: string): Record<string, unknown> {
  const text = plain(content ?? "");
  let value: unknown;
  try {
    value = text.trim() ? JSON.parse(text) : {};
  } catch (cause) {
    const errors: ParseError[] = [];
    parseTree(text, errors, { disallowComments: true });
    const line = text.slice(0, errors[0]?.offset).split(/\r\n?|\n/).length;
    const words = errors[0] ? printParseErrorCode(errors[0].error).replace(/(?<=.)[A-Z]/g, " $&") : "syntax";
    throw new Fault(`${path}:${line}: not valid JSON: ${words.toLowerCase()}. Repair it first.`, { cause });
  }
  if (!isObject(value)) throw new Fault(`${path} must hold a JSON object. Repair it first.`);
  return value;
}

/** Of two equal keys the last counts, as for JSON.parse. */
function nodeAt(text: string, key: Key): Node | undefined {
  return key.reduce<Node | undefined>(
    (node, step) =>
      typeof step === "number"
        ? node?.children?.[step]
        : node?.children?.findLast(({ children }) => children?.[0]?.value === step)?.children?.[1],
    parseTree(plain(text)),
  );
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1))?.[0] ?? "";
}

/** Sets a value. An index past the end appends, and missing containers are made. */
export function withValue(text: string, key: Key, value: unknown): string {
  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  if (!text.trim()) return withValue(`${text}{}${eol}`, key, value);
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const render = (indent: string): string => JSON.stringify(value, null, unit).replaceAll("\n", eol + indent);
  const old = nodeAt(text, key);
  if (old) return splice(text, old.offset, endOf(old), render(indentAt(text, old.offset)));

  const [above, step = ""] = [key.slice(0, -1), key.at(-1)];
  const parent = nodeAt(text, above);
  if (!parent) return withValue(text, above, typeof step === "number" ? [value] : { [step]: value });
  const label = typeof step === "number" ? "" : `${JSON.stringify(step)}: `;
  const last = parent.children?.at(-1);
  if (!last) {
    const outer = indentAt(text, parent.offset);
    const member = eol + outer + unit + label + render(outer + unit);
    return splice(text, parent.offset + 1, parent.offset + 1, member + (parent.length === 2 ? eol + outer : ""));
  }
  const indent = indentAt(text, last.offset);
  const isInline = !text.slice(parent.offset, parent.children?.[0]?.offset).includes("\n");
  const member = isInline ? ` ${label}${JSON.stringify(value)}` : eol + indent + label + render(indent);
  return splice(text, endOf(last), endOf(last), `,${member}`);
}

export function withoutValue(text: string, key: Key): string {
  const node = nodeAt(text, key);
  const member = node?.parent?.type === "property" ? node.parent : node;
  const parent = member?.parent;
  if (!member || !parent?.children) return text;
  const index = parent.children.indexOf(member);
  const [previous, next] = [parent.children[index - 1], parent.children[index + 1]];
  if (previous) return splice(text, endOf(previous), endOf(member));
  return next ? splice(text, member.offset, next.offset) : splice(text, parent.offset + 1, endOf(parent) - 1);
}
