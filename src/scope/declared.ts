/** A scope that a person declared for a conversation, and what has strayed from it. These rules are pure. */
import { type Static, Type } from "typebox";
import { pathMatcher } from "../system/globs.ts";
import { prompt } from "../system/prompts.ts";
import { bullets, listOf, plural } from "../system/text/wording.ts";

const Paths = Type.Array(Type.String());

export const ScopeSchema = Type.Object({
  patterns: Paths,
  /** Changed outside it. `since` is the tree from before, by which a restored file is known; null for an ignored file. */
  findings: Type.Array(Type.Object({ since: Type.Union([Type.String(), Type.Null()]), paths: Paths })),
  /** Why a change may have gone unseen. */
  uncertain: Type.Optional(Type.String()),
  /** The slice that its paths were taken from, as that was then. */
  task: Type.Optional(Type.Object({ slice: Type.String(), files: Paths })),
});

export type Scope = Static<typeof ScopeSchema>;

export function findingsOf(scope: Scope | undefined): string[] {
  return scope?.findings.flatMap(({ paths }) => paths) ?? [];
}

export function withFindings(scope: Scope, since: string | null, paths: readonly string[]): Scope {
  const known = new Set(findingsOf(scope));
  const fresh = paths.filter((path) => !known.has(path));
  return fresh.length > 0 ? { ...scope, findings: [...scope.findings, { since, paths: fresh }] } : scope;
}

/** The scope stays as wide as it was, so another change to the same file is a finding again. */
export function withoutFindings(scope: Scope, settled: (path: string) => boolean): Scope {
  const findings = scope.findings.map(({ since, paths }) => ({ since, paths: paths.filter((path) => !settled(path)) }));
  return { ...scope, findings: findings.filter(({ paths }) => paths.length > 0) };
}

/** Findings that the new paths cover are settled. With no paths there is no scope. */
export function withPatterns(scope: Scope | undefined, patterns: readonly string[]): Scope | undefined {
  if (patterns.length === 0) return undefined;
  const { findings = [], uncertain } = scope ?? {};
  return withoutFindings({ patterns: [...new Set(patterns)], findings, uncertain }, pathMatcher(patterns));
}

/** A path that is added by name is no longer excluded by name. */
export function widened(scope: Scope | undefined, patterns: readonly string[]): Scope | undefined {
  const kept = (scope?.patterns ?? []).filter(
    (pattern) => !patterns.includes(pattern.replace(/^!/, "")) || !pattern.startsWith("!"),
  );
  const onlyExcluded = scope?.patterns.every((pattern) => pattern.startsWith("!"));
  return withPatterns(scope, [...(onlyExcluded ? ["."] : []), ...kept, ...patterns]);
}

/** What the model is told. */
export function scopeRule({ patterns }: Scope): string {
  return prompt("scope/scope", { paths: listOf(patterns, 100) });
}

export function describeScope(scope: Scope | undefined, taskIsStale: boolean): string {
  if (!scope) return "No scope is set. `/scope set <paths>` declares one.";
  const findings = findingsOf(scope);
  const from =
    scope.task &&
    ` from slice ${scope.task.slice}${taskIsStale ? ", which has changed since; `/scope task` takes it again" : ""}`;
  return [
    `Scope${from ?? ""}:\n${bullets(scope.patterns, 60)}`,
    findings.length > 0
      ? `${plural(findings.length, "file")} changed outside it:\n${bullets(findings, 60)}\n\`/scope accept\` lets these changes stand; \`/scope add\` also allows more.`
      : !scope.uncertain && "Nothing has changed outside it.",
    scope.uncertain &&
      `Uncertain: a change may have gone unseen (${scope.uncertain}). Look at \`git status\`, then \`/scope recheck\`.`,
  ]
    .filter(Boolean)
    .join("\n");
}
