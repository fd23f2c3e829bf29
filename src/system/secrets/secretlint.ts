/**
 * Runs the rules of secretlint's recommended preset. They are called directly, since secretlint's own engine keeps a
 * hundred profiling marks from every call and searches them all at the next, which a long conversation cannot afford.
 */
import { createRequire } from "node:module";
import type * as Preset from "@secretlint/secretlint-rule-preset-recommend";

type Rule = (typeof Preset.rules)[number];
type Context = Parameters<Rule["create"]>[0];
type Source = Parameters<NonNullable<ReturnType<Rule["create"]>["file"]>>[0];

export interface Match {
  /** Such as "GitHub Token". It never holds the value. */
  kind: string;
  value: string;
  start: number;
  end: number;
}

/**
 * A `secretlint-disable` comment clears nothing. The two rules for private keys miss most kinds but RSA, and one of them
 * reads the disk, so `privateKeys` stands in for both.
 */
const LEFT_OUT = /-(?:filter-comments|privatekey|gcp)$/;
/** AWS key ids are off by default, together with account numbers, which are no secret. */
const OPTIONS = { enableIDScanRule: true };
const NO_SECRET = "AWSAccountID";

let rules: Rule[] | undefined;

function loadRules(): Rule[] {
  const preset: typeof Preset = createRequire(import.meta.url)("@secretlint/secretlint-rule-preset-recommend");
  return preset.rules.filter(({ meta }) => !LEFT_OUT.test(meta.id));
}

/** Some rules apply only to files of a certain name. */
export function secretlintMatches(text: string, path: string): Match[] {
  const matches: Match[] = [];
  const context: Context = {
    sharedOptions: {},
    createTranslator: (messages) => (id, data) => ({
      messageId: String(id),
      message: messages[id]?.en(data) ?? "",
      data,
    }),
    ignore: () => {},
    report: ({ message: { messageId, message, data }, range }) => {
      // Every message ends in the value. A range has the value's length, but may start before it.
      const value = String(Object.values(Object(data))[0]);
      const start = text.indexOf(value, range[0]);
      const kind = /^found ([^:(]+)/.exec(message)?.[1] ?? "credential";
      if (messageId !== NO_SECRET && start >= 0) matches.push({ kind, value, start, end: start + value.length });
    },
  };
  rules ??= loadRules();
  for (const rule of rules) rule.create(context, OPTIONS).file?.({ content: text, filePath: path } as Source);
  return matches;
}
