/** Turns the text of one file into its rules, by the meaning that its own tool gives it. */
import { readYaml, splitRule } from "./frontmatter.ts";
import { readImports } from "./imports.ts";
import type { Format, Trigger } from "./tools.ts";

export interface Reading {
  trigger: Trigger;
  text: string;
  imports: string[];
}

/** One rule, but for Continue's YAML files, which list several. Undefined for such a file that lists none. */
export function readRules(format: Format, path: string, text: string): Reading[] | undefined {
  const { meaning } = format;
  if (meaning && /\.ya?ml$/i.test(path)) {
    const { rules } = Object(readYaml(text)) as { rules?: unknown };
    if (!Array.isArray(rules)) return undefined;
    return rules.map((entry) => {
      const written: object = typeof entry === "string" ? { rule: entry } : Object(entry);
      const fields = new Map(Object.entries(written).map(([name, value]) => [name.toLowerCase(), value as unknown]));
      const body = String(fields.get("rule") ?? "").trim();
      return { trigger: meaning({ fields, valid: true, body }), text: body, imports: [] };
    });
  }
  const parts = meaning && splitRule(text);
  const body = parts?.body ?? text;
  const trigger: Trigger = meaning && parts ? meaning(parts) : { when: "always" };
  return [{ trigger, ...(format.imports ? readImports(body) : { text: body, imports: [] }) }];
}
