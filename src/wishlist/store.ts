/** The wishlist's files. Only their owner can read them. Functions named `...Locked` expect `withWishlist`. */
import { createHash, randomBytes, randomUUID } from "node:crypto";
import {
  appendFileSync,
  closeSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { Fault } from "../system/fault.ts";
import { parseJson } from "../system/json.ts";
import { readOptional } from "../system/storage/files.ts";
import { withLock } from "../system/storage/lock.ts";
import { type Gap, gapsOf } from "./gaps.ts";
import { FILES, isCollecting } from "./places.ts";
import { type Decision, type GapEvent, isDecision, isEvent, NOTE_CHARS } from "./records.ts";
import { sanitise } from "./sanitise.ts";

const MB = 1024 * 1024;
export const LIMITS = { events: 64 * MB, decisions: 8 * MB };
export type LogName = keyof typeof LIMITS;
/** Room for the longest line, so that a log which is not called full takes any one more. */
const LINE_BYTES = 8 * 1024;

export class LogFull extends Fault {
  constructor(log: LogName) {
    super(
      `The wishlist's log of ${log} is full (${LIMITS[log] / MB} MB), so nothing is added to it. \`belay wishlist archive\` starts a new one.`,
    );
  }
}

export interface Wishlist {
  events: GapEvent[];
  decisions: Decision[];
  gaps: Gap[];
  /** Lines that were skipped. */
  damaged: number;
}

export function readLog<T>(path: string, accepts: (value: unknown) => value is T): { lines: T[]; damaged: number } {
  const lines: T[] = [];
  let damaged = 0;
  const text = readOptional(path, 2 * LIMITS.events) ?? "";
  for (const raw of text.split(text.includes("\r") ? /[\r\n]/ : "\n")) {
    const line = raw.trim();
    const value = line && parsed(line);
    if (accepts(value)) lines.push(value);
    else if (line) damaged++;
  }
  return { lines, damaged };
}

export function parsed(line: string): unknown {
  return line.startsWith("{") ? parseJson(line) : undefined;
}

export function readWishlist(folder: string): Wishlist {
  const events = readLog(join(folder, FILES.events), isEvent);
  const decisions = readLog(join(folder, FILES.decisions), isDecision);
  const gaps = gapsOf(events.lines, decisions.lines);
  return { events: events.lines, decisions: decisions.lines, gaps, damaged: events.damaged + decisions.damaged };
}

export function readDecisions(folder: string): Decision[] {
  return readLog(join(folder, FILES.decisions), isDecision).lines;
}

export function sizeOf(folder: string, log: LogName): number {
  return statSync(join(folder, FILES[log]), { throwIfNoEntry: false })?.size ?? 0;
}

export function fullLogs(folder: string): LogName[] {
  return (["events", "decisions"] as const).filter((log) => sizeOf(folder, log) + LINE_BYTES > LIMITS[log]);
}

export function withWishlist<T>(folder: string, job: () => T | Promise<T>): Promise<T> {
  mkdirSync(join(folder, ".."), { recursive: true });
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return withLock(folder, job);
}

export const linesOf = (records: readonly object[]): string =>
  records.map((one) => `${JSON.stringify(one)}\n`).join("");

export function assertRoom(folder: string, log: LogName, text: string): void {
  if (text && sizeOf(folder, log) + Math.max(LINE_BYTES, Buffer.byteLength(text)) > LIMITS[log]) throw new LogFull(log);
}

export function appendLocked(folder: string, log: LogName, records: readonly (GapEvent | Decision)[]): void {
  const [path, size, text] = [join(folder, FILES[log]), sizeOf(folder, log), linesOf(records)];
  if (!text) return;
  assertRoom(folder, log, text);
  // A line that a crash cut short must not take the next one with it.
  const torn = size > 0 && byteAt(path, size - 1) !== "\n";
  appendFileSync(path, torn ? `\n${text}` : text, { mode: 0o600, flush: true });
}

function byteAt(path: string, position: number): string {
  const [file, byte] = [openSync(path, "r"), Buffer.alloc(1)];
  try {
    readSync(file, byte, 0, 1, position);
    return byte.toString();
  } finally {
    closeSync(file);
  }
}

export function decideLocked(folder: string, decision: Omit<Decision, "schema" | "id" | "timestamp">): Decision {
  const stamp = { schema: 1, id: randomUUID(), timestamp: new Date().toISOString() } as const;
  const line = { ...stamp, ...decision, note: sanitise(decision.note ?? "", NOTE_CHARS) };
  appendLocked(folder, "decisions", [line]);
  return line;
}

export function replaceFile(folder: string, name: string, text: string): void {
  const draft = join(folder, `${name}.${process.pid}.new`);
  writeFileSync(draft, text, { mode: 0o600, flush: true });
  renameSync(draft, join(folder, name));
}

export function readSalt(path: string): string | undefined {
  return /^[\da-f]{64}$/i.exec(readOptional(path, MB)?.trim() ?? "")?.[0];
}

/** The salt is made at the first event, so that an import before then can bring SpecPi's. */
export function hasherLocked(folder: string): (value: string) => string {
  let salt = readSalt(join(folder, FILES.salt));
  if (!salt) {
    salt = randomBytes(32).toString("hex");
    replaceFile(folder, FILES.salt, `${salt}\n`);
  }
  return (value) => createHash("sha256").update(`${salt}\0${value}`).digest("hex").slice(0, 20);
}

/** The time from which the journal counts. Undefined while the wishlist is off. */
export function collectingSince(folder: string): string | undefined {
  const path = join(folder, FILES.on);
  const text = readOptional(path, MB);
  if (text === undefined) return undefined;
  const { since } = Object(parsed(text.trim())) as { since?: unknown };
  const time = typeof since === "string" ? Date.parse(since) : Number.NaN;
  return new Date(Number.isNaN(time) ? statSync(path).mtimeMs : time).toISOString();
}

function beginLocked(folder: string): void {
  replaceFile(folder, FILES.on, linesOf([{ schema: 1, since: new Date().toISOString() }]));
}

export async function switchWishlist(folder: string, on: boolean): Promise<void> {
  if (on === isCollecting(folder)) return;
  await withWishlist(folder, () => (on ? beginLocked(folder) : rmSync(join(folder, FILES.on), { force: true })));
}

/** Moves both logs aside, whole, and with `reset` the salt too. Returns where to, if there was anything. */
export async function archiveWishlist(folder: string, reset: boolean): Promise<string | undefined> {
  if (!existsSync(folder)) return undefined;
  return withWishlist(folder, () => {
    // What the journals hold by now must not come back as new.
    if (isCollecting(folder)) beginLocked(folder);
    rmSync(join(folder, FILES.summary), { force: true });
    const names = [FILES.events, FILES.decisions, ...(reset ? [FILES.salt] : [])];
    const present = names.filter((name) => existsSync(join(folder, name)));
    if (present.length === 0) return undefined;
    mkdirSync(join(folder, FILES.archives), { recursive: true, mode: 0o700 });
    const archive = mkdtempSync(join(folder, FILES.archives, `${new Date().toISOString().slice(0, 10)}-`));
    for (const name of present) renameSync(join(folder, name), join(archive, name));
    return archive;
  });
}
