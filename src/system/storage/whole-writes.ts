/** Writes that happen whole or not at all, also on a disk that fills half-way through. */
import { appendFileSync, mkdirSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { cannotWrite } from "./files.ts";

/** Creates or replaces a file, and the folders above it. */
export function writeWhole(path: string, data: string | Uint8Array, { fsync = true } = {}): void {
  writing(path, () => {
    // The library takes a short write for a whole one, so it is left only the renaming, the mode and the owner.
    writeFileAtomic.sync(path, "", { fsync, tmpfileCreated: (draft) => writeFileSync(draft, data) });
  });
}

/** Adds to a file and flushes it. Returns a way to take that back, which needs no free space. */
export function appendWhole(path: string, text: string): () => void {
  const size = statSync(path, { throwIfNoEntry: false })?.size;
  const takeBack = (): void => {
    if (size === undefined) rmSync(path, { force: true });
    else if (statSync(path).size > size) truncateSync(path, size);
  };
  writing(path, () => {
    try {
      appendFileSync(path, text, { flush: true });
    } catch (cause) {
      takeBack();
      throw cause;
    }
  });
  return takeBack;
}

function writing(path: string, job: () => void): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    job();
  } catch (cause) {
    throw cannotWrite(path, cause);
  }
}
