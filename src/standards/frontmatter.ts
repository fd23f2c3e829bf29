/** Splits a rule into its fields and its text. Editors write frontmatter that is not YAML, so each field is read alone. */
import { parseDocument } from "yaml";

export type Fields = ReadonlyMap<string, unknown>;

export interface Parts {
  /** By lower-case name, without `-` or `_`. */
  fields: Fields;
  /** False when some field is not YAML. */
  valid: boolean;
  body: string;
}

const MAX_FRONTMATTER = 16_000;

export function plainText(text: string): string {
  return text.replace(/\r\n?/g, "\n").trim();
}

export function splitRule(text: string): Parts {
  const [whole, head = ""] = /^---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|$)/s.exec(text.slice(0, MAX_FRONTMATTER)) ?? [];
  const fields = new Map<string, unknown>();
  let valid = true;
  const indent = /^[ \t]*(?=\S)/m.exec(head)?.[0] ?? "";
  for (const field of `\n${head}`.replaceAll(`\n${indent}`, "\n").split(/\n(?=["']?\w[\w-]*["']?[ \t]*:)/)) {
    const [, name, written = ""] = /^["']?([\w-]+)["']?[ \t]*:(.*)$/s.exec(field) ?? [];
    if (!name) continue;
    const value = readYaml(`value: ${written}`) as { value: unknown } | undefined;
    valid &&= value !== undefined;
    fields.set(name.toLowerCase().replace(/[-_]/g, ""), value ? value.value : written.trim());
  }
  // Prose between two rules of a page is no frontmatter.
  const isFrontmatter = whole !== undefined && (fields.size > 0 || head.trim() === "");
  return { fields, valid, body: isFrontmatter ? text.slice(whole.length).trim() : text };
}

/** Undefined for text that is not YAML. */
export function readYaml(text: string): unknown {
  const document = parseDocument(text);
  if (document.errors.length > 0 || document.warnings.length > 0) return undefined;
  try {
    return document.toJS();
  } catch (cause) {
    // An unquoted `*.sql` parses, as an alias of nothing.
    if (cause instanceof ReferenceError) return undefined;
    throw cause;
  }
}

export function textField(fields: Fields, name: string): string {
  const value = fields.get(name) ?? "";
  return typeof value === "object" ? "" : String(value).replace(/\s+/g, " ").trim();
}

/** The patterns of a list, or of a string that commas or lines divide. Commas inside braces belong to the pattern. */
export function globsIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(globsIn);
  if (typeof value !== "string") return [];
  const list = /^\[((?:[^[\]]|\[[^[\]]*\])*)\]$/.exec(value.trim())?.[1] ?? value;
  return (list.replace(/(?:^|\s)#.*/g, "").match(/(?:\{(?:[^{}\n]|\{[^{}\n]*\})*\}|[^,\n])+/g) ?? [])
    .map((glob) =>
      glob
        .trim()
        .replace(/^-\s+/, "")
        .replace(/^["'“‘]|["'”’]$/g, ""),
    )
    .filter(Boolean);
}
