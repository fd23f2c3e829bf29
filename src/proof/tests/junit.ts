import { Parser } from "htmlparser2";
import { type TestCase, testCase } from "./test-case.ts";

const VERDICTS: Record<string, TestCase["status"]> = { failure: "failed", error: "failed", skipped: "skipped" };

/** The XML may stand amid other output. A test whose element never closes is left out. */
export function readJUnit(text: string): TestCase[] {
  const start = text.search(/<testsuites?[\s>]/);
  if (start < 0) return [];
  const tests: TestCase[] = [];
  const suites: string[] = [];
  let open: TestCase | undefined;
  const parser: Parser = new Parser(
    {
      onopentag(tag, { name, classname = "", status }) {
        if (tag === "testsuite") suites.push(name ?? "");
        else if (tag === "testcase") {
          // Node gives a test outside any suite the class `test`; Jest repeats the title as the class.
          const owner = classname === "test" || classname === name ? "" : classname;
          const outer = suites.filter((suite) => suite !== "pytest" && !owner.includes(suite));
          open = testCase(
            [...outer, owner, name],
            /^(?:notrun|skipped|disabled)$/.test(status ?? "") ? "skipped" : "passed",
          );
        } else if (open && Object.hasOwn(VERDICTS, tag) && open.status !== "failed")
          open.status = VERDICTS[tag] ?? "failed";
      },
      onclosetag(tag) {
        if (tag === "testsuite") suites.pop();
        if (tag !== "testcase" || !open) return;
        tests.push(open);
        open = undefined;
      },
    },
    { xmlMode: true },
  );
  // Not `end`, which would close what a crash left open.
  parser.write(text.slice(start));
  return tests;
}
