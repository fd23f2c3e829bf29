import { readdirSync, readFileSync, statSync } from "node:fs";
import { errorCode, errorText, Fault } from "../fault.ts";

const ABSENT = new Set(["ENOENT", "ENOTDIR"]);

/** The file's text with any BOM kept, or undefined when there is no such file. */
export function readOptional(path: string, maxBytes: number): string | undefined {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new Fault(`${path} is not a file.`);
    if (stats.size > maxBytes) throw new Fault(`${path} is larger than the limit of ${maxBytes / 1024} KB.`);
    return readFileSync(path, "utf8");
  } catch (cause) {
    if (ABSENT.has(errorCode(cause) ?? "")) return undefined;
    throw cause instanceof Fault ? cause : new Fault(`Cannot read ${path}: ${errorText(cause)}`, { cause });
  }
}

/** The sorted names in a folder; none when there is no such folder. */
export function listFolder(path: string): string[] {
  try {
    return readdirSync(path).sort();
  } catch (cause) {
    if (ABSENT.has(errorCode(cause) ?? "")) return [];
    throw new Fault(`Cannot list ${path}: ${errorText(cause)}`, { cause });
  }
}

const REASONS: Readonly<Record<string, string>> = {
  ENOSPC: "the disk is full. Free some space, and try again.",
  EDQUOT: "the disk quota is used up. Free some space, and try again.",
  EROFS: "the file system is read-only. Work in a copy that you can write to.",
  EACCES: "it is read-only for this user. Get permission to write there, or work in a copy.",
};

export function cannotWrite(path: string, cause: unknown): Fault {
  return new Fault(`Cannot write ${path}: ${REASONS[errorCode(cause) ?? ""] ?? errorText(cause)}`, { cause });
}
