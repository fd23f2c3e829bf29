/** Reads the entries of a log, of DECISIONS.md or of INBOX.md, as Belay, GSD-Lite or a person wrote them. */
import { dateIn } from "./dates.ts";
import { looseItems } from "./loose-items.ts";
import { type Mark, marksOf } from "./marks.ts";
import { isDecisionsFile, isInboxFile } from "./places.ts";
import type { Source } from "./reading.ts";

export interface Entry {
  /** `LOG-007` or `LOOP-002`. Empty for what a person wrote without one. */
  id: string;
  type: string;
  title: string;
  task: string;
  /** As `dateIn` gives it. */
  at: string;
  /** Its `Depends On` field as written; `idsIn` reads it. */
  links: string;
  supersedes: readonly string[];
  /** Superseded, or for an inbox item resolved; `by` is empty when the file does not say by what. */
  closed: { by: string } | undefined;
  /** The word in its comments, which its copy in DECISIONS.md shares. */
  key: string;
  source: Source;
  /** Offsets of its first line, of what follows its fields, and of its end. */
  start: number;
  bodyStart: number;
  end: number;
}

const DASH = "[-–—:|]";
const HEADING = new RegExp(
  `^(\\[)?(LOG|LOOP)[- ]?(\\d+)\\]?\\s*${DASH}*\\s*(?:\\[([\\p{L}][\\p{L}/_ -]{1,24})\\](?!\\()\\s*${DASH}*\\s*)?(.*)`,
  "iu",
);
const BARE_TYPE = new RegExp(`^([A-Z]{3,12})\\s*${DASH}\\s+`);
const SUPERSEDED = /(?:\s[-–—]\s+|\s?[([])superseded(?: by:?\s*(.*?))?[)\]]?$/i;
const STATUS = /\s[-–—]\s+status:\s*(\w+)(?:\s+by\s+(\S+))?.*$/i;
const TASK = /\s[-–—]\s+task:\s*(.*)$/i;
const FIELD = /(?:[-*+] )?\**(timestamp|date|created|depends on|supersedes)\**:\**[ \t]*(.*)(?:\r\n?|\n|$)/iy;
const SPACE = /\s*/y;
/** Nearly every entry is as Belay wrote it. One match reads that, several times faster than the lenient way does. */
const AS_WRITTEN =
  /### \[(LOG-(?:\d{3}|[1-9]\d{3,}))\] - \[([A-Z]{2,25})\] - (\w(?:[^\r\n*~([\-–—]|(?<=\w)-(?=\w))*?)(?: - Task: (\w+))?\r?\n(?:\r?\n)?\*\*Timestamp:\*\* (\d{4}-[01]\d-[0-3]\d \d\d:\d\d)(?: UTC <!-- (\w+) -->)?\r?\n(?:\*\*Depends On:\*\* (.*)\r?\n)?(?=\r?\n)/y;
const NONE: readonly string[] = [];

export function entriesOf(source: Source): Entry[] {
  const { text } = source;
  const entries: Entry[] = [];
  let open: { entry: Entry; level: number } | undefined;
  let loose = { start: 0, marks: [] as Mark[] };
  const endAt = (offset: number, next: number): void => {
    if (open) open.entry.end = offset;
    else if (offset - loose.start > 4 || text.slice(loose.start, offset).trim())
      addLoose(entries, source, loose.start, offset, loose.marks);
    open = undefined;
    loose = { start: next, marks: [] };
  };
  const marks = marksOf(text);
  // An entry that has its closing comment runs up to it, whatever headings a person adds.
  let keys: Set<string> | undefined;
  const isClosedLater = ({ key }: Entry): boolean => {
    keys ??= new Set(marks.flatMap((mark) => (mark.level === 0 ? mark.text : [])));
    return keys.has(key);
  };
  for (const mark of marks) {
    const entry = mark.level > 0 ? entryAt(source, mark) : undefined;
    if (entry) {
      endAt(mark.start, mark.start);
      entries.push(entry);
      open = { entry, level: mark.level };
    } else if (mark.level === 0) {
      // A merge may have left another entry's end within this one.
      if (open?.entry.key && open.entry.key !== mark.text) continue;
      if (open) open.entry.key = mark.text;
      endAt(mark.start, mark.end);
    } else {
      if (open && mark.level < open.level && !isClosedLater(open.entry)) endAt(mark.start, mark.start);
      if (!open) loose.marks.push(mark);
    }
  }
  endAt(text.length, text.length);
  return entries;
}

function blank(source: Source, start: number, bodyStart: number): Entry {
  const type = isDecisionsFile(source.path) ? "DECISION" : isInboxFile(source.path) ? "INBOX" : "NOTE";
  return {
    id: "",
    type,
    title: "",
    task: "",
    at: "",
    key: "",
    links: "",
    supersedes: NONE,
    closed: undefined,
    source,
    start,
    bodyStart,
    end: 0,
  };
}

function addLoose(entries: Entry[], source: Source, from: number, to: number, marks: readonly Mark[]): void {
  for (const { title, start, bodyStart, end, closed, ticked } of looseItems(source.text, from, to, marks)) {
    const at = dateIn(source.text.slice(start, Math.min(end, start + 200)));
    entries.push({
      ...blank(source, start, bodyStart),
      title,
      at,
      end,
      closed: closed || (ticked && isInboxFile(source.path)) ? { by: "" } : undefined,
    });
  }
}

function entryAt(source: Source, mark: Mark): Entry | undefined {
  AS_WRITTEN.lastIndex = mark.start;
  const found = AS_WRITTEN.exec(source.text);
  if (!found) return entryAsTyped(source, mark);
  const entry = blank(source, mark.start, AS_WRITTEN.lastIndex);
  entry.id = found[1] ?? "";
  entry.type = found[2] ?? "";
  entry.title = found[3]?.trim() ?? "";
  entry.task = found[4] ?? "";
  entry.at = found[5] ?? "";
  entry.key = found[6] ?? "";
  entry.links = found[7] ?? "";
  return entry;
}

function entryAsTyped(source: Source, mark: Mark): Entry | undefined {
  const plain = /[*~]/.test(mark.text) ? mark.text.replace(/(?<!\\)(?:\*\*|~~)/g, "") : mark.text;
  const [, bracket, series = "", number = "", type, rest = ""] = HEADING.exec(plain.slice(0, 1_000)) ?? [];
  // A lesser heading that merely speaks of an entry is not one.
  if (!number || (!bracket && mark.level > 3)) return undefined;
  const entry = blank(source, mark.start, mark.end);
  let title = rest;
  const take = (pattern: RegExp): RegExpExecArray | null => {
    const found = pattern.exec(title);
    if (found) title = title.slice(0, found.index) + title.slice(found.index + found[0].length);
    return found;
  };
  entry.id = idOf(series, Number(number));
  const inbox = entry.id.startsWith("LOOP");
  entry.type = inbox ? "INBOX" : (type ?? take(BARE_TYPE)?.[1] ?? entry.type).trim().toUpperCase();
  const superseded = take(SUPERSEDED);
  const [, status = "", by = ""] = (inbox && take(STATUS)) || [];
  entry.task = take(TASK)?.[1]?.trim() ?? "";
  entry.title = (inbox && type && type.toUpperCase() !== "INBOX" ? `[${type}] ${title}` : title)
    .trim()
    .replace(/\\([*~<])/g, "$1");
  if (superseded || /^(?:resolved|done|closed|dropped)$/i.test(status) || /(?<!\\)~~/.test(mark.text)) {
    entry.closed = { by: idsIn(superseded?.[1] ?? by)[0] ?? "" };
  }
  readFields(entry);
  return entry;
}

/** Fields come straight after the heading, so the same words further down are only text. */
function readFields(entry: Entry): void {
  const { text } = entry.source;
  SPACE.lastIndex = entry.bodyStart;
  SPACE.test(text);
  FIELD.lastIndex = SPACE.lastIndex;
  for (let field = FIELD.exec(text); field; field = FIELD.exec(text)) {
    const [, name = "", value = ""] = field;
    if (/^dep/i.test(name)) entry.links = value;
    else if (/^sup/i.test(name)) entry.supersedes = idsIn(value);
    else [entry.at, entry.key] = [dateIn(value), /<!-- (\w+) -->/.exec(value)?.[1] ?? ""];
    entry.bodyStart = FIELD.lastIndex;
  }
}

export function idOf(series: string, number: number): string {
  return `${series.toUpperCase()}-${String(number).padStart(3, "0")}`;
}

/** A letter after the number tells apart entries to which two branches gave the same id. */
export function idsIn(text: string): string[] {
  return [...text.matchAll(/\b(LOG|LOOP)[- ]?(\d+)([b-z]?)\b/gi)].map(
    ([, series = "", number, twin = ""]) => idOf(series, Number(number)) + twin.toLowerCase(),
  );
}

export function bodyOf({ source, bodyStart, end }: Entry): string {
  return source.text
    .slice(bodyStart, end)
    .replace(/\r\n?/g, "\n")
    .replace(/^<!-- end \w+ -->$/gm, "")
    .trim();
}
