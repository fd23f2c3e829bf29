/** What a reader hands in for one module. */
import { type Static, type TArray, type TString, Type } from "typebox";
import type { Submission } from "../roles/reader.ts";
import { prompt } from "../system/prompts.ts";
import { shorten } from "../system/text/wording.ts";
import { oneLine, type Sections } from "./authorship.ts";

const MAX_ITEMS = 8;
const MAX_ITEM_CHARS = 500;
const LISTS = ["invariants", "trustBoundaries", "traps", "outdated"] as const;

const list = (description: string): TArray<TString> => Type.Array(Type.String(), { description });

export const DraftSchema = Type.Object({
  purpose: Type.String({ minLength: 1, description: "What the module is for. Its first sentence goes in the index." }),
  invariants: list("What must stay true, and where it is upheld."),
  trustBoundaries: list("Where untrusted input enters, and what checks it."),
  traps: list("What a careful newcomer would get wrong."),
  outdated: list("Each kept line that the code now contradicts: quote it, and say what holds now. Usually empty."),
});

export type Draft = Static<typeof DraftSchema>;

export const draftSubmission: Submission<Draft> = {
  schema: DraftSchema,
  prepare(input) {
    const given: Record<string, unknown> = Object(input);
    const lists = LISTS.map((key) => [key, typeof given[key] === "string" ? [given[key]] : (given[key] ?? [])]);
    return {
      purpose: typeof given.purpose === "string" ? oneLine(given.purpose) : given.purpose,
      ...Object.fromEntries(lists),
    };
  },
  async take(draft: Draft, mayReturn) {
    const isLong = LISTS.some(
      (key) => draft[key].length > MAX_ITEMS || draft[key].some(({ length }) => length > MAX_ITEM_CHARS),
    );
    return isLong && mayReturn
      ? { again: prompt("context/shorter", { items: MAX_ITEMS, chars: MAX_ITEM_CHARS }) }
      : { value: draft };
  },
};

export function sectionsOf(draft: Draft, uses: readonly string[]): Sections {
  const bullets = (items: readonly string[]): string[] =>
    items
      .map((item) => oneLine(item).replace(/^[-*•] /, ""))
      .filter((item) => !/^(?:none|n\/a|-)?\.?$/i.test(item))
      .slice(0, MAX_ITEMS)
      .map((item) => `- ${shorten(item, MAX_ITEM_CHARS)}`);
  return [
    ["Purpose", [shorten(draft.purpose.replace(/^[#`<\s]{2,}|^# /, ""), 2 * MAX_ITEM_CHARS)]],
    ["Invariants", bullets(draft.invariants)],
    ["Trust boundaries", bullets(draft.trustBoundaries)],
    ["Traps", bullets(draft.traps)],
    ["Cross-module coupling", uses.length > 0 ? [`- Imports from ${oneLine(uses.join(", "))}.`] : []],
    ["No longer true", bullets(draft.outdated)],
  ];
}

export function summaryOf({ purpose }: Draft): string {
  return shorten(purpose.split(/(?<=[.!?]) (?=\p{Lu})/u)[0] ?? "", 200);
}
