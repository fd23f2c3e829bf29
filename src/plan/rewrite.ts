import type { Entry } from "./entries.ts";
import { type Layout, readLayout, readSections } from "./layout.ts";
import { LINE_BREAK } from "./limits.ts";
import { bodyStart, lineEnd } from "./markdown.ts";
import { idKey } from "./normalise.ts";
import { parsePlan } from "./parse.ts";
import {
  renderBody,
  renderCriterion,
  renderPlan,
  renderSection,
  renderSlice,
  renderTitle,
  SECTION_NAMES,
} from "./render.ts";
import type { Plan, SectionName } from "./schema.ts";
import type { Section } from "./sections.ts";
import { insertion, type Splice, splice } from "./splice.ts";
import { setTicks } from "./ticks.ts";

/** A criterion, a slice or a whole section of prose: `rendered` is the same exactly when its content is. */
interface Part {
  readonly id: string;
  readonly rendered: string;
}
interface WrittenPart extends Part {
  readonly entries: readonly Entry[];
}
type NoteStyle = (notes: string) => string;

/**
 * Writes an amended plan over the previous text. Parts that did not change keep their bytes, and notes stay with their
 * part. Each attempt is read back, since a note can change meaning beside new text; the next attempt keeps less.
 */
export function rewritePlan(previous: string, plan: Plan, ticked: readonly string[]): string {
  const layout = readLayout(previous);
  const saysPlan = (text: string) => {
    const parsed = parsePlan(text);
    return parsed.ok && renderPlan(parsed.plan) === renderPlan(plan);
  };
  if (layout.ok) {
    for (const style of [asWritten, asComment]) {
      const text = splice(previous, [...amendments(previous, layout, plan, style)]);
      if (saysPlan(text)) return setTicks(text, ticked);
    }
  }
  const fresh = renderPlan(plan, ticked);
  const withBody = (text: string) => splice(previous, [{ start: bodyStart(previous), end: previous.length, text }]);
  const own = ownSections(previous);
  const attempts = own ? [`${fresh}\n${own}\n`, `${fresh}${asComment(own)}\n`] : [];
  return attempts.map(withBody).find(saysPlan) ?? withBody(fresh);
}

function asWritten(notes: string): string {
  return /^\s*(?:[-+*] |<!--)/.test(notes) && /^[ \t<]/.test(notes) ? `\n${notes}` : `\n\n${notes}`;
}

function asComment(notes: string): string {
  return `\n<!--\n${notes.replace(/<!--|-->/g, " ")}\n-->`;
}

function ownSections(text: string): string {
  const outline = readSections(text);
  const own = outline.ok ? outline.sections.filter(({ name }) => !name) : [];
  return own.map(({ heading, end }) => text.slice(heading.start, end).trimEnd()).join("\n\n");
}

function* amendments(text: string, layout: Layout, plan: Plan, style: NoteStyle): Generator<Splice> {
  const title = renderTitle(plan.title);
  if (!layout.title) yield insertion(bodyStart(text), `# ${title}\n\n`);
  else if (layout.plan.title !== plan.title) {
    yield { start: layout.title.textStart, end: layout.title.textEnd, text: title };
  }
  const find = (name: SectionName) => layout.sections.find((section) => section.name === name);
  for (const [index, name] of SECTION_NAMES.entries()) {
    if (renderBody(layout.plan, name) === renderBody(plan, name)) continue;
    const section = find(name);
    if (section) {
      yield amendSection(text, section, writtenParts(layout, section, name), partsOf(plan, name), style);
    } else {
      const next = SECTION_NAMES.slice(index).map(find).find(Boolean);
      yield insertion(next?.heading.start ?? text.length, `${renderSection(plan, name)}\n\n`);
    }
  }
}

function partsOf(plan: Plan, name: SectionName): Part[] {
  if (name === "slices") return plan.slices.map((slice) => ({ id: idKey(slice.id), rendered: renderSlice(slice) }));
  if (name === "criteria")
    return plan.criteria.map((item) => ({ id: idKey(item.id), rendered: renderCriterion(item) }));
  const rendered = renderBody(plan, name);
  return rendered ? [{ id: name, rendered }] : [];
}

function writtenParts(layout: Layout, section: Section, name: SectionName): WrittenPart[] {
  const entriesAt = (index: number): readonly Entry[] => {
    if (name === "criteria") return layout.criteria[index]?.entries ?? [];
    const source = name === "slices" ? layout.slices[index] : undefined;
    return source ? [source.head, ...source.fields.flatMap(({ label, below }) => [label, ...below])] : section.entries;
  };
  return partsOf(layout.plan, name).map((part, index) => ({ ...part, entries: entriesAt(index) }));
}

function amendSection(text: string, section: Section, before: WrittenPart[], after: Part[], style: NoteStyle): Splice {
  const headingEnd = lineEnd(text, section.heading.end);
  const end = headingEnd + text.slice(headingEnd, section.end).trimEnd().length;
  const old = before.map((part, index) => {
    const [from, to] = [part.entries[0]?.start ?? end, before[index + 1]?.entries[0]?.start ?? end];
    return { ...part, from, written: text.slice(from, to), notes: notesAround(text, from, to, part.entries) };
  });
  const styled = (notes: string | undefined) => (notes ? style(notes) : "");
  const parts = after.map(({ id, rendered }) => {
    const match = old.find((part) => part.id === id);
    const gap = match && /[\r\n]{2}/.test(match.written.slice(match.written.trimEnd().length).replaceAll("\r\n", "\n"));
    return (
      (match?.rendered === rendered ? match.written.trimEnd() : rendered + styled(match?.notes)) + (gap ? "\n" : "")
    );
  });
  const orphans = old.filter(({ id }) => !after.some((part) => part.id === id)).map(({ notes }) => styled(notes));
  const body = parts.join("\n").trimEnd() + orphans.join("");
  const start = old[0]?.from;
  if (start === undefined) return insertion(end, `\n${end > headingEnd ? "\n" : ""}${body}`);
  if (body === "" && text.slice(headingEnd, start).trim() === "") {
    return { start: section.heading.start, end: section.end, text: "" };
  }
  return { start, end, text: body };
}

/** What is left of a range once the plan's own entries are taken out. */
function notesAround(text: string, from: number, to: number, entries: readonly Entry[]): string {
  const starts = [from, ...entries.map(({ end }) => end)];
  const gaps = starts.map((start, index) => text.slice(start, entries[index]?.start ?? to).trimEnd());
  const lines = gaps.filter(Boolean).flatMap((gap) => {
    const gapLines = gap.split(LINE_BREAK);
    return gapLines.slice(gapLines.findIndex((line) => line.trim() !== ""));
  });
  // Deeper than a rendered field, a note would be read as one of that field's values.
  const excess = Math.max(0, (lines[0]?.replaceAll("\t", "    ").search(/\S/) ?? 0) - 2);
  const dedent = (line: string) =>
    line.replace(/^\s+/, (space) => " ".repeat(Math.max(0, space.replaceAll("\t", "    ").length - excess)));
  return (excess > 0 ? lines.map(dedent) : lines).join("\n");
}
