import type { TSchema } from "typebox";
import { Errors } from "typebox/value";

export interface SchemaProblem {
  path: (string | number)[];
  cause: string;
}

/** The first way in which a value breaks its schema, worded for a person. */
export function firstProblem(schema: TSchema, value: unknown): SchemaProblem | undefined {
  const errors = [...Errors(schema, value)];
  const error = errors.find(({ keyword }) => keyword !== "boolean") ?? errors[0];
  if (!error) return undefined;
  const path = error.instancePath
    .split("/")
    .slice(1)
    .map((step) => (/^\d+$/.test(step) ? Number(step) : step));
  if (error.keyword === "additionalProperties") {
    const unknown = [...path, String(error.params.additionalProperties[0])];
    return { path: unknown, cause: `"${unknown.join(".")}" is not a known key` };
  }
  const rule =
    error.keyword === "enum"
      ? `must be one of ${error.params.allowedValues.map((allowed) => JSON.stringify(allowed)).join(", ")}`
      : error.message;
  return { path, cause: `${path.length > 0 ? `"${path.join(".")}"` : "the content"} ${rule}` };
}
