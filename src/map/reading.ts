/** Turns one file into what the index keeps of it. Runs on any thread. */

import { createHash } from "node:crypto";
import { closeSync, lstatSync, openSync, readFileSync, readSync } from "node:fs";
import { posix } from "node:path";
import { isGenerated, isLockFile } from "../proof/file-kinds.ts";
import { ifPossible } from "../system/fault.ts";
import { lazily } from "../system/lazily.ts";
import { isEnvFile } from "../system/secrets/env-files.ts";
import { redact } from "../system/secrets/redact.ts";
import { languageOf } from "./languages/names.ts";
import { contentTerms } from "./ranking/words.ts";

export const MAX_FILE_BYTES = 1024 * 1024;
/** As in git, a file is binary when it has a NUL this early. */
const SNIFFED_BYTES = 8_000;
const MINIFIED_LINE = 400;
/** A file written this recently could be written again without its times changing. */
const RACY_MS = 50;

/** `opaque` is huge, minified or a lock file, and is found by its path alone. A `binary` file is never listed. */
export type ContentKind = "text" | "generated" | "opaque" | "binary";

/** The outline's parts are JSON here, which crosses threads far faster than objects do. */
export interface Reading {
  key: string;
  kind: ContentKind;
  bytes: number;
  symbols: string;
  imports: string;
  declares: string[];
  terms: string;
  /** False when the file may have changed since it was listed, or could change unseen. */
  settled: boolean;
}

/** Equal bytes are read alike only under a name of the same kind. */
export function contentKey(path: string, objectId: string): string {
  return `${objectId} ${isLockFile(path) ? "lock" : isEnvFile(path) ? posix.basename(path) : (languageOf(path) ?? "")}${isGenerated(path) ? " generated" : ""}`;
}

/** Undefined when the file is gone or cannot be read. */
export async function readFile(
  { top, listedAt, secrets }: Omit<Batch, "paths">,
  path: string,
): Promise<Reading | undefined> {
  const file = load(`${top}/${path}`);
  if (!file) return undefined;
  const { size, changedAt } = file;
  const bytes = size > MAX_FILE_BYTES ? undefined : file.bytes;
  const id = bytes
    ? createHash("sha1").update(`blob ${bytes.length}\0`).update(bytes).digest("hex")
    : `huge ${size} ${path}`;
  const settled = changedAt < listedAt - RACY_MS;
  const blank = {
    key: contentKey(path, id),
    bytes: size,
    symbols: "[]",
    imports: "[]",
    declares: [],
    terms: "",
    settled,
  };
  if (file.bytes.subarray(0, SNIFFED_BYTES).includes(0)) return { ...blank, kind: "binary" };
  if (!bytes || isLockFile(path)) return { ...blank, kind: "opaque" };

  const text = redact(new TextDecoder().decode(bytes), path, secrets);
  const language = languageOf(path);
  if (isMinified(text) && !/\.(?:mdx?|txt|rst)$/i.test(path)) return { ...blank, kind: "opaque" };
  const outline = language && (await (await lazily(() => import("./languages/parse.ts"))).outlineOf(language, text));
  return {
    ...blank,
    kind: isGenerated(path, text) ? "generated" : "text",
    terms: contentTerms(text, outline?.symbols ?? []),
    ...(outline && {
      symbols: JSON.stringify(outline.symbols),
      imports: JSON.stringify(outline.imports),
      declares: outline.declares,
    }),
  };
}

/** Of a huge file, only the start. */
function load(path: string): { bytes: Buffer; size: number; changedAt: number } | undefined {
  return ifPossible(() => {
    const before = lstatSync(path);
    if (!before.isFile()) return undefined;
    const bytes = before.size > MAX_FILE_BYTES ? startOf(path) : readFileSync(path);
    return { bytes, size: before.size, changedAt: lstatSync(path).ctimeMs };
  });
}

function startOf(path: string): Buffer {
  const file = openSync(path, "r");
  try {
    const bytes = Buffer.alloc(SNIFFED_BYTES);
    return bytes.subarray(0, readSync(file, bytes));
  } finally {
    closeSync(file);
  }
}

function isMinified(text: string): boolean {
  const most = Math.floor(text.length / MINIFIED_LINE);
  return most > 10 && text.split("\n", most).length < most;
}

export interface Batch {
  top: string;
  paths: string[];
  listedAt: number;
  /** The project's own, which have no shape to be known by. */
  secrets?: RegExp | undefined;
}

export async function readBatch(batch: Batch): Promise<(Reading | undefined)[]> {
  const readings: (Reading | undefined)[] = [];
  for (const path of batch.paths) readings.push(await readFile(batch, path));
  return readings;
}
