/** Where, in languages other than JavaScript, a public name may have users that the repository does not show. */
import { posix } from "node:path";
import type { Definition, Layout } from "../map/outline.ts";
import { type Inventory, isCallable, type Source } from "./inventory.ts";

const PYTHON_LOADED =
  /(?:^|\/)(?:__\w+__|setup|conf|config|manage|settings|wsgi|asgi|urls|admin|apps|tasks|noxfile|fabfile|\w+[._]conf(?:ig)?)\.py$|(?:^|\/)(?:settings|commands|templatetags|plugins|versions)\//;
const PROGRAM: Record<string, RegExp> = {
  java: /\bstatic void main\(/,
  csharp: /\bstatic (?:async )?\w+(?:<int>)? Main\(/,
  cpp: /^int main\(/,
};
const FRAMEWORK = /(?:Controller|Startup|Program|Extensions|Tests?)$/;

export type Reach = (file: Source, symbol: Definition) => boolean;

/** True for a name that is public API, or that a framework finds by convention. */
export function reachOf(files: Inventory, layout: Layout): Reach {
  const judged = [...files.values()].filter((file) => file.judged);
  const programs = judged.filter(({ language, symbols }) =>
    symbols.some(({ signature }) => PROGRAM[language ?? ""]?.test(signature)),
  );
  const goMains = new Set(
    judged
      .filter(({ language, symbols }) => language === "go" && symbols.some((one) => one.name === "main" && !one.owner))
      .map(({ path }) => posix.parse(path).dir),
  );
  const homes = new Map<string, string>();
  const programHomes = new Set(programs.map(({ path, language }) => `${language} ${homeOf(path, language)}`));
  const isRubyShared = [...files.keys()].some((path) => /\.gemspec$|(?:^|\/)config\/routes\.rb$/.test(path));
  const isCLibrary = ["CMakeLists.txt", "Makefile", "Makefile.am", "meson.build"]
    .flatMap(layout.named)
    .some((path) => /add_library|\blibrary\(|LIBRARIES|-shared|\.(?:a|so)\b/.test(layout.read(path) ?? ""));

  /** The folder of the nearest manifest; the top when there is none. */
  function nearest(path: string, manifest: RegExp): string {
    let folder = posix.parse(path).dir;
    const key = `${manifest.source} ${folder}`;
    const known = homes.get(key);
    if (known !== undefined) return known;
    while (folder && !layout.filesIn(folder).some((other) => manifest.test(other))) folder = posix.parse(folder).dir;
    homes.set(key, folder);
    return folder;
  }
  function homeOf(path: string, language: string | undefined): string {
    return language === "cpp" ? "" : nearest(path, /\.csproj$|\/(?:pom\.xml|build\.gradle(?:\.kts)?)$/);
  }

  return ({ path, language }, symbol) => {
    const { name, signature } = symbol;
    switch (language) {
      case "python":
        return PYTHON_LOADED.test(path) || /^(?:main|app|application|handler|lambda_handler|pytest_\w+)$/.test(name);
      case "go": {
        const isProgram = goMains.has(posix.parse(path).dir) || goMains.has(nearest(path, /\/go\.mod$/));
        return !isProgram && !/(?:^|\/)internal\//.test(path);
      }
      case "rust": {
        const home = nearest(path, /\/Cargo\.toml$/);
        const has = (file: string): boolean => files.has(posix.join(home, file));
        return !/^pub ?\(/.test(signature) && (has("src/lib.rs") || !(has("src/main.rs") || has("main.rs")));
      }
      case "ruby":
        return isRubyShared;
      case "php":
        return files.has(posix.join(nearest(path, /\/composer\.json$/), "composer.json"));
      case "cpp":
        return (
          isCLibrary || !programHomes.has("cpp ") || !isCallable(symbol) || /^main$|^operator|^[A-Z_]+$/.test(name)
        );
      default:
        return (
          /^main$/i.test(name) ||
          FRAMEWORK.test(name) ||
          (!/\binternal\b/.test(signature) && !programHomes.has(`${language} ${homeOf(path, language)}`))
        );
    }
  };
}
