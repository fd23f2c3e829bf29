import type { Static, TSchema } from "typebox";
import { Check } from "typebox/value";
import { parseJson } from "../json.ts";
import { readOptional } from "./files.ts";
import { writeWhole } from "./whole-writes.ts";

const VERSION = 1;
const MAX_BYTES = 16 * 1024 * 1024;

/** For state that is safe to lose: a damaged file, or one in another format, reads as absent. */
export function readCache<S extends TSchema>(path: string, schema: S): Static<S> | undefined {
  const { v, value } = Object(parseJson(readOptional(path, MAX_BYTES) ?? "{}")) as { v?: unknown; value?: unknown };
  return v === VERSION && Check(schema, value) ? value : undefined;
}

export function writeCache(path: string, value: unknown): void {
  writeWhole(path, JSON.stringify({ v: VERSION, value }), { fsync: false });
}
