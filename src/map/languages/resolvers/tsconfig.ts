import { jsonTable, list, matchPattern, strings, type Table, table } from "./manifest.ts";
import { folderOf, join, memo, type Tree, upFrom } from "./tree.ts";

const MAX_EXTENDS_DEPTH = 16;
const MAX_REFERENCES = 20;
// biome-ignore lint/suspicious/noTemplateCurlyInString: TypeScript's own placeholder.
const CONFIG_FOLDER = "${configDir}";

/** A setting with the folder of the file that set it, against which it is read. */
interface Placed<Value> {
  value: Value;
  folder: string;
}

interface Options {
  baseUrl?: Placed<string>;
  paths?: Placed<Table>;
}

/** Gives the places to which `paths` and `baseUrl` send a name that is imported in a folder, best first. */
export function aliasesIn(
  tree: Tree,
  inPackage: (folder: string, name: string) => string | undefined,
): (folder: string, name: string) => string[] {
  const json = memo((path: string) => jsonTable(tree.read(path)));
  const configAt = (path: string): string[] => [path, `${path}.json`, join(path, "tsconfig.json")].filter(tree.has);

  function optionsOf(path: string, seen: Set<string>): Options {
    if (seen.has(path) || seen.size > MAX_EXTENDS_DEPTH) return {};
    seen.add(path);
    const folder = folderOf(path);
    const options: Options = {};
    for (const parent of strings(json(path).extends)) {
      const [file] = configAt(parent.startsWith(".") ? join(folder, parent) : (inPackage(folder, parent) ?? ".."));
      if (file) Object.assign(options, optionsOf(file, seen));
    }
    const { baseUrl, paths } = table(json(path).compilerOptions);
    if (typeof baseUrl === "string") options.baseUrl = { value: baseUrl, folder };
    if (paths) options.paths = { value: table(paths), folder };
    return options;
  }

  /** A project may keep its options in files beside it that it references, such as `tsconfig.app.json`. */
  const declaredIn = memo((folder: string): Placed<Options>[] => {
    const path = tree.first([join(folder, "tsconfig.json"), join(folder, "jsconfig.json")]);
    if (!path) return [];
    const beside = list(json(path).references)
      .flatMap((reference) => strings(table(reference).path))
      .map((reference) => join(folder, reference))
      .filter((file) => file.endsWith(".json") && folderOf(file) === folder);
    return [path, ...beside.slice(0, MAX_REFERENCES)].map((file) => ({ value: optionsOf(file, new Set()), folder }));
  });

  // The nearest project may leave a file out, as it often does tests, so those above it are tried too.
  const projects = memo((folder: string) => upFrom(folder).flatMap(declaredIn));

  return (from, name) =>
    projects(from).flatMap(({ value: { baseUrl, paths }, folder }) => {
      const place = (base: string, target: string): string =>
        target.startsWith(CONFIG_FOLDER) ? join(folder, `.${target.slice(CONFIG_FOLDER.length)}`) : join(base, target);
      const base = baseUrl && place(baseUrl.folder, baseUrl.value);
      const { value, fill } = matchPattern(paths?.value ?? {}, name);
      const mapped = strings(value).map((target) => place(base ?? paths?.folder ?? "", fill(target)));
      return base === undefined ? mapped : [...mapped, join(base, name)];
    });
}
