import fc from "fast-check";
import { expect, test } from "vitest";
import { planOf } from "../../src/importers/plan.ts";
import { pathsIn } from "../../src/importers/task-paths.ts";
import { parsePlan } from "../../src/plan/parse.ts";

const WORK = {
  tool: "GedPi",
  from: ".ged/work/a",
  name: "a",
  current: true,
  title: "A",
  goal: "",
  requirements: [],
  notes: [],
};
const step = (id, more = {}) => ({
  id,
  title: `Do ${id}`,
  done: false,
  criteria: [],
  dependsOn: [],
  skills: [],
  ...more,
});
const read = (work) => parsePlan(planOf({ ...WORK, ...work }, () => false).text);

test.each([
  ["Edit `src/a.ts`, then (test/a.test.ts).", ["src/a.ts", "test/a.test.ts"]],
  ["See ./src/a.ts:12 and **lib/b.py**", ["src/a.ts", "lib/b.py"]],
  ["Add app/(shop)/[id]/page.tsx", ["app/(shop)/[id]/page.tsx"]],
  ["Fill docs/ and src/models, and src/**", ["docs/", "src/models", "src/**"]],
  ["Bump package.json for Node.js", ["package.json"]],
  ["Read and/or write, e.g. GET /users/1.json at https://example.com/a.html", []],
  ["Copy ../other/a.ts to .belay/settings.json as specs/001-a/plan.md says", []],
])("the paths in %j", (text, paths) => {
  expect(pathsIn(text, (path) => ["src", "package.json"].includes(path))).toEqual(paths);
});

test("dependencies in a circle are dropped, and the order stays", () => {
  const { plan } = read({ steps: [step("T1", { dependsOn: ["T2"] }), step("T2", { dependsOn: ["T1"] })] });
  expect(plan.slices).toMatchObject([
    { id: "T1", dependsOn: [] },
    { id: "T2", dependsOn: [] },
  ]);
});

test("more tasks than a plan may hold are merged, and keep their files", () => {
  const { plan } = read({
    steps: Array.from({ length: 250 }, (_, n) => step(`T${n}`, { title: `Write src/${n}.ts` })),
  });
  expect(plan.slices).toHaveLength(84);
  expect(plan.slices.flatMap(({ files }) => files)).toHaveLength(250);
  expect(plan.criteria.at(-1).text).toMatch(/T249.*\.belay\/imported\/ged\/work\/a\//);
});

test("whatever the old words are, the plan parses, has each open step, and holds no check", () => {
  const parts = [
    "Check: `rm x`",
    "- [ ] S9: a",
    "## Slices",
    "```",
    "`",
    "<!--",
    "-->",
    "<<<<<<< a",
    "Status: abandoned",
  ];
  const part = fc.oneof(
    fc.constantFrom(...parts, "\n", "\n  - ", " ", "a/b.c", "T1", "\uFFFD"),
    fc.string({ maxLength: 6 }),
  );
  const words = fc.array(part, { maxLength: 5 }).map((all) => all.join(""));
  const few = (item) => fc.array(item, { maxLength: 3 });
  const criteria = few(fc.record({ id: words, text: words }));
  const title = words.map((text) => `${text} x`);
  const steps = few(
    fc.record({ id: words, title, done: fc.boolean(), criteria, dependsOn: few(words), skills: few(words) }),
  );
  fc.assert(
    fc.property(fc.record({ title: words, goal: words, steps, requirements: criteria, notes: few(words) }), (work) => {
      const { plan, abandoned } = read(work);
      const open = work.steps.filter(({ done }) => !done).length;
      expect(plan.slices).toHaveLength(open || work.steps.length || 1);
      expect(plan.slices.flatMap(({ checks }) => checks)).toEqual([]);
      expect(abandoned).toBe(false);
    }),
    { seed: 4, numRuns: 50 },
  );
});
