import { digest } from "../system/digest.ts";
import { codeSpan } from "../system/text/markdown.ts";
import { idKey, oneLine } from "./normalise.ts";
import type { Plan, Slice } from "./schema.ts";

/** A Markdown formatter in a commit hook swaps emphasis marks and adds escapes, and that must not revoke a plan. */
function meaning(text: string | undefined): string | undefined {
  return (
    text &&
    oneLine(text)
      .replace(/\\(?=[\W_])/g, "")
      .replaceAll("_", "*")
  );
}

/** What acceptance binds to. */
export function contractOf(plan: Plan): string {
  const criteria = plan.criteria.map(({ id, text }) => `${id}: ${meaning(text)}`).sort();
  return digest([meaning(plan.goal), criteria, plan.slices.map(termsOf)]);
}

export function sameSlice(a: Slice, b: Slice): boolean {
  return JSON.stringify(termsOf(a)) === JSON.stringify(termsOf(b));
}

function termsOf(slice: Slice): unknown {
  const set = (values: string[]) => [...new Set(values)].sort();
  const checks = [...new Set(slice.checks)];
  return [slice.id, set(slice.files), set(slice.criteria.map(idKey)), checks, set(slice.dependsOn.map(idKey))];
}

/** One line for each difference between the contracts, and none when they are the same. Nothing is shortened. */
export function describeAmendment(before: Plan, after: Plan): string[] {
  const goal = meaning(after.goal) === meaning(before.goal) ? [] : [`Goal: now "${oneLine(after.goal)}"`];
  return [...goal, ...criteriaChanges(before, after), ...slicesChanges(before.slices, after.slices)];
}

function* criteriaChanges(before: Plan, after: Plan): Generator<string> {
  const texts = (plan: Plan) => new Map(plan.criteria.map(({ id, text }) => [id, oneLine(text)]));
  const [old, now] = [texts(before), texts(after)];
  for (const [id, text] of old) if (!now.has(id)) yield `${id}: removed, was "${text}"`;
  for (const [id, text] of now) {
    if (!old.has(id)) yield `${id}: new criterion "${text}"`;
    else if (meaning(old.get(id)) !== meaning(text)) yield `${id}: now "${text}", was "${old.get(id)}"`;
  }
}

function* slicesChanges(before: Slice[], after: Slice[]): Generator<string> {
  const ids = (slices: Slice[]) => slices.map(({ id }) => id);
  for (const slice of before) {
    if (!ids(after).includes(slice.id)) yield `${slice.id}: removed, was "${oneLine(slice.title)}"`;
  }
  for (const slice of after) {
    const old = before.find(({ id }) => id === slice.id);
    if (!old) yield `${slice.id}: new slice "${oneLine(slice.title)}"`;
    yield* sliceChanges(old, slice);
  }
  if (reordered(ids(before), ids(after))) yield `Order: now ${ids(after).join(", ")}`;
}

function* sliceChanges(before: Slice | undefined, after: Slice): Generator<string> {
  const code = (value: string) => codeSpan(value.replaceAll("\n", " ⏎ "));
  const fields = [
    ["files", "file", String, code],
    ["criteria", "criterion", idKey, String],
    ["checks", "check", String, code],
    ["dependsOn", "dependency on", idKey, String],
  ] as const;
  for (const [field, noun, key, show] of fields) {
    const only = (these: string[], those: string[]) => {
      const others = new Set(those.map((value) => key(value)));
      return these.filter((value) => !others.has(key(value)));
    };
    const old = before?.[field] ?? [];
    for (const value of only(old, after[field])) yield `${after.id}: removes ${noun} ${show(value)}`;
    for (const value of only(after[field], old)) yield `${after.id}: adds ${noun} ${show(value)}`;
  }
  if (reordered(before?.checks ?? [], after.checks)) yield `${after.id}: runs its checks in another order`;
}

function reordered(before: string[], after: string[]): boolean {
  const shared = (these: string[], those: string[]) => [...new Set(these)].filter((value) => those.includes(value));
  return JSON.stringify(shared(before, after)) !== JSON.stringify(shared(after, before));
}
