/**
 * Edits JSON by splicing, so that every byte outside the edit stays. The editor of Belay's own settings
 * formats the lines that it touches, which a later removal could not take back.
 */
import { createScanner, getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { Fault } from "../system/fault.ts";
import { isRecord } from "../system/json.ts";
import type { Content } from "./disk.ts";

export type Key = readonly (string | number)[];

/** A space keeps the offsets. */
const plain = (text: string): string => text.replace(/^\uFEFF/, " ");
const endOf = ({ offset, length }: Node): number => offset + length;
const splice = (text: string, from: number, to: number, added = ""): string =>
  text.slice(0, from) + added + text.slice(to);

/** As strict as Pi, which ignores a file with a comment or a trailing comma. `jsonc` allows both. */
export function parseObject(content: Content, path: string, syntax?: "jsonc"): Record<string, unknown> {
  const text = plain(content ?? "");
  const errors: ParseError[] = [];
  let value: unknown;
  try {
    const tree = syntax && parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    if (errors.length > 0) throw new SyntaxError();
    const strict = syntax ? JSON.stringify(tree ? getNodeValue(tree) : {}) : text;
    value = strict.trim() ? JSON.parse(strict) : {};
  } catch (cause) {
    if (!syntax) parseTree(text, errors, { disallowComments: true });
    const line = text.slice(0, errors[0]?.offset).split(/\r\n?|\n/).length;
    const words = errors[0] ? printParseErrorCode(errors[0].error).replace(/(?<=.)[A-Z]/g, " $&") : "syntax";
    throw new Fault(`${path}:${line}: not valid JSON: ${words.toLowerCase()}. Repair it first.`, { cause });
  }
  if (!isRecord(value)) throw new Fault(`${path} must hold a JSON object. Repair it first.`);
  return value;
}

export function memberAt(top: Record<string, unknown>, key: readonly string[], path: string): unknown {
  return key.reduce<unknown>((holder, step, depth) => {
    if (holder === undefined || isRecord(holder)) return holder?.[step];
    throw new Fault(`${path}: "${key.slice(0, depth).join(".")}" must be an object. Repair it first.`);
  }, top);
}

export const isBlankJson = (text: string): boolean => /^\s*(?:\{\s*\}\s*)?$/.test(text);

const COMMENT = String.raw`(?:\/\/[^\r\n]*|\/\*(?:(?!\*\/)[^])*\*\/)`;
const COMMENTS_ON_LINE = new RegExp(String.raw`^(?:[ \t]*${COMMENT})*`);

/** Where the comma after a value is, if it has one. */
function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

/** A comment at the end of a line stays with what it follows. */
const pastComments = (text: string, offset: number): number =>
  offset + (COMMENTS_ON_LINE.exec(text.slice(offset))?.[0].length ?? 0);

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
  if (!nodeAt(text, [])) return withValue(`${text}${/\S *$/.test(text) ? eol : ""}{}${eol}`, key, value);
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
    const start = pastComments(text, parent.offset + 1);
    return splice(text, start, start, member + (parent.length === 2 ? eol + outer : ""));
  }
  const indent = indentAt(text, last.offset);
  const comma = commaAfter(text, last);
  const end = pastComments(text, comma === undefined ? endOf(last) : comma + 1);
  const isInline =
    !text.slice(parent.offset, parent.children?.[0]?.offset).includes("\n") &&
    !text.slice(endOf(last), end).includes("//");
  const member = isInline ? ` ${label}${JSON.stringify(value)}` : eol + indent + label + render(indent);
  if (comma !== undefined) return splice(text, end, end, `${member},`);
  return splice(splice(text, end, end, member), endOf(last), endOf(last), ",");
}

export function withoutValue(text: string, key: Key): string {
  const node = nodeAt(text, key);
  const member = node?.parent?.type === "property" ? node.parent : node;
  const parent = member?.parent;
  if (!member || !parent?.children) return text;
  const index = parent.children.indexOf(member);
  const [previous, next] = [parent.children[index - 1], parent.children[index + 1]];
  const [from, to] = [previous ? endOf(previous) : parent.offset + 1, next?.offset ?? endOf(parent) - 1];
  if (!(text.slice(from, member.offset) + text.slice(endOf(member), to)).includes("/")) {
    if (previous) return splice(text, from, endOf(member));
    return splice(text, next ? member.offset : from, to);
  }

  // The comments on both sides stay, so the member and its comma go one by one.
  const own = commaAfter(text, member);
  const rest = own === undefined ? text : splice(text, own, own + 1);
  const endsLine = /^[\r\n]/.test(rest.slice(endOf(member)));
  const gap = rest.slice(from, member.offset);
  const start = endsLine ? from + gap.replace(/(?:\r?\n)?[ \t]*$/, "").length : member.offset;
  const cut = splice(rest, start, endOf(member));
  const spare = own === undefined && previous ? commaAfter(text, previous) : undefined;
  return spare === undefined ? cut : splice(cut, spare, spare + 1);
}

/** Removes the containers along the key that are empty and that `original` lacks. One with a comment is not empty. */
export function withoutEmpty(text: string, key: readonly string[], original: Content): string {
  const node = key.length > 0 && !nodeAt(original ?? "", key) ? nodeAt(text, key) : undefined;
  return node && /^[[{]\s*[\]}]$/.test(text.slice(node.offset, endOf(node)))
    ? withoutEmpty(withoutValue(text, key), key.slice(0, -1), original)
    : text;
}
