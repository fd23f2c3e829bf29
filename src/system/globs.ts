import picomatch from "picomatch";
import QuickLRU from "quick-lru";

export type PathMatcher = (path: string) => boolean;

/**
 * Matches project paths against paths, folders and globs; a pattern that starts with `!` excludes.
 * Every pattern is also tried as a literal, since real paths such as `app/[id]/page.tsx` look like globs.
 */
export function pathMatcher(patterns: readonly string[]): PathMatcher {
  const included = patterns.filter((pattern) => !pattern.startsWith("!")).map(matcherOf);
  const excluded = patterns.filter((pattern) => pattern.startsWith("!")).map((pattern) => matcherOf(pattern.slice(1)));
  const onlyExcludes = included.length === 0 && excluded.length > 0;
  return (path) => (onlyExcludes || included.some((test) => test(path))) && !excluded.some((test) => test(path));
}

const compiled = new QuickLRU<string, PathMatcher>({ maxSize: 5_000 });

/** A guard matches the same few patterns at every edit, and compiling them costs far more than matching. */
function matcherOf(pattern: string): PathMatcher {
  const matcher = compiled.get(pattern) ?? onePattern(pattern);
  compiled.set(pattern, matcher);
  return matcher;
}

function onePattern(written: string): PathMatcher {
  const pattern = written.replace(/^\.\//, "").replace(/\/$/, "");
  if (pattern === "" || pattern === ".") return (path) => !path.startsWith("../");
  const literal: PathMatcher = (path) => path === pattern || path.startsWith(`${pattern}/`);
  if (!/[*?[{]/.test(pattern)) return literal;
  // Parentheses name route groups in web frameworks far more often than they form a pattern.
  const escaped = pattern.replace(/[()]/g, "\\$&");
  // Brackets name a route's parameter, as in `app/[user-id]/**`, as often as they form a class.
  const readings = [...new Set([escaped, escaped.replace(/[[\]]/g, "\\$&")])];
  // `src/*` means the files in src, while `packages/*/src` means those folders.
  const glob = picomatch(pattern.endsWith("*") ? readings : readings.flatMap((one) => [one, `${one}/**`]), {
    dot: true,
  });
  // A leading ** also reaches the parts of the repository above the project root.
  const anywhere = pattern.startsWith("**");
  return (path) => literal(path) || glob(anywhere ? path.replace(/^(\.\.\/)+/, "") : path);
}

/** `a/` and `a/b/` for `a/b/c`. */
export function foldersOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1));
}

/** Tells whether a path is one of these, or lies inside one, as a file of a submodule does. */
export function within(paths: Iterable<string>): (path: string) => boolean {
  const known = new Set(paths);
  return (path) => known.has(path) || foldersOf(path).some((folder) => known.has(folder.slice(0, -1)));
}

/** Tells whether a path is one of these, or holds one, as a submodule does. */
export function holding(paths: readonly string[]): (path: string) => boolean {
  const known = new Set(paths.flatMap((path) => [`${path}/`, ...foldersOf(path)]));
  return (path) => known.has(`${path}/`);
}
