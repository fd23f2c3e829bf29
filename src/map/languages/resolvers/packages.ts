import picomatch from "picomatch";
import { jsonTable, matchPattern, strings, type Table, table } from "./manifest.ts";
import { closest, firstOf, folderOf, join, memo, type Tree, upFrom } from "./tree.ts";

/** In a larger workspace, only packages whose folder shares a word with the imported name are opened. */
const MAX_OPENED = 100;
const MAX_GLOB_LENGTH = 300;
const MAX_CONDITION_DEPTH = 8;
const YAML_PACKAGES = /^packages:(.*(?:\r?\n(?:[ \t#-].*)?)*)/m;

/** Splits `@scope/name/sub` into the package and the path within it. */
export function splitName(specifier: string): [name: string, subpath: string] {
  const parts = specifier.split("/");
  const name = parts.splice(0, specifier.startsWith("@") ? 2 : 1).join("/");
  return [name, parts.join("/")];
}

/** Every file under any condition, since all of them are built from one source. */
function targetsOf(value: unknown, depth = 0): string[] {
  if (typeof value === "string") return [value];
  if (typeof value !== "object" || value === null || depth > MAX_CONDITION_DEPTH) return [];
  return Object.values(value).flatMap((inner) => targetsOf(inner, depth + 1));
}

function mapped(patterns: Table, name: string): string[] {
  const { value, fill } = matchPattern(patterns, name);
  return targetsOf(value).map(fill);
}

const wordsOf = (name: string): string[] => name.slice(name.lastIndexOf("/") + 1).split(/[-_.]/);

/** The npm packages that live in the repository. */
export class Packages {
  readonly #tree: Tree;
  readonly #manifest = memo((folder: string) => jsonTable(this.#tree.read(join(folder, "package.json"))));
  readonly #around = memo((folder: string) => this.#tree.holding("package.json", folder));
  readonly #members = memo((root: string) => this.#readMembers(root));
  readonly #member = memo((root: string) => memo((name: string) => this.#findMembers(root, name)));

  constructor(tree: Tree) {
    this.#tree = tree;
  }

  /** The folder of the package that a name means to a file in this folder. */
  locate(folder: string, name: string): string | undefined {
    const own = firstOf(this.#around(folder), (above) => {
      const manifest = this.#manifest(above);
      if (manifest.name === name) return above;
      const [version = ""] = strings(table(manifest.dependencies)[name] ?? table(manifest.devDependencies)[name]);
      const linked = /^(?:file:|link:|portal:|workspace:(?=\.))(.+)/.exec(version)?.[1];
      return linked && join(above, linked);
    });
    return own ?? firstOf(upFrom(folder), (root) => closest(this.#member(root)(name), `${folder}/`));
  }

  /** What a path within a package may stand for, best first and relative to the package. "" is the package itself. */
  entries(folder: string, subpath: string): string[] {
    const { exports, source, main, module, types, typings } = this.#manifest(folder);
    const bySubpath = Object.keys(table(exports)).some((key) => key.startsWith("."));
    const exported = mapped(bySubpath ? table(exports) : { ".": exports }, subpath ? `./${subpath}` : ".");
    if (subpath) return [...exported, subpath, `src/${subpath}`];
    return [...exported, ...strings([source, main, module, types, typings]), "index", "src/index"];
  }

  /** The targets of a `#name`, with the folder of the package that defines it. */
  internal(folder: string, name: string): { home: string; targets: string[] } {
    const [home = ""] = this.#around(folder);
    return { home, targets: mapped(table(this.#manifest(home).imports), name) };
  }

  #findMembers(root: string, name: string): string[] {
    const members = this.#members(root);
    const words = wordsOf(name);
    return members
      .filter((member) => members.length <= MAX_OPENED || wordsOf(member).some((word) => words.includes(word)))
      .filter((member) => this.#manifest(member).name === name);
  }

  #readMembers(root: string): string[] {
    const { workspaces } = this.#manifest(root);
    const yaml = YAML_PACKAGES.exec(this.#tree.read(join(root, "pnpm-workspace.yaml")) ?? "")?.[1] ?? "";
    const globs = [
      ...strings(table(workspaces).packages ?? workspaces),
      ...strings(jsonTable(this.#tree.read(join(root, "lerna.json"))).packages),
      ...(yaml.replace(/#.*|^[ \t]*-/gm, "").match(/[^\s"'[\],]+/g) ?? []),
    ].filter((glob) => glob.length <= MAX_GLOB_LENGTH);
    if (globs.length === 0) return [];
    const matcher = (some: string[]) => picomatch(some.map((glob) => join(glob)).filter(Boolean));
    const included = matcher(globs.filter((glob) => !glob.startsWith("!")));
    const excluded = matcher(globs.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1)));
    const prefix = root && `${root}/`;
    return this.#tree
      .named("package.json")
      .map(folderOf)
      .filter((folder) => folder.startsWith(prefix) && !folder.includes("node_modules/"))
      .filter((folder) => included(folder.slice(prefix.length)) && !excluded(folder.slice(prefix.length)));
  }
}
