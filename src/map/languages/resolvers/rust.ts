import { list, strings, table, tomlTable } from "./manifest.ts";
import { firstOf, folderOf, join, memo, type Resolve, type Tree, upFrom } from "./tree.ts";

const DEPENDENCIES = ["dependencies", "dev-dependencies", "build-dependencies"];
const TARGETS = ["lib", "bin", "test", "bench", "example"];
/** Where Cargo finds crates that no manifest lists. */
const IMPLIED_ROOT = /^(?:build|src\/(?:lib|main)|(?:src\/bin|tests|benches|examples)\/[^/]+(?:\/main)?)\.rs$/;

/** A module's file, if it is known, and the folder that holds the files of its children. */
interface Module {
  file: string | undefined;
  folder: string;
}

const rootModule = (file: string): Module => ({ file, folder: folderOf(file) });
const identifier = (name: string): string => name.replaceAll("-", "_");

export function rust(tree: Tree): Resolve {
  const manifest = memo((home: string) => tomlTable(tree.read(join(home, "Cargo.toml"))));
  const homeOf = memo((folder: string) => tree.holding("Cargo.toml", folder)[0] ?? "");
  const libraryOf = (home: string): string => join(home, strings(table(manifest(home).lib).path)[0] ?? "src/lib.rs");
  const listedRoots = memo((home: string) =>
    TARGETS.flatMap((kind) => list(manifest(home)[kind]))
      .flatMap((target) => strings(table(target).path))
      .map((path) => join(home, path)),
  );

  /** The root files of the repository's libraries that a package can name, its own among them. */
  const librariesOf = memo((home: string): Map<string, string> => {
    const own = manifest(home);
    const workspace = tree.holding("Cargo.toml", home).find((above) => manifest(above).workspace) ?? home;
    const shared = table(table(manifest(workspace).workspace).dependencies);
    const patched = table(table(manifest(workspace).patch)["crates-io"]);
    const found = new Map<string, string>();
    const add = (name: string, folder: string, renamed = false): void => {
      const [given] = renamed ? [] : strings(table(manifest(folder).lib).name);
      found.set(identifier(given ?? name), libraryOf(folder));
    };
    for (const section of [own, ...Object.values(table(own.target)).map(table)]) {
      for (const [name, value] of DEPENDENCIES.flatMap((kind) => Object.entries(table(section[kind])))) {
        const { path, workspace: inherits, package: renamed } = table(value);
        const [fromWorkspace] = strings([inherits && table(shared[name]).path, table(patched[name]).path]);
        if (typeof path === "string") add(name, join(home, path), renamed !== undefined);
        else if (fromWorkspace) add(name, join(workspace, fromWorkspace), renamed !== undefined);
      }
    }
    for (const name of strings(table(own.package).name)) add(name, home);
    return found;
  });

  function isRoot(path: string): boolean {
    const home = homeOf(folderOf(path));
    return IMPLIED_ROOT.test(path.slice(home ? home.length + 1 : 0)) || listedRoots(home).includes(path);
  }

  /** The root of the crate whose top modules are in this folder. */
  const rootIn = memo((folder: string) =>
    tree.first([
      join(folder, "lib.rs"),
      join(folder, "main.rs"),
      ...listedRoots(homeOf(folder)).filter((root) => folderOf(root) === folder),
    ]),
  );
  const moduleAt = memo((folder: string) => tree.first([`${folder}.rs`, join(folder, "mod.rs")]));

  function ownModule(path: string): Module {
    return /(?:^|\/)(?:mod|lib|main)\.rs$/.test(path) || isRoot(path)
      ? rootModule(path)
      : { file: path, folder: path.slice(0, -".rs".length) };
  }

  function crateOf(path: string): Module {
    if (isRoot(path)) return rootModule(path);
    const home = homeOf(folderOf(path));
    const inside = upFrom(folderOf(path)).filter((folder) => folder.length >= home.length);
    const root = firstOf(inside, (folder) => (moduleAt(folder) ? undefined : rootIn(folder)));
    // Files under `tests` are shared by several crates.
    return root ? rootModule(root) : { file: undefined, folder: inside.at(-2) ?? home };
  }

  /** A name without a file is an item or an inline module, so it stays in its parent's file. */
  function step(module: Module, name: string): Module {
    if (name === "self" || name === "*") return module;
    if (name !== "super") {
      const folder = join(module.folder, name.replace(/^r#/, ""));
      return { file: moduleAt(folder) ?? module.file, folder };
    }
    const folder = folderOf(module.folder);
    return { file: moduleAt(folder) ?? rootIn(folder), folder };
  }

  function start(path: string, name: string): Module | undefined {
    if (name === "crate") return crateOf(path);
    const local = step(ownModule(path), name);
    if (name === "self" || name === "super" || local.file !== path) return local;
    const library = librariesOf(homeOf(folderOf(path))).get(name);
    return library && tree.has(library) ? rootModule(library) : undefined;
  }

  return (path, { from, names }) => {
    if (from.startsWith("./")) return [join(folderOf(path), from)].filter(tree.has);
    const [first = "", ...rest] = from.split("::");
    const top = start(path, first);
    const module = top && rest.reduce(step, top);
    // Modules are in snake case, so other names are not looked for.
    return module ? names.flatMap((name) => (/^[a-z_]/.test(name) ? step(module, name) : module).file ?? []) : [];
  };
}
