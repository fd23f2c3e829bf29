import fc from "fast-check";
import { parsePlan } from "../../src/plan/parse.ts";
import type { Plan, Slice } from "../../src/plan/schema.ts";
import { normalisePlan, validatePlan } from "../../src/plan/validate.ts";

export const TEXT = `# Tea timer

## Goal
Brew for the right time, and keep __init__.py as it is.

## Constraints
- No new dependencies

## Criteria
- C1: It counts down
- C2: A bell rings

## Slices
- [x] S1: Count down
  - Files: \`src/timer.ts\`, \`test/**/*.{ts,js}\`
  - Criteria: C1
  - Check: \`node --test test/timer.test.js\`
- [ ] S2: Ring the bell
  - Files: \`pkg/__init__.py\`
  - Criteria: C1, C2
  - Check:
    \`\`\`sh
    npm run build
      node dist/bell.js
    \`\`\`
  - Depends on: S1
  - Skills: audio
`;

export const PLAN: Plan = normalisePlan({
  title: "Tea timer",
  goal: "Brew for the right time, and keep __init__.py as it is.",
  constraints: ["No new dependencies"],
  criteria: [
    { id: "C1", text: "It counts down" },
    { id: "C2", text: "A bell rings" },
  ],
  slices: [
    {
      id: "S1",
      title: "Count down",
      files: ["src/timer.ts", "test/**/*.{ts,js}"],
      criteria: ["C1"],
      checks: ["node --test test/timer.test.js"],
    },
    {
      id: "S2",
      title: "Ring the bell",
      files: ["pkg/__init__.py"],
      criteria: ["C1", "C2"],
      checks: ["npm run build\n  node dist/bell.js"],
      dependsOn: ["S1"],
      skills: ["audio"],
    },
  ],
});

export function withSlice(id: string, change: Partial<Slice>): Plan {
  return { ...PLAN, slices: PLAN.slices.map((slice) => (slice.id === id ? { ...slice, ...change } : slice)) };
}

/** The sample with one edit. It throws when the edit misses, so that no case passes by doing nothing. */
export function edited(from: string | RegExp, to: string, text = TEXT): string {
  const result = text.replace(from, to);
  if (result === text) throw new Error(`The sample has no ${from}`);
  return result;
}

export function parsed(text: string): { plan: Plan; ticked: string[]; abandoned: boolean } {
  const result = parsePlan(text);
  if (!result.ok) throw new Error(`Line ${result.line}: ${result.cause}\n${text}`);
  return result;
}

const MARKS = [
  ..."`\\*_#-+>|<[]()!:.,;{}~=•&/ \t\n\r\u00a0\u2028\ufeff",
  "  ",
  "\n\n",
  "``",
  "```",
  "~~~",
  "---",
  "===",
  "1.",
  "2) ",
];
const WORDS = [
  "a",
  "é",
  "計",
  "none",
  "and",
  "- ",
  "[ ] ",
  "[x]",
  "<!--",
  "-->",
  "<div>",
  "<<<<<<< ",
  "S9: ",
  "C9: ",
  "Note: ",
];
const LINES = [
  "\n## Slices\n",
  "\n- [ ] S9: x\n",
  "\n  - Check: `x`\n",
  "Files: ",
  "Status: abandoned",
  "Goal",
  "Users",
];
export const markdownish = fc.string({
  unit: fc.constantFrom(...MARKS, ...WORDS, ...LINES),
  minLength: 1,
  maxLength: 8,
});

const nonBlank = markdownish.map((text) => (/[^\s]/.test(text) ? text : "a"));
const path = nonBlank.map((text) => text.replace(/[\t\r\n]/g, " "));
const list = (item: fc.Arbitrary<string>, minLength = 0) => fc.array(item, { minLength, maxLength: 2 });
const ids = (...names: string[]) =>
  fc.shuffledSubarray([...names, "1", "note", "none", "and", "check", "a.b-c"], { minLength: 1, maxLength: 3 });
const sliceBody = fc.record({
  title: markdownish,
  files: list(path, 1),
  checks: list(markdownish),
  skills: list(markdownish),
});

export const validPlans: fc.Arbitrary<Plan> = fc
  .record({
    prose: fc.record({
      title: nonBlank,
      goal: nonBlank,
      users: fc.oneof(fc.constant(""), markdownish),
      constraints: list(markdownish),
      assumptions: list(markdownish),
      rejected: list(markdownish),
    }),
    criterionIds: ids("C1", "C2"),
    sliceIds: ids("S1", "S2"),
    texts: fc.array(nonBlank, { minLength: 3, maxLength: 3 }),
    bodies: fc.array(sliceBody, { minLength: 3, maxLength: 3 }),
  })
  .map(({ prose, criterionIds, sliceIds, texts, bodies }) =>
    normalisePlan({
      ...prose,
      criteria: criterionIds.map((id, index) => ({ id, text: texts[index] ?? "" })),
      slices: bodies.slice(0, sliceIds.length).map((body, index) => ({
        ...body,
        id: sliceIds[index] ?? "",
        criteria: criterionIds.slice(index),
        dependsOn: sliceIds.slice(0, index),
      })),
    }),
  )
  .filter((plan) => validatePlan(plan).length === 0);

export const RUNS = { seed: 7, numRuns: 150 };

/** As Belay writes it, and as Markdown formatters leave it: with a blank line under each heading. */
export const WRITTEN = TEXT.replace(/^## .*\n/gm, "$&\n");
