import { createRequire } from "node:module";
import type { ParseError } from "jsonc-parser";
import { spell, stepOver } from "./spans.ts";
import { languageOf, tokenize } from "./tokens.ts";

/** The part of a file that decides what a check does. Two texts with the same view are the same to the check. */
export type View = (text: string) => unknown;

// Most changes touch no configuration, so the parsers load on first use.
const require = createRequire(import.meta.url);
const MAX_DEPTH = 50;

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Date);
}

export function pick(value: unknown, ...keys: readonly string[]): unknown {
  return keys.reduce((at, key) => (isRecord(at) && Object.hasOwn(at, key) ? at[key] : undefined), value);
}

/** Keys sorted and empty parts dropped, so that an absent file equals one that says nothing relevant. */
export function canonical(value: unknown, depth = 0): unknown {
  if (depth > MAX_DEPTH) return "…";
  if (typeof value === "bigint") return String(value);
  if (Array.isArray(value)) return value.length > 0 ? value.map((item) => canonical(item, depth + 1) ?? []) : undefined;
  if (!isRecord(value)) return value;
  const entries = Object.keys(value)
    .sort()
    .map((key) => [
      key,
      Array.isArray(value[key]) && depth > 0
        ? value[key].map((item) => canonical(item, depth + 1))
        : canonical(value[key], depth + 1),
    ])
    .filter(([, item]) => item !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** Undefined for text that does not parse. */
export function parseJson(text: string): unknown {
  const { parse }: typeof import("jsonc-parser") = require("jsonc-parser");
  const errors: ParseError[] = [];
  try {
    const value: unknown = parse(text.replace(/^\ufeff/, ""), errors, { allowTrailingComma: true });
    return errors.length === 0 ? value : undefined;
  } catch (cause) {
    if (cause instanceof RangeError) return undefined;
    throw cause;
  }
}

function parseToml(text: string): unknown {
  const { parse, TomlError }: typeof import("smol-toml") = require("smol-toml");
  try {
    return parse(text.replace(/^\ufeff/, ""), { integersAsBigInt: "asNeeded" });
  } catch (cause) {
    if (cause instanceof TomlError) return undefined;
    throw cause;
  }
}

/** Lines that are neither blank nor a `#` comment. */
export function lines(text: string): string[] {
  const all = text.replace(/^\ufeff/, "").split("\n");
  return all.map((line) => line.trimEnd()).filter((line) => line !== "" && !/^#(?!!)/.test(line.trimStart()));
}

/** A file that does not parse is compared as text: a fault is never a pass. */
function structured(parse: (text: string) => unknown): (select: (value: unknown) => unknown) => View {
  return (select) => (text) => {
    const value = parse(text);
    return value === undefined ? lines(text) : select(value);
  };
}

export const json = structured(parseJson);
export const toml = structured(parseToml);

/** Everything but comments and layout. */
export function whole(path: string): View {
  const language = languageOf(path);
  if (language) {
    return (text) => {
      const source = tokenize(text, language);
      return spell(source, [0, source.tokens.length]) || undefined;
    };
  }
  if (path.endsWith(".toml")) return toml((value) => value);
  return /\.jsonc?$|rc$/.test(path) ? json((value) => value) : lines;
}

export function iniSections(wanted: RegExp): View {
  return (text) => {
    let keep = false;
    return lines(text).filter((line) => {
      if (line.startsWith("[")) keep = wanted.test(line.slice(1));
      return keep;
    });
  };
}

export function matchingLines(wanted: RegExp): View {
  return (text) => lines(text).filter((line) => wanted.test(line.trimStart()));
}

/** Each statement or property that starts with a wanted name, with its block. */
export function codeBlocks(
  language: "js" | "python" | "java",
  wanted: (tokens: readonly string[], at: number) => boolean,
): View {
  return (text) => {
    const source = tokenize(text, language);
    const { tokens, lineStarts } = source;
    const found: string[] = [];
    for (let from = 0; from < tokens.length; from++) {
      if (!wanted(tokens, from)) continue;
      let to = from + 1;
      while (to < tokens.length && !/^[;,)\]}]$/.test(tokens[to] ?? "")) {
        if (lineStarts.has(to) && !/^[.{:]$/.test(tokens[to] ?? "") && !/^[:=]$/.test(tokens[to - 1] ?? "")) break;
        to = stepOver(source, to);
        if (tokens[to - 1] === "}") break;
      }
      found.push(spell(source, [from, Math.min(to, tokens.length)]));
      from = to - 1;
    }
    return found;
  };
}

/** The test plugins of a `pom.xml`, less their versions, and the properties that switch tests off. */
export function mavenTests(text: string): string[] {
  const xml = text
    .split("<!--")
    .map((part, index) => (index === 0 ? part : part.slice(part.indexOf("-->") + 3)))
    .join("")
    .replace(/\s+/g, "");
  const plugins = xml
    .split("<plugin>")
    .slice(1)
    .map((part) => part.split("</plugin>", 1)[0] ?? "")
    .filter((plugin) => /surefire|failsafe/.test(plugin) && /<configuration>|<executions>/.test(plugin))
    .map((plugin) => plugin.replace(/<version>[^<]*<\/version>/g, ""));
  const switches = /<(?:skipTests|skipITs|maven\.test\.[\w.]{1,30}|testFailureIgnore|testSourceDirectory|test)>[^<]*/g;
  return [...plugins, ...(xml.match(switches) ?? [])];
}
