import { lines } from "./views.ts";

interface Rule {
  readonly header: string;
  readonly prerequisites: string;
  readonly recipe: string[];
}

interface Makefile {
  readonly rules: Map<string, Rule[]>;
  readonly variables: Map<string, string[]>;
  readonly directives: string[];
  first?: string;
}

/** What running some targets involves. */
export interface MakeUse {
  /** Every line that bears on them. */
  readonly lines: readonly string[];
  /** Their recipes as shell, with plain variables filled in. */
  readonly commands: readonly string[];
  readonly includes: readonly string[];
}

const ASSIGNMENT = /^(?:(?:export|override) )*([\w.-]+) ?(?:[:?+!]|::)?= ?/;
const DIRECTIVE = /^(?:-?include|ifn?eq|ifn?def|else|endif|export|unexport)\b/;
const REFERENCE = /\$[({]([\w.-]+)[)}:]|\$\(call ([\w.-]+)/g;
const ALWAYS = ["SHELL", ".SHELLFLAGS", "MAKEFLAGS", "PATH", ".IGNORE", ".ONESHELL", ".DEFAULT", "%"];
const MAX_COMMAND_CHARS = 4_000;

/** With no targets, the default one is used. */
export function makeUse(text: string, targets: readonly string[]): MakeUse {
  const { rules, variables, directives, first } = readMakefile(text);
  const variable = (name: string): string | undefined =>
    name === "MAKE" ? "make" : variables.get(name)?.at(-1)?.replace(ASSIGNMENT, "").slice(0, 200);
  const fill = (line: string): string =>
    line
      .slice(0, MAX_COMMAND_CHARS)
      .replace(/\$[({]([\w.-]+)[)}]/g, (_all, name: string) => variable(name) ?? `\${${name.replace(/\W/g, "_")}}`);
  const goals = targets.length > 0 ? targets : [variable(".DEFAULT_GOAL") ?? first ?? ""];
  const references = (line: string): string[] =>
    [...line.matchAll(REFERENCE)].map((match) => match[1] ?? match[2] ?? "");
  const names = new Set([...goals, ...ALWAYS, ...directives.flatMap(references)]);
  const used = new Set<Rule>();
  const kept: string[] = [];
  for (const name of names) {
    const reached = (rules.get(name) ?? []).filter((rule) => !used.has(rule));
    for (const line of [...(variables.get(name) ?? []), ...reached.flatMap((rule) => [rule.header, ...rule.recipe])]) {
      kept.push(line);
      for (const reference of references(line)) names.add(reference);
    }
    for (const rule of reached) {
      used.add(rule);
      for (const prerequisite of fill(rule.prerequisites).split(" ")) names.add(prerequisite);
    }
  }
  return {
    lines: [...directives, ...kept],
    commands: [...used].flatMap(({ recipe }) =>
      recipe.map((line) =>
        fill(fill(line))
          .replace(/^[@+-]+/, "")
          .replaceAll("$$", () => "$"),
      ),
    ),
    includes: directives.filter((line) => /^-?include /.test(line)).flatMap((line) => fill(line).split(" ").slice(1)),
  };
}

function readMakefile(text: string): Makefile {
  const file: Makefile = { rules: new Map(), variables: new Map(), directives: [] };
  let current: Rule | undefined;
  let defining: string | undefined;
  for (const raw of lines(text.replace(/\\\r?\n/g, " "))) {
    const line = raw.trim().replace(/\s+/g, " ");
    const assigned = ASSIGNMENT.exec(line)?.[1];
    if (defining !== undefined) {
      add(file.variables, defining, line);
      if (line === "endef") defining = undefined;
    } else if (raw.startsWith("\t") && current) current.recipe.push(line);
    else if (line.startsWith("define ")) defining = line.split(" ")[1];
    else if (assigned !== undefined) {
      add(file.variables, assigned, line);
      if (line.startsWith("export ")) file.directives.push(line);
    } else if (DIRECTIVE.test(line)) file.directives.push(line);
    else if (line.includes(":")) current = addRule(file, line);
  }
  return file;
}

function addRule(file: Makefile, line: string): Rule {
  const [header = "", ...inline] = (line.split("#", 1)[0] ?? "").trim().split(";");
  const colon = header.indexOf(":");
  const rule = { header, prerequisites: header.slice(colon + 1), recipe: inline.length > 0 ? [inline.join(";")] : [] };
  for (const name of header.slice(0, colon).trim().split(" ")) {
    add(file.rules, name, rule);
    if (!/^\.|%/.test(name)) file.first ??= name;
  }
  return rule;
}

function add<T>(map: Map<string, T[]>, key: string, value: T): void {
  if (!map.get(key)?.push(value)) map.set(key, [value]);
}
