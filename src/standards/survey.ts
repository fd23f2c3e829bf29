/** Every rule of a project, with what has been decided about it. Looking writes nothing. */
import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, posix, resolve } from "node:path";
import { assertKnownFormat } from "../memory/format.ts";
import { readMemory } from "../memory/reading.ts";
import { type Project, relativePosix, toProjectPath, toRepoPath } from "../system/project.ts";
import { filesOfPi, type RuleFile, RuleFiles } from "./files.ts";
import { type Found, findAtTop } from "./find.ts";
import { plainText } from "./frontmatter.ts";
import { looksLikeFile, readImports } from "./imports.ts";
import { choicesOf, parseList } from "./list.ts";
import { STANDARDS_FILE } from "./places.ts";
import { type Reading, readRules } from "./read-rules.ts";
import { readConsent } from "./record.ts";
import { appliesTo, isNested, type Rule, type Status, scopeOf, within } from "./rule.ts";
import { type Format, formatOf } from "./tools.ts";

export interface Survey {
  rules: Rule[];
  problems: string[];
  /** Ticked in the list, but absent here, as on another branch or machine. */
  missing: string[];
}

export interface Surroundings {
  /** Where Pi starts. The default is the project's root. */
  cwd?: string;
  /** What Pi says it has loaded. */
  loaded?: readonly { path: string; content: string }[];
  /** From `findNested`. Without it, a subfolder's rule is seen only when it is listed. */
  nested?: Found | undefined;
}

const MAX_FILES = 2_000;
const MAX_IMPORTS = 5_000;
const MAX_HOPS = 4;
const LISTED: Format = { tool: "listed by hand", place: "" };
const PROSE = /\.(?:mdc?|markdown|txt|rst|adoc)$/i;

export function surveyStandards(project: Project, surroundings: Surroundings = {}): Survey {
  assertKnownFormat(project);
  return new Surveyor(project, surroundings).survey();
}

/**
 * The rules for work on these paths, each text once: those that always apply, and those that match a path.
 * The project's own AGENTS.md is among them with the status `pi`; leave it out for an agent that loads it itself.
 */
export function rulesFor(project: Project, paths: readonly string[]): Rule[] {
  const texts = new Set<string>([""]);
  return surveyStandards(project)
    .rules.filter(({ status }) => status === "kept" || status === "pi")
    .filter((rule) => rule.when === "always" || paths.some((path) => appliesTo(rule, path)))
    .filter(({ text }) => !texts.has(text) && texts.add(text));
}

class Surveyor {
  readonly #project: Project;
  readonly #nested: Found | undefined;
  readonly #choices: Map<string, boolean>;
  readonly #consent: Map<string, boolean>;
  readonly #files: RuleFiles;
  readonly #ofPi: string[];
  /** The real paths and the texts of what Pi loads. */
  readonly #loaded = new Set<string>();
  readonly #rules: Rule[] = [];
  readonly #originals = new Map<string, Rule>();
  readonly #imported = new Map<string, ReturnType<typeof readImports>>();
  #importsLeft = MAX_IMPORTS;

  constructor(project: Project, { cwd = project.root, loaded = [], nested }: Surroundings) {
    this.#project = project;
    this.#nested = nested;
    this.#choices = choicesOf(parseList(readMemory(project, STANDARDS_FILE) ?? ""));
    this.#consent = readConsent(project);
    this.#files = new RuleFiles(project, this.#consent);
    this.#ofPi = filesOfPi(project, cwd);
    for (const file of this.#ofPi) this.#loaded.add(realpathSync.native(file)).add(this.#files.read(file)?.text ?? "");
    for (const { path, content } of loaded) {
      this.#loaded.add(existsSync(path) ? realpathSync.native(path) : path).add(plainText(content));
    }
    this.#loaded.delete("");
  }

  survey(): Survey {
    const project = this.#project;
    const { top } = project.repo;
    const { problems } = this.#files;
    const atTop = findAtTop(project);
    for (const problem of [...atTop.problems, ...(this.#nested?.problems ?? [])]) problems.add(problem);
    const listed = [...this.#choices.keys()].map((path) => relativePosix(top, resolve(project.root, path)));
    const inside = listed.filter((path) => !path.startsWith("../"));
    const ofPi = this.#ofPi.map((file) => relativePosix(top, file));
    const named = [...ofPi, ...atTop.paths, ...inside, ...(this.#nested?.paths ?? [])];
    const paths = [...new Set(named)].filter(formatOf);
    if (paths.length > MAX_FILES) problems.add(`Only ${MAX_FILES} of the ${paths.length} rule files were read.`);
    // A file goes before the links to it, and a folder's rules before those of its subfolders.
    const order = (path: string): number =>
      (this.#files.read(join(top, path))?.real === join(top, path) ? 0 : 1e6) + (formatOf(path)?.folder.length ?? 0);
    const ordered = paths.slice(0, MAX_FILES).map((path) => ({ path, rank: order(path) }));
    for (const { path } of ordered.sort((a, b) => a.rank - b.rank || (a.path < b.path ? -1 : 1))) this.#add(path);

    const known = new Set(this.#rules.map(({ path }) => path));
    for (const path of inside.slice(0, MAX_FILES)) {
      if (!formatOf(path) && PROSE.test(path) && !known.has(toProjectPath(project, path))) this.#add(path);
    }
    const seen = new Set(this.#rules.map(({ path }) => path));
    const missing: string[] = [];
    for (const [path, keep] of this.#choices) {
      if (!keep || seen.has(path)) continue;
      const repoPath = toRepoPath(project, path);
      if (!existsSync(resolve(project.root, path))) missing.push(path);
      else if (!inside.includes(repoPath))
        problems.add(`${STANDARDS_FILE} lists ${path}, which is outside the project.`);
      else if (!formatOf(repoPath) && !PROSE.test(path)) {
        problems.add(`${STANDARDS_FILE} lists ${path}, which is not a rule, Markdown or text file.`);
      }
    }
    return { rules: this.#rules, problems: [...problems], missing };
  }

  #add(repoPath: string): void {
    const { repo, prefix } = this.#project;
    const location = join(repo.top, repoPath);
    const file = this.#files.read(location);
    if (!file) return;
    const { format, folder: repoFolder } = formatOf(repoPath) ?? { format: LISTED, folder: prefix };
    const path = this.#files.nameOf(location);
    const way = posix.relative(`/${prefix}`, `/${repoFolder}`);
    const place = { tool: format.tool, folder: way && `${way}/`, wayDown: prefix.slice(repoFolder.length) };
    const unread: Reading[] = [{ trigger: { when: "manual" }, text: "", imports: [] }];
    const readings = file.text === undefined ? unread : readRules(format, path, file.text);
    if (!readings) this.#files.problems.add(`${path} is not YAML with a list of \`rules\`.`);
    for (const [index, { trigger, text, imports }] of (readings ?? []).entries()) {
      // Where Pi has loaded a subfolder's file, its imports apply from the start too.
      const scope = isNested(place.folder) && this.#ofPi.includes(location) ? trigger : within(place.folder, trigger);
      const rule: Rule = { path, ...place, ...scope, text, status: "undecided" };
      const identity = `${file.real}\0${index}\0${scopeOf(rule)}`;
      const original = this.#originals.get(identity);
      this.#settle(rule, file, original);
      this.#originals.set(identity, original ?? rule);
      this.#addImports(rule, file, imports);
    }
  }

  /** Breadth first, so that a file is reached by its shortest way, and once. */
  #addImports(root: Rule, rootFile: RuleFile, rootImports: string[]): void {
    const seen = new Set([rootFile.real]);
    const queue = [{ parent: root, from: rootFile.real, imports: rootImports, hops: 1 }];
    for (const { parent, from, imports, hops } of queue) {
      const warn = (problem: string): unknown => parent.status === "skipped" || this.#files.problems.add(problem);
      for (const written of imports) {
        if (this.#importsLeft-- <= 0) return void warn(`Only the first ${MAX_IMPORTS} imports were followed.`);
        const location = resolve(
          dirname(from),
          written.replace(/^~(?=\/)/, () => homedir()),
        );
        const file = this.#files.read(location);
        if (!file && looksLikeFile(written) && !existsSync(location)) {
          warn(`${parent.path} imports ${written}, which does not exist.`);
        }
        if (!file || seen.has(file.real)) continue;
        if (hops > MAX_HOPS) {
          warn(`${parent.path} imports ${written}, which is more than ${MAX_HOPS} imports deep and was left out.`);
          continue;
        }
        seen.add(file.real);
        const whole = { text: file.text ?? "", imports: [] };
        const read = this.#imported.get(file.real) ?? (PROSE.test(location) ? readImports(whole.text) : whole);
        this.#imported.set(file.real, read);
        const { outside: _outside, ...inherited } = parent;
        const rule = { ...inherited, path: this.#files.nameOf(location), text: read.text };
        this.#settle(rule, file, parent);
        queue.push({ parent: rule, from: file.real, imports: read.imports, hops: hops + 1 });
      }
    }
  }

  #settle(rule: Rule, file: RuleFile, parent: Rule | undefined): void {
    rule.status = this.#statusOf(rule, file, parent?.status);
    if (parent) rule.via = parent.path;
    if (file.outside) rule.outside = file.real;
    this.#rules.push(rule);
  }

  #statusOf({ path, text }: Rule, file: RuleFile, parent: Status | undefined): Status {
    if ([file.real, file.text ?? "", text].some((mark) => this.#loaded.has(mark))) return "pi";
    const listed = this.#choices.get(path);
    if (listed === false || (listed === undefined && parent === "skipped")) return "skipped";
    if (listed === undefined && (parent === "undecided" || parent === "follows")) return "follows";
    const keep = file.outside ? this.#consent.get(file.real) : listed || parent === "kept" || undefined;
    return keep === undefined ? "undecided" : keep ? "kept" : "skipped";
  }
}
