import { homedir } from "node:os";
import { dirname, isAbsolute, join } from "node:path";
import { fileURLToPath } from "node:url";

export const PACKAGE_ROOT = dirname(dirname(fileURLToPath(import.meta.url)));

/** Belay's part of the user's cache. Anything in it may be deleted at any time. */
export function cacheFolder() {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  // A relative path would let the current project supply the code that is run from here.
  const chosen = [XDG_CACHE_HOME, process.platform === "win32" && LOCALAPPDATA].find(
    (path) => path && isAbsolute(path),
  );
  return join(chosen ?? join(homedir(), ".cache"), "belay");
}
