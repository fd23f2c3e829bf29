/** Reading and replacing a user's files exactly: through links, with their modes, and never half-written. */
import { createHash } from "node:crypto";
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, resolve } from "node:path";
import type { Static, TSchema } from "typebox";
import { Check } from "typebox/value";
import { Fault, ifPossible } from "../system/fault.ts";
import { parseJson } from "../system/json.ts";
import { readOptional } from "../system/storage/files.ts";

/** Claude Code's file grows to many megabytes, and the manifest holds a copy. */
const MAX_BYTES = 128 * 1024 * 1024;
const MAX_LINKS = 40;

/** A file's text with its BOM, or null for no file. */
export type Content = string | null;

export function checksum(content: Content): string {
  return content === null ? "absent" : createHash("sha256").update(content).digest("hex");
}

export function readText(path: string): Content {
  const text = readOptional(path, MAX_BYTES) ?? null;
  if (
    text !== null &&
    (text.includes("\0") || (text.includes("\uFFFD") && !readFileSync(path).equals(Buffer.from(text))))
  )
    throw new Fault(`${path} is not UTF-8 text. Save it as UTF-8.`);
  return text;
}

/** One of setup's own files. They say what is ours, so a damaged one is never taken for an absent one. */
export function parseRecord<S extends TSchema>(text: string, path: string, schema: S): Static<S> {
  const value = parseJson(text.replace(/^\uFEFF/, ""));
  if (Check(schema, value)) return value;
  if (Object(value).v > 1) throw new Fault(`${path} was written by a newer Belay. Update this one.`);
  throw new Fault(`${path} is damaged. Repair it, or delete it and take Belay's entries out by hand.`);
}

export function isLink(path: string): boolean {
  return existsSync(dirname(path)) && lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() === true;
}

/** Where a link leads, even when nothing is there yet. */
export function targetOf(path: string): string {
  let target = path;
  for (let hops = 0; isLink(target); hops++) {
    if (hops === MAX_LINKS) throw new Fault(`${path} is a loop of links.`);
    target = resolve(realpathSync(dirname(target)), readlinkSync(target));
  }
  return target;
}

/** Has a fixed name, so that what a killed run left can be found. */
export const draftOf = (path: string): string => `${targetOf(path)}.belay-draft`;

export function modeOf(path: string): number | undefined {
  return existsSync(path) ? statSync(path).mode & 0o777 : undefined;
}

export function replace(path: string, content: Content, mode = modeOf(path)): void {
  const [target, draft] = [targetOf(path), draftOf(path)];
  rmSync(content === null ? target : draft, { force: true });
  if (content === null) return;
  mkdirSync(dirname(target), { recursive: true });
  writeFileSync(draft, content, { flag: "wx", flush: true, mode });
  if (mode !== undefined) chmodSync(draft, mode);
  renameSync(draft, target);
}

/** The folder and its parents, as far as they do not exist. */
export function missingFolders(folder: string): string[] {
  return existsSync(folder) || folder === dirname(folder) ? [] : [folder, ...missingFolders(dirname(folder))];
}

export function removeEmpty(folders: readonly string[]): void {
  for (const folder of folders.toSorted((a, b) => b.length - a.length)) {
    ifPossible(() => rmdirSync(folder));
  }
}
