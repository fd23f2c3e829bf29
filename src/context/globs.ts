import picomatch from "picomatch";
import { type PathMatcher, pathMatcher } from "../system/globs.ts";

/** A pattern as EDC's shell scripts read it, where `*` also crosses `/`. */
export function shellMatcher(pattern: string): PathMatcher {
  const usual = pathMatcher([pattern]);
  if (!pattern.includes("*") || pattern.startsWith("!")) return usual;
  const crossing = picomatch(pattern.replace(/\/$/, "/**").replace(/[()]/g, "\\$&"), { bash: true, dot: true });
  return (path) => usual(path) || crossing(path);
}
