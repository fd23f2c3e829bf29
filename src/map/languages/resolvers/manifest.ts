/** Other tools' configuration, which may be broken or of any shape. What cannot be used counts as absent. */
import { parse as parseJsonc } from "jsonc-parser";
import { parse as parseToml, TomlError } from "smol-toml";
import { isRecord } from "../../../system/json.ts";

export type Table = Record<string, unknown>;

export function table(value: unknown): Table {
  return isRecord(value) ? value : {};
}

export function list(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [value];
}

export function strings(value: unknown): string[] {
  return list(value).filter((item) => typeof item === "string");
}

export function jsonTable(text: string | undefined): Table {
  try {
    return table(parseJsonc(text ?? ""));
  } catch (cause) {
    // The parser passes over syntax errors, but recurses as deep as the text nests.
    if (cause instanceof RangeError) return {};
    throw cause;
  }
}

export function tomlTable(text: string | undefined): Table {
  try {
    return parseToml(text ?? "");
  } catch (cause) {
    if (cause instanceof TomlError) return {};
    throw cause;
  }
}

/** The value for a name among keys that may hold one `*`, as in `paths` and `exports`. The longest prefix wins. */
export function matchPattern(patterns: Table, name: string): { value: unknown; fill(target: string): string } {
  if (Object.hasOwn(patterns, name)) return { value: patterns[name], fill: (target) => target };
  let best: { value: unknown; star: string; rank: number } | undefined;
  for (const [key, value] of Object.entries(patterns)) {
    const at = key.indexOf("*");
    if (at < 0 || !name.startsWith(key.slice(0, at)) || !name.slice(at).endsWith(key.slice(at + 1))) continue;
    const rank = at * 1000 + key.length;
    if (!best || rank > best.rank) best = { value, rank, star: name.slice(at, name.length - (key.length - at - 1)) };
  }
  return { value: best?.value, fill: (target) => target.replaceAll("*", () => best?.star ?? "") };
}
