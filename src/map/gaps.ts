/** What the index does not hold, in words. */
import { plural } from "../system/text/wording.ts";
import type { Database } from "./database.ts";
import { MAX_FILES, type Scan } from "./scan.ts";

/** A map that lacks only history is still complete: it has every file. */
export function gapsOf(db: Database): { complete: boolean; notes: string[] } {
  const scan = db.get<Scan | null>("scan");
  const pending = db.get<number>("pending");
  const missing = [
    !scan && `Partial: the index is still being built${pending ? `, with ${plural(pending, "file")} to go` : ""}.`,
    scan?.absent && `Partial: the sparse checkout leaves out ${plural(scan.absent, "file")}.`,
    scan?.excess && `Partial: the limit of ${MAX_FILES.toLocaleString("en")} files leaves out ${scan.excess}.`,
  ].filter((note) => typeof note === "string");
  return {
    complete: missing.length === 0,
    notes: scan?.cut ? [...missing, "The clone is shallow, so ranking saw only part of the history."] : missing,
  };
}
