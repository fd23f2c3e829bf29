import type { Candidate, Folder } from "./folder.ts";

/** How a recipe runs a language's tests, by the tool of that language's check. `$(GO) test` counts. */
const RUNS_TESTS: readonly (readonly [tools: readonly string[], command: RegExp])[] = [
  [["npm", "pnpm", "yarn", "bun"], /\b(?:npm|pnpm|yarn|bun)[)}]? (?:run )?test(?!\S)|\b(?:jest|vitest|mocha)\b/i],
  [["python"], /\b(?:pytest|unittest|tox|nox|manage\.py test)\b/i],
  [["go"], /\bgo(?:cmd)?[)}]? test\b|\bgotest(?:sum)?\b/i],
  [["cargo"], /\bcargo[)}]? (?:test|nextest)\b/i],
  [["maven"], /\bmvnw?\b/i],
  [["gradle"], /\bgradlew?\b/i],
];

interface Rule {
  needs: string[];
  recipe: string[];
}

/** Adds the Makefile's test target to the languages' checks, so that no suite runs twice. */
export function withMake(folder: Folder, checks: Candidate[]): Candidate[] {
  const file = ["GNUmakefile", "makefile", "Makefile"].find((name) => folder.has(name));
  const rules = parseRules(file ? folder.text(file) : "");
  const target = (["test", "check"] as const).find((name) => rules.has(name));
  if (!target || checks.some(({ body }) => body?.includes(`make ${target}`))) return checks;

  const recipe = recipeOf(rules, target);
  const isRunBy = ({ kind, tool, run }: Candidate, line: string): boolean =>
    line === run || (kind === "test" && RUNS_TESTS.some(([tools, tests]) => tools.includes(tool) && tests.test(line)));
  const addsNothing = (line: string): boolean => !/&&|;/.test(line) && checks.some((check) => isRunBy(check, line));
  if (recipe.length > 0 && recipe.every(addsNothing)) return checks;
  // Make ignores the exit code of a line that starts with a dash, so such a line replaces no check.
  const rest = checks.filter((check) => !recipe.some((line) => !line.startsWith("-") && isRunBy(check, line)));
  return [...rest, { kind: target, tool: "make", run: `make ${target}` }];
}

function parseRules(makefile: string): Map<string, Rule> {
  const rules = new Map<string, Rule>();
  let current: Rule[] = [];
  for (const line of makefile.replaceAll("\\\n", " ").split("\n")) {
    if (line.startsWith("\t")) {
      for (const rule of current) rule.recipe.push(line);
      continue;
    }
    const [, targets, needs, inline] = /^([^:=#]+)::?([^:=#;]*)(?:;(.*)|#.*)?$/.exec(line) ?? [];
    if (targets === undefined || needs === undefined) continue;
    current = (targets.match(/\S+/g) ?? []).slice(0, 20).map((name) => {
      const rule = rules.get(name) ?? { needs: [], recipe: [] };
      rules.set(name, rule);
      for (const need of needs.match(/\S+/g) ?? []) rule.needs.push(need);
      if (inline) rule.recipe.push(inline);
      return rule;
    });
  }
  return rules;
}

/** The commands of a target and of everything it needs. */
function recipeOf(rules: ReadonlyMap<string, Rule>, target: string): string[] {
  const reached = new Set([target]);
  for (const name of reached) for (const need of rules.get(name)?.needs ?? []) reached.add(need);
  return [...reached]
    .flatMap((name) => rules.get(name)?.recipe ?? [])
    .map((line) => line.trim().replace(/^[@+]+/, ""))
    .filter((line) => !/^(?:$|#|echo\b[^;&]*$)/.test(line));
}
