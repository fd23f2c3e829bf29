/** The entries of `packages` in Pi's settings. */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { Fault } from "../system/fault.ts";
import { type Content, readText } from "./disk.ts";
import { parseObject } from "./json-text.ts";

export function entriesIn(content: Content, path: string): unknown[] {
  const { packages = [] } = parseObject(content, path);
  if (!Array.isArray(packages)) throw new Fault(`${path}: "packages" must be a list. Repair it first.`);
  return packages;
}

/** An entry is a source, or an object with a source and filters. */
export function sourceIn(entry: unknown): string {
  return String(typeof entry === "string" ? entry : (Object(entry).source ?? "")).trim();
}

export function manifestField(folder: string, field: "name" | "version"): string | undefined {
  const path = join(folder, "package.json");
  try {
    const value = existsSync(path) ? parseObject(readText(path), path)[field] : undefined;
    return typeof value === "string" ? value : undefined;
  } catch (cause) {
    if (cause instanceof Fault) return undefined;
    throw cause;
  }
}

const FROM_GIT = /^(?:git[:@]|\w{2,}:\/\/)/;

/** Where a source that is a path leads. Pi stores it relative to the settings. */
export function folderOf(source: string, settingsPath: string): string | undefined {
  if (source.startsWith("npm:") || FROM_GIT.test(source)) return undefined;
  return resolve(dirname(settingsPath), source.replace(/^~(?=$|[\\/])/, homedir()));
}

/** The package's name, however it was got. Two copies of one package would clash over their tools. */
export function packageOf(source: string, settingsPath: string): string {
  const folder = folderOf(source, settingsPath);
  if (folder) return manifestField(folder, "name") ?? basename(folder);
  const fromNpm = /^npm:\s*(@?[^@]+)/.exec(source)?.[1];
  // A ref may hold slashes, and a user's name comes before the host.
  return fromNpm ?? basename(source.replace(/(?<=[^/]\/[^/@]+)[@#].*$/, ""), ".git");
}

/** A repository's name has no scope. A path that leads nowhere, such as a teammate's, loads nothing. */
export function isPackage(source: string, name: string, settingsPath: string): boolean {
  const folder = folderOf(source, settingsPath);
  if (folder && !existsSync(folder)) return false;
  const found = packageOf(source, settingsPath);
  return found === name || (!source.startsWith("npm:") && found === basename(name) && found.startsWith("pi-"));
}
