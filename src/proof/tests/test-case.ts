import { type Static, Type } from "typebox";

export const TestCaseSchema = Type.Object({
  /** Its file or class, its suites and its own title, as far as the runner says. */
  name: Type.String(),
  status: Type.Enum(["passed", "failed", "skipped"]),
});

export type TestCase = Static<typeof TestCaseSchema>;

export const SEPARATOR = " > ";
const MAX_NAME_CHARS = 500;

export function testCase(path: readonly (string | undefined)[], status: TestCase["status"]): TestCase {
  const parts = path.flatMap((part) => part?.replace(/\s+/g, " ").trim() || []);
  return { name: parts.join(SEPARATOR).slice(-MAX_NAME_CHARS).toWellFormed(), status };
}

export function titleOf(name: string): string {
  return name.split(SEPARATOR).at(-1) ?? name;
}
