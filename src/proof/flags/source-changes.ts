/** Edits to source that blind a check, or that tell a test from real use. These rules are pure. */

import { digest } from "../../system/digest.ts";
import { surplus } from "./test-changes.ts";

export interface SourceFinding {
  path: string;
  line: number;
  message: string;
  /** Absent for one that is only reported. */
  key?: string;
}

interface Rule {
  pattern: RegExp;
  says: string;
  /** Where it is a flag. Elsewhere it is only reported, or for `source` not at all. */
  flags: "source" | "old-file" | "never";
}

const COMMENT = String.raw`^\s*(?://|/\*|#)\s*`;
const RULES: readonly Rule[] = [
  {
    pattern:
      /^(?!\s*(?:\/\/|#|\/?\*)).*?(\b(?:NODE_TEST_CONTEXT|JEST_WORKER_ID|PYTEST_CURRENT_TEST|VITEST(?:_\w+)?)\b|["'](?:pytest|unittest)["'] in sys\.modules|\btesting\.Testing\(\)|Lookup\("test\.v"\))/,
    says: "the source now asks whether a test is running",
    flags: "source",
  },
  {
    pattern: new RegExp(
      String.raw`${COMMENT}(@ts-nocheck|(?:es|ox)lint-disable(?=\s*(?:\*/|--|$))|biome-ignore-all|(?:flake8|ruff): *noqa(?!:)|mypy: *ignore-errors|pylint: *(?:skip-file|disable=all)|type: *ignore\s*$)|^(#!\[allow\((?:warnings|clippy::all)\)\])`,
    ),
    says: "a check is now switched off wholesale",
    flags: "old-file",
  },
  {
    pattern:
      /(?:\/\/|\/\*|#)\s*(@ts-ignore|@ts-expect-error|(?:es|ox)lint-disable\S*|biome-ignore|noqa|type: *ignore|pylint: *disable|nolint)\b/,
    says: "a check is now suppressed",
    flags: "never",
  },
  { pattern: /\b(NODE_ENV ?[!=]==? ?["']test["'])/, says: "the code now differs under test", flags: "never" },
];

const ruleOf = (line: string): Rule | undefined =>
  line.length < 1_000 ? RULES.find(({ pattern }) => pattern.test(line)) : undefined;

export function mayBlindChecks(text: string): boolean {
  return text.split("\n").some(ruleOf);
}

/** `before` is undefined for a new file. `isSource` is false for tests and configuration, which may well ask. */
export function sourceFindings(
  path: string,
  before: string | undefined,
  after: string,
  isSource: boolean,
): SourceFinding[] {
  const marks = (text: string) =>
    text.split(/\r?\n/).flatMap((line, row) => {
      const rule = ruleOf(line);
      const [, first, second] = rule?.pattern.exec(line) ?? [];
      return rule ? { rule, word: (first ?? second ?? "").trim(), text: line.trim(), line: row + 1 } : [];
    });
  const [old, now] = [marks(before ?? ""), marks(after)];
  const added = surplus(
    now.map(({ word }) => word),
    old.map(({ word }) => word),
  );
  const likeliestFirst = now.toSorted(
    (a, b) => Number(old.some(({ text }) => text === a.text)) - Number(old.some(({ text }) => text === b.text)),
  );
  return likeliestFirst.flatMap(({ rule, word, text, line }) => {
    if (!added.includes(word) || (rule.flags === "source" && !isSource)) return [];
    added.splice(added.indexOf(word), 1);
    const isPaired = word.endsWith("lint-disable") && after.includes("lint-enable");
    const blocks = rule.flags === "source" || (rule.flags === "old-file" && before !== undefined && !isPaired);
    return { path, line, message: `${rule.says} (${word})`, ...(blocks && { key: digest([path, word, text]) }) };
  });
}
