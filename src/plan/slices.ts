import type { Entry } from "./entries.ts";
import { unescapeText } from "./inline.ts";
import { type Checkbox, type Head, readCheckbox, readHead, readLabel, resemblesField } from "./labels.ts";
import type { Slice, SliceField } from "./schema.ts";
import { Unreadable } from "./unreadable.ts";
import { quote } from "./validate.ts";
import { readChecks, readFiles, readNames } from "./values.ts";

export interface FieldSource {
  readonly name: SliceField;
  readonly label: Entry;
  /** Whether the values are all below the label. */
  readonly bare: boolean;
  readonly below: Entry[];
}

export interface SliceSource {
  readonly slice: Slice;
  readonly head: Entry;
  readonly checkbox?: Checkbox;
  readonly fields: FieldSource[];
}

const AS_FIELD = "Use `Files:`, `Criteria:`, `Check:`, `Depends on:` or `Skills:`, or start a note with `Note:`.";

export function readSlices(entries: readonly Entry[], text: string): SliceSource[] {
  const sources: SliceSource[] = [];
  let field: FieldSource | undefined;
  let note: Entry | undefined;
  for (const [index, entry] of entries.entries()) {
    const open = sources.at(-1);
    if (entry.kind === "code") {
      if (open && field?.name === "checks" && !note) addCode(open.slice, field, entry);
      else if (!note) throw new Unreadable(entry.line, "This code block needs a `Check:` or `Note:` line above it.");
      continue;
    }
    const label = readLabel(entry.text);
    const nested = field !== undefined && isBelow(field, entry);
    const head = sliceHead(entry, entries[index + 1], open, nested);
    if (head) {
      const slice = { id: head.id, title: unescapeText(head.text), files: [], criteria: [], checks: [] };
      sources.push({
        slice: { ...slice, dependsOn: [], skills: [] },
        head: entry,
        checkbox: head.checkbox,
        fields: [],
      });
      [field, note] = [undefined, undefined];
    } else if (label?.field) {
      if (!open) throw new Unreadable(entry.line, "This field has no slice. Put `- [ ] S1: Title` above it.");
      [field, note] = [addField(open, label.field, entry, label.value, text), undefined];
    } else if (label?.note) {
      note = entry;
    } else if (note && readLabel(note.text)?.note && entry.indent > note.indent) {
      // Whatever stands under `Note:` is part of the note.
    } else if (open && field && nested) {
      addValue(open.slice, field, entry, text);
      note = undefined;
    } else {
      refuseDoubtfulNote(entry, open);
      [field, note] = [undefined, entry];
    }
  }
  return sources;
}

function sliceHead(
  entry: Entry,
  next: Entry | undefined,
  open: SliceSource | undefined,
  nested: boolean,
): Head | undefined {
  const head = readHead(entry.text);
  if (readCheckbox(entry.text)) {
    if (head) return head;
    throw new Unreadable(entry.line, "This slice has no id. Write `- [ ] S1: Title`, or drop the box if it is a note.");
  }
  const label = readLabel(entry.text);
  if (!head || label?.field || label?.note) return undefined;
  const hasFields = next?.kind === "text" && readLabel(next.text)?.field !== undefined;
  if (head.numbered && head.separated) return !nested || hasFields ? head : undefined;
  const level = !open || entry.indent <= open.head.indent;
  return hasFields && level && !nested && !resemblesField(head.id) ? head : undefined;
}

function isBelow(field: FieldSource, entry: Entry): boolean {
  if (entry.kind !== "text") return false;
  const listed = field.bare && !field.label.marker && entry.marker !== "" && entry.indent === field.label.indent;
  return listed || entry.indent > field.label.indent;
}

function addField(source: SliceSource, name: SliceField, label: Entry, value: string, text: string): FieldSource {
  // A second list usually means that the line of the slice it belongs to was not recognised.
  if (name !== "checks" && source.fields.some((field) => field.name === name)) {
    const cause = `Slice ${source.slice.id} already has this field. Merge the two, or put \`- [ ] Id: Title\` between.`;
    throw new Unreadable(label.line, cause);
  }
  const field = { name, label, bare: value === "", below: [] };
  source.fields.push(field);
  append(source.slice, name, label, value, text);
  return field;
}

function addValue(slice: Slice, field: FieldSource, entry: Entry, text: string): void {
  const key = readLabel(entry.text)?.key;
  const prose = field.name === "checks" && !field.bare && !entry.text.startsWith("`");
  if (key && !/\s/.test(key) && resemblesField(key)) throw notAField(entry, key);
  if (prose) {
    throw new Unreadable(
      entry.line,
      "Is this a check or a note? Put a command in backticks; start a note with `Note:`.",
    );
  }
  field.below.push(entry);
  append(slice, field.name, entry, entry.text, text);
}

function addCode(slice: Slice, field: FieldSource, entry: Entry): void {
  field.below.push(entry);
  slice.checks.push(entry.text);
}

function append(slice: Slice, name: SliceField, entry: Entry, value: string, text: string): void {
  // Inside a command without backticks, what looks like a comment is an argument.
  const plainCommand = name === "checks" && !value.includes("`") && entry.text.endsWith(value);
  const written = plainCommand ? text.slice(entry.textEnd - value.length, entry.textEnd) : value;
  const read = name === "files" ? readFiles : name === "checks" ? readChecks : readNames;
  slice[name] = slice[name].concat(read(written, entry.line));
}

/** Free text is welcome, except where skipping it could drop something that the person meant to count. */
function refuseDoubtfulNote(entry: Entry, open: SliceSource | undefined): void {
  const text = entry.text.replace(/^[>|][>|\s*+-]*/, "");
  const head = readHead(text);
  if (head?.checkbox || (head?.numbered && (head.separated || entry.marker || entry.text.startsWith("|")))) {
    const cause = "This looks like a slice. Write `- [ ] S1: Title` with its fields, or start a note with `Note:`.";
    throw new Unreadable(entry.line, cause);
  }
  if (!open || entry.kind === "heading") return;
  const label = readLabel(text);
  const attached = entry.marker !== "" || entry.indent > 0 || entry.adjoins;
  const quotedValue = label !== undefined && !label.note && label.value.startsWith("`");
  if (label && ((attached && quotedValue) || ((attached || quotedValue) && resemblesField(label.key)))) {
    throw notAField(entry, label.key);
  }
  const keyWithoutColon = /^[*_]{0,2}(?:files?|criteria|checks?|depends\s+on|skills?)\b/i.test(text);
  const valueAlone = /^(?:`[^`]+`[\s,]*)+$/.test(text) || (!/\s|:\/\//.test(text) && /\/|\.\w/.test(text));
  if (attached && (keyWithoutColon || valueAlone)) {
    throw new Unreadable(entry.line, `Cannot tell which field ${quote(text)} belongs to. ${AS_FIELD}`);
  }
}

function notAField(entry: Entry, key: string): Unreadable {
  return new Unreadable(entry.line, `${quote(key)} is not a field here. ${AS_FIELD}`);
}
