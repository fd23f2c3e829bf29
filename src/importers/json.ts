import { type ParseError, parse } from "jsonc-parser";
import type { Original } from "./pieces.ts";

/** Empty, with the problem added, for a file that is not JSON. */
export function jsonIn({ path, text }: Pick<Original, "path" | "text">, problems: string[]): Record<string, unknown> {
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (!errors[0]) return Object(value);
  problems.push(`${path}:${text.slice(0, errors[0].offset).split("\n").length}: not valid JSON.`);
  return {};
}
