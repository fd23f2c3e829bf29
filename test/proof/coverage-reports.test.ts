import fc from "fast-check";
import { expect, test } from "vitest";
import { linesFor, ranByBlocks, readGoProfile, readReport } from "../../src/proof/coverage/reports.ts";

const REPORTS = {
  LCOV: "TN:\nSF:/shop/src/main/tea/Cup.kt\nFN:1\nDA:1,2\nDA:2,0,abc\nend_of_record\nSF:src/Other.kt\nDA:9,1\nend_of_record\n",
  Cobertura:
    '<?xml version="1.0" ?>\n<coverage>\n<packages><package name="tea"><classes><class name="Cup" filename="tea\\Cup.kt">\n<lines><line number="1" hits="2"/>\n<line number="2" hits="0"/></lines></class></classes></package></packages></coverage>\n',
  JaCoCo:
    '<!DOCTYPE report PUBLIC "-//JACOCO//DTD Report 1.1//EN" "report.dtd">\n<report name="r"><package name="tea"><class name="tea/Cup" sourcefilename="Cup.kt"/>\n<sourcefile name="Cup.kt"><line nr="1" mi="1" ci="2"/>\n<line nr="2" mi="3" ci="0"/></sourcefile></package></report>\n',
};
const SAVED = {
  "as it is": (text) => text,
  "with a BOM and CRLF": (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`,
  "with blank lines and a title": (text) => `Coverage\n\n${text.replaceAll("\n", "\n\n")}`,
  "with no last line": (text) => text.replace(/end_of_record\n$|\n$/, ""),
};

test.each(Object.keys(REPORTS).flatMap((format) => Object.keys(SAVED).map((how) => [format, how])))(
  "%s, %s",
  (format, how) => {
    const lines = linesFor(readReport(SAVED[how](REPORTS[format])), "/shop", "src/main/tea/Cup.kt");
    expect([...lines]).toEqual([
      [1, true],
      [2, false],
    ]);
  },
);

test("another format is named as the cause, and a report that is cut anywhere is read or refused", () => {
  expect(() => readReport('{ "total": {} }')).toThrow("not LCOV, Cobertura or JaCoCo");
  fc.assert(
    fc.property(fc.constantFrom(...Object.values(REPORTS)), fc.nat(), (whole, at) => {
      try {
        expect(readReport(whole.slice(0, at % whole.length)).size).toBeLessThanOrEqual(2);
      } catch (cause) {
        expect(cause.message).toContain("not LCOV");
      }
    }),
    { seed: 17 },
  );
});

test("a name that could be either of two files is neither", () => {
  const report = readReport("SF:/ci/a/index.kt\nDA:1,1\nend_of_record\nSF:/ci/b/index.kt\nDA:1,0\nend_of_record\n");
  expect([linesFor(report, "/shop", "index.kt"), linesFor(report, "/shop", "b/index.kt")?.get(1)]).toEqual([
    undefined,
    false,
  ]);
});

test("a block of Go ran if any test binary ran it", () => {
  const profile =
    "mode: set\ntea/a.go:3.20,4.11 1 0\ntea/a.go:4.11,6.3 1 0\ntea/a.go:3.20,4.11 1 1\ntea/b.go:1.1,9.1 1 1\n";
  const blocks = readGoProfile(profile, new Set(["tea/a.go"])).get("tea/a.go");
  expect([4, 5, 8].map((line) => ranByBlocks(blocks, { line, column: 1 }))).toEqual([true, false, undefined]);
});
