import { readFileSync, truncateSync } from "node:fs";
import type { Static, TObject } from "typebox";
import { Check, Errors, Pointer } from "typebox/value";
import { errorText, Fault } from "../fault.ts";
import { firstProblem } from "../schema.ts";
import { readOptional } from "./files.ts";
import { appendWhole } from "./whole-writes.ts";

const VERSION = 1;
export const MAX_JOURNAL_BYTES = 64 * 1024 * 1024;

/** The fields of each type of event. */
export type EventSchemas = Readonly<Record<string, TObject>>;
export type EventOf<S extends EventSchemas> = { [T in keyof S]: { type: T } & Static<S[T]> }[keyof S];
export type Stamped<E> = E & { at: string };

export class DamagedJournal extends Fault {
  readonly path: string;

  constructor(path: string, line: number, cause: string) {
    super(`${path}:${line}: ${cause}. Repair that line, or run \`belay abandon\` to set this journal aside whole.`);
    this.path = path;
  }
}

/** A later Belay adds types of event, and words to the lists in them, without a new format. Nothing is damaged. */
function newerJournal(path: string, line: number, what: string): Fault {
  return new Fault(`${path}:${line}: written by a newer Belay (${what}). Update Belay: \`belay update\`.`);
}

function onlyHasNewWords(schema: TObject, event: unknown): boolean {
  return [...Errors(schema, event)].every(
    ({ keyword, instancePath }) => keyword === "enum" && typeof Pointer.Get(event, instancePath) === "string",
  );
}

/** Only a last line that a crash cut short is dropped; any other damage is reported. */
export function parseJournal<S extends EventSchemas>(text: string, path: string, schemas: S): Stamped<EventOf<S>>[] {
  const events: Stamped<EventOf<S>>[] = [];
  for (const [index, line] of withoutTornLine(text)
    .split(/\r\n?|\n/)
    .entries()) {
    if (line.trim() === "") continue;
    const damaged = (cause: string): Fault => new DamagedJournal(path, index + 1, cause);
    const parsed = parseLine(line);
    if ("error" in parsed) throw damaged(`not valid JSON (${parsed.error})`);
    const { v, at, type } = Object(parsed.value) as Record<string, unknown>;
    if (typeof v === "number" && v > VERSION) throw newerJournal(path, index + 1, `format ${v}`);
    if (v !== VERSION || typeof type !== "string") throw damaged("not an event that Belay knows");
    if (typeof at !== "string") throw damaged('"at" must be a time');
    const schema = Object.hasOwn(schemas, type) ? schemas[type] : undefined;
    if (!schema || !Check(schema, parsed.value)) {
      if (!schema || onlyHasNewWords(schema, parsed.value)) throw newerJournal(path, index + 1, `a "${type}" event`);
      throw damaged(firstProblem(schema, parsed.value)?.cause ?? "not a valid event");
    }
    events.push(parsed.value as Stamped<EventOf<S>>);
  }
  return events;
}

export function readJournal<S extends EventSchemas>(path: string, schemas: S): Stamped<EventOf<S>>[] {
  return parseJournal(readOptional(path, MAX_JOURNAL_BYTES) ?? "", path, schemas);
}

/** Appends all of the events or none, and flushes them. The caller holds the lock. */
export function appendToJournal(path: string, events: readonly { type: string }[]): void {
  const text = readOptional(path, MAX_JOURNAL_BYTES) ?? "";
  const whole = withoutTornLine(text);
  // Latin-1 has one character for each byte, so the offset is right whatever an editor did to the encoding.
  if (whole !== text) truncateSync(path, lastLineStart(readFileSync(path, "latin1")));
  const at = new Date().toISOString();
  const lines = events.map((event) => `${JSON.stringify({ v: VERSION, at, ...event })}\n`).join("");
  appendWhole(path, whole === "" || whole.endsWith("\n") ? lines : `\n${lines}`);
}

function lastLineStart(text: string): number {
  return Math.max(text.lastIndexOf("\n"), text.lastIndexOf("\r")) + 1;
}

function withoutTornLine(text: string): string {
  const start = lastLineStart(text);
  return isTorn(text.slice(start)) ? text.slice(0, start) : text;
}

/** A crash leaves an object that never closes, or zeros. Anything else was put there, and must not be cut off. */
function isTorn(line: string): boolean {
  if (line.endsWith("\0")) return true;
  if (!line.startsWith("{")) return false;
  let depth = 0;
  for (const [token] of line.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"?|[{}]/gs)) {
    if (token === "{") depth++;
    if (token === "}" && --depth === 0) return false;
  }
  return true;
}

function parseLine(line: string): { value: unknown } | { error: string } {
  try {
    return { value: JSON.parse(line.trim()) };
  } catch (cause) {
    return { error: errorText(cause) };
  }
}
