import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import type { Sandbox } from "./sandbox.ts";

/** Every byte and permission below a folder, ignored files too, less git's own folders. */
export function filesOf(root: string, folder = ""): Record<string, string> {
  const pairs = readdirSync(join(root, folder)).flatMap((name) => {
    const path = folder + name;
    const stats = lstatSync(join(root, path));
    if (name === ".git") return [];
    if (stats.isDirectory()) return Object.entries(filesOf(root, `${path}/`));
    const content = stats.isSymbolicLink()
      ? `-> ${readlinkSync(join(root, path))}`
      : readFileSync(join(root, path), "latin1");
    return [[path, `${(stats.mode & 0o777).toString(8)} ${content}`]];
  });
  return Object.fromEntries(pairs);
}

/** All that a user has in a checkout. */
export function stateOf(box: Sandbox) {
  return {
    files: filesOf(box.dir),
    index: box.git("ls-files", "--stage"),
    head: box.git("log", "--format=%H", "--ignore-missing", "HEAD"),
    stashes: box.git("stash", "list", "--format=%H %gs"),
  };
}
