import { chmodSync, lstatSync, readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { errorCode } from "../../system/fault.ts";

/** Removes anything in a checkout, read-only folders too. It follows no link. */
export function remove(path: string): void {
  const options = { recursive: true, force: true, maxRetries: 3 };
  try {
    rmSync(path, options);
  } catch (cause) {
    if (!["EACCES", "EPERM", "ENOTEMPTY"].includes(errorCode(cause) ?? "")) throw cause;
    chmodSync(dirname(path), lstatSync(dirname(path)).mode | 0o700);
    makeWritable(path);
    rmSync(path, options);
  }
}

function makeWritable(path: string): void {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) return;
  chmodSync(path, 0o700);
  for (const name of readdirSync(path)) makeWritable(join(path, name));
}
