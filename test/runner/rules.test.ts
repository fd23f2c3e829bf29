import fc from "fast-check";
import { expect, test } from "vitest";
import { entriesOf } from "../../src/memory/entries.ts";
import { renderEntry } from "../../src/memory/render-entry.ts";
import type { Slice } from "../../src/plan/schema.ts";
import { renumbering, splitLog, withEntries } from "../../src/runner/merge-log.ts";
import { overlap, wavesOf } from "../../src/runner/order.ts";

const slice = (id: string, files: string[], dependsOn: string[] = []): Slice => ({
  id,
  title: id,
  files,
  dependsOn,
  criteria: [],
  checks: [],
  skills: [],
});

test.each([
  ["src/a.ts", "src/b.ts", false],
  ["src", "src/b.ts", true],
  ["src/a", "src/ab", false],
  ["src/**", "src/x/*.ts", true],
  ["src/**/*.ts", "src/ui", true],
  ["src/*.ts", "src/*.css", false],
  ["**/*.md", "src/a.ts", false],
  ["docs/**", "src/**", false],
])("%s and %s may meet: %s", (a, b, expected) => {
  expect([overlap(slice("A", [a]), slice("B", [b])), overlap(slice("B", [b]), slice("A", [a]))]).toEqual([
    expected,
    expected,
  ]);
});

test("waves hold each slice once, after its dependencies and apart from those that share its files", () => {
  const shape = fc.record({ file: fc.nat(5), after: fc.array(fc.nat(), { maxLength: 2 }) });
  fc.assert(
    fc.property(fc.array(shape, { maxLength: 12 }), fc.boolean(), (shapes, reversed) => {
      const slices = shapes.map(({ file, after }, at) =>
        slice(`S${at}`, [`${file}.txt`], at > 0 ? after.map((n) => `S${n % at}`) : []),
      );
      const waves = wavesOf(reversed ? slices.toReversed() : slices);
      const waveOf = (id: string): number => waves.findIndex((wave) => wave.some((one) => one.id === id));
      expect(waves.flat()).toHaveLength(slices.length);
      for (const { id, dependsOn } of slices)
        for (const other of dependsOn) expect(waveOf(other)).toBeLessThan(waveOf(id));
      for (const wave of waves) expect(new Set(wave.map(({ files }) => files[0])).size).toBe(wave.length);
    }),
    { seed: 7 },
  );
});

test("merged logs keep every entry whole, under an id of its own, and links follow", () => {
  const path = ".belay/LOG.md";
  const bodies = fc.array(fc.constantFrom("- Proof: exact", "a\nb\nc\nd\ne", "```\n### x\n```", ""), { maxLength: 3 });
  const entries = (side: string, from: number, list: string[]): string[] =>
    list.map((body, at) => {
      const id = (n: number): string => `LOG-00${from + n + 1}`;
      const facts = { type: "EXEC", title: side + at, at: "2026-01-01 10:00 UTC", supersedes: [], evidence: [] };
      return renderEntry({ ...facts, id: id(at), key: side + at, body, dependsOn: at > 0 ? [id(at - 1)] : [] });
    });
  fc.assert(
    fc.property(bodies, bodies, bodies, fc.constantFrom("\n", "\r\n"), (a, b, c, eol) => {
      const base = withEntries(`# Log${eol}`, entries("a", 0, a));
      const [ours, theirs] = [
        withEntries(base, entries("b", a.length, b)),
        withEntries(base, entries("c", a.length, c)),
      ];
      const log = { path, base, ours, theirs };
      const { rest, added } = splitLog(
        log,
        renumbering(
          [log],
          entriesOf({ path, text: ours }).map(({ id }) => id),
        ),
      );
      expect(rest).toBe(base);
      expect(withEntries(ours, added)).toBe(withEntries(ours, entries("c", a.length + b.length, c)));
    }),
    { seed: 7 },
  );
});
