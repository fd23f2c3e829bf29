import { closest, firstOf, folderOf, join, memo, type Resolve, type Tree, upFrom } from "./tree.ts";

const SOURCE_FOLDERS = ["", "src", "lib"];

export function python(tree: Tree): Resolve {
  const packageAt = (folder: string): string | undefined =>
    tree.first([join(folder, "__init__.py"), join(folder, "__init__.pyi")]);
  const moduleAt = memo((path: string) => packageAt(path) ?? tree.first([`${path}.py`, `${path}.pyi`]));

  /** Nothing is imported by name from inside a package: there `import json` is not the `json.py` beside the file. */
  const rootsOf = memo((folder: string) =>
    upFrom(folder)
      .filter((above) => above === "" || !packageAt(above))
      .flatMap((above) => SOURCE_FOLDERS.map((inner) => join(above, inner))),
  );

  /** The roots of the repository's other projects, by the top-level packages that they hold. */
  let projects: Map<string, Set<string>> | undefined;
  function readProjects(): Map<string, Set<string>> {
    const homes = ["pyproject.toml", "setup.py"].flatMap(tree.named).map(folderOf).filter(Boolean);
    const roots = new Set(homes.flatMap((home) => SOURCE_FOLDERS.map((inner) => join(home, inner))));
    const found = new Map<string, Set<string>>();
    for (const file of roots.size > 0 ? tree.named("__init__.py") : []) {
      const folder = upFrom(folderOf(file)).find((above) => roots.has(folderOf(above)));
      const name = folder?.slice(folder.lastIndexOf("/") + 1);
      if (folder && name) found.set(name, (found.get(name) ?? new Set()).add(folderOf(folder)));
    }
    return found;
  }

  /** Each name is a submodule, or else something that the module itself defines. */
  function take(base: string, own: string | undefined, names: string[]): string[] | undefined {
    const files = names.flatMap((name) => (name === "*" ? own : (moduleAt(join(base, name)) ?? own)) ?? []);
    return files.length > 0 ? files : undefined;
  }

  return (path, { from, names }) => {
    const dots = from.search(/[^.]|$/);
    const parts = from.slice(dots).split(".");
    const under = (root: string): string[] | undefined => {
      const base = join(root, ...parts);
      return take(base, parts[0] ? moduleAt(base) : packageAt(base), names);
    };
    if (dots > 0) return under(join(folderOf(path), "../".repeat(dots - 1))) ?? [];
    const near = firstOf(rootsOf(folderOf(path)), under);
    if (near) return near;
    projects ??= readProjects();
    const root = closest([...(projects.get(parts[0] ?? "") ?? [])].filter(under), path);
    return (root !== undefined && under(root)) || [];
  };
}
