/** Edits one table or top-level key of a TOML file by whole lines, so that every other byte stays. */
import { isDeepStrictEqual } from "node:util";
import { parse, stringify, TomlError } from "smol-toml";
import { Fault } from "../system/fault.ts";
import { isRecord } from "../system/json.ts";

type Table = Record<string, unknown>;

/** A header, a key with its value, a comment or a blank line. */
interface Statement {
  text: string;
  isHeader: boolean;
  /** From the top of the file; empty for a comment or a blank line. */
  key: string[];
}

/** The clone has ordinary prototypes, and so compares equal to what JSON gives. */
const read = (text: string): Table =>
  structuredClone(parse(text.replace(/^\uFEFF/, ""), { integersAsBigInt: "asNeeded" }));

function tryRead(text: string): Table | undefined {
  try {
    return read(text);
  } catch (cause) {
    if (cause instanceof TomlError) return undefined;
    throw cause;
  }
}

export function parseToml(text: string, path: string): Table {
  try {
    return read(text);
  } catch (cause) {
    if (!(cause instanceof TomlError)) throw cause;
    const words = cause.message.split("\n")[0]?.replace(/^.*?: /, "");
    throw new Fault(`${path}:${cause.line}: not valid TOML: ${words}. Repair it first.`, { cause });
  }
}

function onlyKeyOf(value: unknown): string[] {
  const [first, second] = isRecord(value) ? Object.entries(value) : [];
  return first && !second ? [first[0], ...onlyKeyOf(first[1])] : [];
}

/** A statement ends with the first line at which it parses, so a header inside a string is not taken for one. */
function statementsOf(source: string): Statement[] {
  const statements: Statement[] = [];
  let [text, table] = ["", [] as string[]];
  for (const line of source.split(/(?<=\n)/)) {
    text += line;
    const parsed = tryRead(text);
    if (!parsed) continue;
    const [own, isHeader] = [onlyKeyOf(parsed), text.trimStart().startsWith("[")];
    if (isHeader) table = own;
    statements.push({ text, isHeader, key: isHeader || own.length === 0 ? own : [...table, ...own] });
    text = "";
  }
  return statements;
}

function spliced(source: string, key: readonly string[], value: Table | undefined): string {
  const eol = source.includes("\r\n") ? "\r\n" : "\n";
  const nested = key.reduceRight<unknown>((inner, step) => ({ [step]: inner }), value);
  let table = value ? `${stringify(nested).trim()}\n`.replaceAll("\n", eol) : "";
  const kept: string[] = [];
  let isFirst = true;
  for (const statement of statementsOf(source)) {
    if (!key.every((step, depth) => statement.key[depth] === step)) {
      kept.push(statement.text);
      continue;
    }
    if (table && isFirst && statement.isHeader) {
      kept.push(table);
      table = "";
    } else if (statement.isHeader && kept.at(-1) === eol) kept.pop();
    isFirst = false;
  }
  const text = kept.join("");
  if (!table) return text;
  return text + (text && (text.endsWith("\n") ? eol : eol + eol)) + table;
}

/** Sets a plain top-level value, or removes it for undefined. A new one goes first, since it must precede every header. */
export function withTopKey(source: string, name: string, value: unknown): string {
  // An editor looks for its schema directive on the first line.
  const [lead = ""] = /^\uFEFF?(?:#:.*\r?\n)*/.exec(source) ?? [];
  const eol = source.includes("\r\n") ? "\r\n" : "\n";
  const line = value === undefined ? "" : stringify({ [name]: value }).trim() + eol;
  const statements = statementsOf(source.slice(lead.length));
  const old = statements.find(({ key }) => key[0] === name);
  return lead + (old ? "" : line) + statements.map((one) => (one === old ? line : one.text)).join("");
}

/** What the file says with the table set or gone. A holder that is left empty says nothing. */
function settled(holder: unknown, [step = "", ...rest]: readonly string[], value: unknown): Table {
  const { [step]: old, ...others } = isRecord(holder) ? holder : {};
  const inner = rest.length > 0 ? settled(old, rest, value) : value;
  return Object.keys(inner ?? {}).length > 0 ? { ...others, [step]: inner } : others;
}

/** Sets a table, or removes it for undefined. */
export function withTable(source: string, key: readonly string[], value: Table | undefined, path: string): string {
  const wanted = settled(parseToml(source, path), key, value);
  const bom = source.startsWith("\uFEFF") ? "\uFEFF" : "";
  const text = bom + spliced(source.slice(bom.length), key, value);
  const result = tryRead(text);
  const now = key.reduce<unknown>((holder, step) => Object(holder)[step], result);
  if (result && isDeepStrictEqual(settled(result, key, now), wanted)) return text;
  throw new Fault(
    `${path}: "${key[0]}" is an inline table, which setup cannot edit. Write each of its entries as [${key[0]}.<name>] first.`,
  );
}
