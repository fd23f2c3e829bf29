import { readFileSync } from "node:fs";

/** A file from prompts/, with each `{{name}}` filled in once, so that a value can never act as a template. */
export function prompt(name: string, values: Readonly<Record<string, string | number>> = {}): string {
  const template = readFileSync(new URL(`../../prompts/${name}.md`, import.meta.url), "utf8").trim();
  return template.replace(/\{\{(\w+)\}\}/g, (_whole, key: string) => {
    if (values[key] === undefined) throw new Error(`prompts/${name}.md needs a value for ${key}`);
    return String(values[key]);
  });
}
