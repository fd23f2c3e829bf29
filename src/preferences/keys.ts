/** The settings as keys that a person names and values that a person types. All of it is read from the schema. */

import { type ParseError, parse } from "jsonc-parser";
import { KINDS } from "../evidence/kinds.ts";
import { Fault } from "../system/fault.ts";
import { firstProblem } from "../system/schema.ts";
import { ModeSchema, SettingsFileSchema } from "../system/settings/schema.ts";
import { listOf } from "../system/text/wording.ts";

/** The part of JSON Schema that the settings use. */
export interface Schema {
  type?: string;
  description?: string;
  default?: unknown;
  const?: unknown;
  enum?: unknown[];
  anyOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  patternProperties?: Record<string, Schema>;
  required?: string[];
  minimum?: number;
  exclusiveMinimum?: number;
  maximum?: number;
  maxItems?: number;
  maxLength?: number;
}

/** A setting, or a group of them where the schema has properties. */
export interface Key {
  path: string[];
  name: string;
  schema: Schema;
}

/** The file's schema, with a key for the mode of each kind of evidence. */
function wholeSchema(): Schema {
  const file = SettingsFileSchema as Schema;
  const modes = KINDS.map(({ id, asks, defaultMode }) => [
    id,
    { ...ModeSchema, default: defaultMode, description: asks },
  ]);
  const { evidence } = file.properties ?? {};
  const properties = { ...evidence?.properties, ...Object.fromEntries(modes) };
  return { ...file, properties: { ...file.properties, evidence: { ...evidence, properties } } };
}

export const ALL_SETTINGS: Key = { path: [], name: "", schema: wholeSchema() };

const BOOLEANS = new Map(Object.entries({ true: true, on: true, yes: true, false: false, off: false, no: false }));

export function childrenOf({ path, schema }: Key): Key[] {
  return Object.entries(schema.properties ?? {}).map(([step, child]) => ({
    path: [...path, step],
    name: [...path, step].join("."),
    schema: child,
  }));
}

export function leavesOf(key: Key): Key[] {
  return key.schema.properties ? childrenOf(key).flatMap(leavesOf) : [key];
}

export function keyNamed(name: string): Key {
  const plain = (text: string): string => text.toLowerCase().replace(/[-_]/g, "");
  let key = ALL_SETTINGS;
  for (const step of name.split(".")) {
    const children = childrenOf(key);
    const child = children.find(({ path }) => plain(path.at(-1) ?? "") === plain(step));
    if (!child) {
      const like = leavesOf(key).filter((leaf) => step && plain(leaf.name).includes(plain(step)));
      const others = [like, children, [key]].find(({ length }) => length > 0) ?? [];
      throw new Fault(
        `"${name}" is not a setting. Choose from ${listOf(
          others.map((other) => other.name),
          30,
        )}.`,
      );
    }
    key = child;
  }
  return key;
}

/** The values of a key that has only a few. */
export function choicesOf({ schema }: Key): unknown[] | undefined {
  return schema.type === "boolean" ? [true, false] : schema.enum;
}

export function isWordList({ schema }: Key): boolean {
  return schema.items?.type === "string";
}

/** Undefined for `default`. A value that the schema does not allow is a fault. */
export function readValue(key: Key, typed: string): unknown {
  const text = typed.trim();
  if (text.toLowerCase() === "default") return undefined;
  const value = interpret(key, text);
  const problem = firstProblem(
    SettingsFileSchema,
    key.path.reduceRight((inner, step) => ({ [step]: inner }), value),
  );
  if (problem) throw new Fault(`${problem.cause.replace(/must be boolean$/, "must be true or false")}.`);
  return value;
}

function interpret(key: Key, text: string): unknown {
  const { type, enum: choices } = key.schema;
  if (choices) return choices.find((choice) => String(choice).toLowerCase() === text.toLowerCase()) ?? text;
  if (type === "boolean") return BOOLEANS.get(text.toLowerCase()) ?? text;
  if (type === "string") return text;
  if (type === "number" || type === "integer") return text && Number.isFinite(Number(text)) ? Number(text) : text;
  if (isWordList(key) && !text.startsWith("[")) return text.split(/[\s,]+/).filter(Boolean);
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true });
  if (errors.length === 0) return value;
  const inside = childrenOf(key).map(({ name }) => name);
  throw new Fault(
    inside.length > 0
      ? `"${key.name}" is a group. Set one of ${listOf(inside, 30)}.`
      : `"${key.name}" takes JSON, and this is not valid JSON.`,
  );
}

/** On one line, and as it would be typed. */
export function showValue(value: unknown): string {
  if (value === undefined) return "not set";
  return typeof value === "string" && !/[\r\n]/.test(value) ? value : JSON.stringify(value);
}
