import { Packages, splitName } from "./packages.ts";
import { firstOf, folderOf, join, memo, type Resolve, type Tree } from "./tree.ts";
import { aliasesIn } from "./tsconfig.ts";

const EXTENSIONS = [".ts", ".tsx", ".js", ".jsx", ".d.ts", ".mts", ".mjs", ".cts", ".cjs", ".json", ".vue", ".svelte"];
const SOURCES_OF: Record<string, string[]> = {
  ".js": [".ts", ".tsx", ".js", ".jsx", ".d.ts"],
  ".jsx": [".tsx", ".jsx"],
  ".mjs": [".mts", ".mjs", ".d.mts"],
  ".cjs": [".cts", ".cjs", ".d.cts"],
};
const COMPILED = /\.(?:jsx?|[mc]js)$/;
const BUILT_EXTENSION = /(?:\.(?:esm?|cjs|umd|min))?\.(?:d\.[mc]?ts|[mc]?js)$/;
const BUILD_FOLDER = /(?<=^|\/)(?:dist|build|out|lib|esm?|cjs)\/(?:(?:esm?|cjs|mjs|commonjs|types|src|lib)\/)*/;
const RELATIVE = /^\.\.?(?:\/|$)/;

export function script(tree: Tree): Resolve {
  const packages = new Packages(tree);
  const aliases = aliasesIn(tree, (folder, specifier) => {
    const [name, subpath] = splitName(specifier);
    const home = packages.locate(folder, name);
    return home === undefined ? undefined : join(home, subpath);
  });

  const fileAt = memo((path: string): string | undefined => {
    const compiled = COMPILED.exec(path);
    const sources = compiled && SOURCES_OF[compiled[0]]?.map((extension) => path.slice(0, compiled.index) + extension);
    return tree.first([...(sources ?? [path]), ...EXTENSIONS.map((extension) => path + extension)]);
  });
  const moduleAt = (path: string): string | undefined => fileAt(path) ?? fileAt(join(path, "index"));

  /** The source from which a path in a build folder is made. */
  function sourceOf(home: string, target: string): string | undefined {
    const built = BUILD_FOLDER.exec(target);
    if (!built) return undefined;
    const rest = target.slice(built.index + built[0].length).replace(BUILT_EXTENSION, "");
    const base = join(home, target.slice(0, built.index));
    return firstOf(["src", "source", "lib", ""], (folder) => moduleAt(join(base, folder, rest)));
  }

  /** Build output is passed over even when it is committed. `lib` is as often the source itself. */
  function entryAt(home: string, target: string): string | undefined {
    const written = moduleAt(join(home, target));
    return written && !/^(?:\.\/)?(?:dist|build|out)\//.test(target) ? written : (sourceOf(home, target) ?? written);
  }

  const inPackage = (home: string, subpath: string): string | undefined =>
    firstOf(packages.entries(home, subpath), (target) => entryAt(home, target));

  const folderAt = memo((path: string): string | undefined =>
    tree.has(join(path, "package.json")) ? inPackage(path, "") : fileAt(join(path, "index")),
  );
  const pathAt = (path: string): string | undefined => fileAt(path) ?? folderAt(path);

  function byName(folder: string, specifier: string): string | undefined {
    const [name, subpath] = splitName(specifier);
    const home = packages.locate(folder, name);
    return home === undefined ? undefined : inPackage(home, subpath);
  }

  function find(folder: string, specifier: string): string | undefined {
    if (RELATIVE.test(specifier)) {
      const path = join(folder, specifier);
      return /(?:^|\/)\.{0,2}$/.test(specifier) ? folderAt(path) : (pathAt(path) ?? sourceOf(folder, specifier));
    }
    if (specifier.startsWith("node:")) return undefined;
    const aliased = firstOf(aliases(folder, specifier), pathAt);
    if (aliased || !specifier.startsWith("#")) return aliased ?? byName(folder, specifier);
    const { home, targets } = packages.internal(folder, specifier);
    return firstOf(targets, (target) => (RELATIVE.test(target) ? entryAt(home, target) : byName(home, target)));
  }

  return (path, { from }) => {
    // Bundlers take loaders before a `!` and options after a `?`.
    const found = find(folderOf(path), from.slice(from.lastIndexOf("!") + 1).replace(/\?.*/, ""));
    return found ? [found] : [];
  };
}
