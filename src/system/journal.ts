import { appendFileSync, mkdirSync, truncateSync } from "node:fs";
import { dirname } from "node:path";
import type { Static, TObject } from "typebox";
import { Check } from "typebox/value";
import { errorText, Fault } from "./fault.ts";
import { readOptional } from "./files.ts";
import { firstProblem } from "./schema.ts";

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

/** Only a last line that a crash cut short is dropped; any other damage is reported. */
export function parseJournal<S extends EventSchemas>(text: string, path: string, schemas: S): Stamped<EventOf<S>>[] {
  const events: Stamped<EventOf<S>>[] = [];
  for (const [index, line] of withoutTornLine(text).split("\n").entries()) {
    if (line.trim() === "") continue;
    const damaged = (cause: string): Fault => new DamagedJournal(path, index + 1, cause);
    const parsed = parseLine(line);
    if ("error" in parsed) throw damaged(`not valid JSON (${parsed.error})`);
    const { v, type } = Object(parsed.value) as { v?: unknown; type?: unknown };
    if (typeof v === "number" && v > VERSION) {
      throw new Fault(`${path}:${index + 1}: written by a newer Belay (format ${v}). Update Belay.`);
    }
    const schema = v === VERSION && Object.hasOwn(schemas, String(type)) ? schemas[String(type)] : undefined;
    if (!schema) throw damaged("not an event that Belay knows");
    if (!Check(schema, parsed.value)) throw damaged(firstProblem(schema, parsed.value)?.cause ?? "not a valid event");
    events.push(parsed.value as Stamped<EventOf<S>>);
  }
  return events;
}

export function readJournal<S extends EventSchemas>(path: string, schemas: S): Stamped<EventOf<S>>[] {
  return parseJournal(readOptional(path, MAX_JOURNAL_BYTES) ?? "", path, schemas);
}

/** Appends in one write and flushes it. The caller holds the lock. */
export function appendToJournal(path: string, events: readonly { type: string }[]): void {
  mkdirSync(dirname(path), { recursive: true });
  const text = readOptional(path, MAX_JOURNAL_BYTES) ?? "";
  const whole = withoutTornLine(text);
  if (whole !== text) truncateSync(path, Buffer.byteLength(whole));
  const at = new Date().toISOString();
  const lines = events.map((event) => `${JSON.stringify({ v: VERSION, at, ...event })}\n`).join("");
  appendFileSync(path, whole === "" || whole.endsWith("\n") ? lines : `\n${lines}`, { flush: true });
}

function withoutTornLine(text: string): string {
  const end = text.lastIndexOf("\n") + 1;
  return end === text.length || "value" in parseLine(text.slice(end)) ? text : text.slice(0, end);
}

function parseLine(line: string): { value: unknown } | { error: string } {
  try {
    return { value: JSON.parse(line.trim()) };
  } catch (cause) {
    return { error: errorText(cause) };
  }
}
