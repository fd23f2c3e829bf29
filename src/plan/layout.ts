/** A plan together with where each part of it stands in the text. Reading and editing share it, so they cannot disagree. */
import { Fault } from "../system/fault.ts";
import { type CriterionSource, readCriteria } from "./criteria.ts";
import { type Entry, readEntries } from "./entries.ts";
import { unescapeText } from "./inline.ts";
import { readHead, readLabel } from "./labels.ts";
import { idKey, normalisePlan } from "./normalise.ts";
import { HEADINGS } from "./render.ts";
import type { Plan, SectionName } from "./schema.ts";
import { type Outline, readItems, readOutline, readProse } from "./sections.ts";
import { readSlices, type SliceSource } from "./slices.ts";
import { Unreadable } from "./unreadable.ts";

export interface Layout extends Outline {
  readonly ok: true;
  /** Normalised, not yet validated. Its criteria and slices line up with those below. */
  readonly plan: Plan;
  readonly criteria: CriterionSource[];
  readonly slices: SliceSource[];
}

export interface ParseFailure {
  readonly ok: false;
  readonly line: number;
  readonly cause: string;
}

export function readLayout(text: string): Layout | ParseFailure {
  return attempt(() => layoutOf(text));
}

export function requireLayout(text: string): Layout {
  const layout = readLayout(text);
  if (!layout.ok) throw new Fault(`The plan cannot be read at line ${layout.line}. ${layout.cause}`);
  return layout;
}

/** The sections alone, which can often be read when the slices cannot. */
export function readSections(text: string): (Outline & { ok: true }) | ParseFailure {
  return attempt(() => ({ ok: true, ...readOutline(readEntries(text), text.length) }));
}

function attempt<T>(read: () => T): T | ParseFailure {
  try {
    return read();
  } catch (cause) {
    if (cause instanceof Unreadable) return { ok: false, line: cause.line, cause: cause.message };
    throw cause;
  }
}

function layoutOf(text: string): Layout {
  const outline = readOutline(readEntries(text), text.length);
  const find = (name: SectionName) => outline.sections.find((section) => section.name === name);
  for (const name of ["goal", "criteria", "slices"] as const) {
    if (find(name)) continue;
    const line = outline.sections.find((section) => !section.name)?.heading.line ?? 1;
    throw new Unreadable(line, `The plan has no \`## ${HEADINGS[name]}\` heading. Add it, or correct its spelling.`);
  }
  const under = (name: SectionName) => find(name)?.entries ?? [];
  const slices = readSlices(under("slices"), text);
  const criteria = readCriteria(under("criteria"), new Set(slices.flatMap(({ slice }) => slice.criteria.map(idKey))));
  const plan = normalisePlan({
    title: unescapeText(outline.title?.text ?? ""),
    goal: readProse(under("goal")),
    users: readProse(under("users")),
    constraints: readItems(under("constraints")),
    assumptions: readItems(under("assumptions")),
    rejected: readItems(under("rejected")),
    criteria: criteria.map(({ criterion }) => criterion),
    slices: slices.map(({ slice }) => slice),
  });
  refuseStrays(outline, plan);
  return { ok: true, ...outline, plan, criteria, slices };
}

/** A heading in the wrong place must not turn the slices, criteria or checks below it into notes. */
function refuseStrays(outline: Outline, plan: Plan): void {
  const ids = new Set([...plan.criteria, ...plan.slices].map(({ id }) => idKey(id)));
  const series = (id: string) => idKey(id).split(/\d/, 1)[0];
  const known = new Set([...ids].map(series));
  const check = (entry: Entry, next: Entry | undefined, name?: SectionName) => {
    if (entry.kind === "code" || entry === outline.title) return;
    const head = readHead(entry.text);
    const label = readLabel(entry.text);
    const unlisted = head?.numbered && known.has(series(head.id)) && !ids.has(idKey(head.id));
    const slice = head?.checkbox && (unlisted || readLabel(next?.text ?? "")?.field);
    const field = label?.field && (label.value.startsWith("`") || entry.indent > 0);
    // In a known section the model's own text may look like anything but a checkbox.
    if (slice || (!name && (field || (unlisted && head.separated)))) {
      const fix = "Move it under `## Criteria` or `## Slices`, or put it in a <!-- comment -->.";
      throw new Unreadable(entry.line, `This looks like part of the plan but is outside its section. ${fix}`);
    }
  };
  for (const { name, entries } of [{ name: undefined, entries: outline.preamble }, ...outline.sections]) {
    if (name === "slices" || name === "criteria") continue;
    for (const [index, entry] of entries.entries()) check(entry, entries[index + 1], name);
  }
}
