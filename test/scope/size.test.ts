import fc from "fast-check";
import { expect, test } from "vitest";
import { addSizes, exceeds, measure, NO_SIZE } from "../../src/scope/size.ts";

test.each([
  ["source", 5, 2, { files: 1, lines: 7 }],
  ["source", 0, 0, { files: 1, lines: 0 }],
  ["test", 500, 0, NO_SIZE],
  ["test", 500, 2, { files: 1, lines: 2 }],
  ["derived", 500, 500, NO_SIZE],
])("a %s file with %i lines added and %i deleted measures %j", (role, added, deleted, size) => {
  expect(measure([{ role, added, deleted }])).toEqual(size);
});

test("a change at the limit is small, and one more file or line is not", () => {
  const limit = { files: 3, lines: 80 };
  const sizes = [limit, { files: 4, lines: 0 }, { files: 1, lines: 81 }];
  expect(sizes.map((size) => exceeds(size, limit))).toEqual([false, true, true]);
});

test("splitting a change into parts does not make it smaller", () => {
  const role = fc.constantFrom("source", "test", "derived");
  const changes = fc.array(fc.record({ role, added: fc.nat(99), deleted: fc.nat(3) }));
  const property = fc.property(changes, changes, (first, second) => {
    expect(addSizes(measure(first), measure(second))).toEqual(measure([...second, ...first]));
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});
