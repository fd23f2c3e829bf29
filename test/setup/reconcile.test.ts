import fc from "fast-check";
import { expect, test } from "vitest";
import { parseObject, withValue } from "../../src/setup/json-text.ts";
import { reconcile } from "../../src/setup/reconcile.ts";

const RUNS = { seed: 9, numRuns: 200 };
const web = { kind: "package", owner: "web", at: ["pi-web-access"], value: "npm:pi-web-access@1.0.0" };
const server = { kind: "key", owner: "web", at: ["mcpServers", "ours"], value: { args: ["a"] } };
const block = { kind: "block", owner: "web", at: ["<!-- a -->", "<!-- b -->"], value: "One\nTwo" };
const put = (text, parts, managed?) => reconcile("/none/file", text, managed, parts, ["web"]);

const saved = (text) =>
  fc
    .tuple(text, fc.constantFrom("", "\uFEFF"), fc.constantFrom("\n", "\r\n"), fc.constantFrom("", "\n", "\n\n"))
    .map(([body, bom, eol, end]) => bom + `${body}${end}`.replaceAll("\n", eol));
const settings = fc.record(
  {
    theme: fc.string(),
    packages: fc.array(fc.constantFrom("npm:other", { source: "npm:more", skills: [] })),
    mcpServers: fc.dictionary(fc.constantFrom("a", "b"), fc.jsonValue({ maxDepth: 1 })),
  },
  { requiredKeys: [] },
);
const json = saved(
  fc.tuple(settings, fc.constantFrom(0, 2, 4, "\t")).map(([value, gap]) => JSON.stringify(value, null, gap)),
);
const prose = saved(
  fc.array(fc.constantFrom("# Mine", "", "- é", "See <!-- a --> here")).map((lines) => lines.join("\n")),
);

test("taking the parts out gives back any file", () => {
  const cases = fc.oneof(
    fc.tuple(fc.option(json), fc.constant([web, server])),
    fc.tuple(fc.option(prose), fc.constant([block])),
  );
  fc.assert(
    fc.property(cases, ([text, parts]) => {
      const { after, managed } = put(text, parts);
      expect(put(after, parts, managed).changes).toEqual([]);
      expect(put(after, [], managed).after).toBe(text);
    }),
    RUNS,
  );
});

test("a setting that is added later stays, and nothing of ours does", () => {
  fc.assert(
    fc.property(json, (text) => {
      const { after, managed } = put(text, [web, server]);
      expect(parseObject(after, "")).toMatchObject({
        packages: expect.arrayContaining([web.value]),
        mcpServers: { ours: server.value },
      });
      const left = put(withValue(after, ["model"], "m"), [], managed).after;
      expect(parseObject(left, "")).toEqual({ ...parseObject(text, ""), model: "m" });
      if (text.includes('"')) expect(left).toBe(withValue(text, ["model"], "m"));
    }),
    RUNS,
  );
});

test("lines that are written around the block stay", () => {
  fc.assert(
    fc.property(prose, (text) => {
      const { after, managed } = put(text, [block]);
      if (text) expect(put(`Top\n${after}`, [], managed).after).toBe(`Top\n${text}`);
      expect(put(`${after}Last`, [], managed).after).toMatch(/(^|\n)Last$/);
    }),
    RUNS,
  );
});

test("a new pin keeps the filters that the user gave our entry, and removing them counts as an edit", () => {
  const { managed } = put(null, [web]);
  const filtered = JSON.stringify({ packages: [{ source: web.value, skills: [] }] });
  const next = put(filtered, [{ ...web, value: "npm:pi-web-access@2.0.0" }], managed);
  expect(next).toMatchObject({ after: filtered.replace("1.0.0", "2.0.0"), changes: [{ edited: false }] });
  expect(put(filtered, [], managed).changes).toMatchObject([{ action: "remove", edited: true }]);
});

test("the entry of a copy that has moved is replaced", () => {
  const belay = { ...web, at: ["pi-belay"], value: "/gone/old" };
  const { after, managed } = put(null, [belay]);
  expect(JSON.parse(put(after, [{ ...belay, value: "/new" }], managed).after)).toEqual({ packages: ["/new"] });
});
