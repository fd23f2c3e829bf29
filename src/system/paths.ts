import { realpathSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { ifPossible } from "./fault.ts";

/** With links resolved, as far as the path exists. */
export function realPath(path: string): string {
  for (let at = path; at !== dirname(at); at = dirname(at)) {
    const real = ifPossible(() => realpathSync.native(at));
    if (real !== undefined) return join(real, relative(at, path));
  }
  return resolve(path);
}

/** True of the folder itself too. It follows no link. */
export function isInside(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route !== ".." && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}
