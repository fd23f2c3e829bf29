import { closeSync, lstatSync, openSync, readSync } from "node:fs";
import { join } from "node:path";

/** As in EDC. */
export const REPORT_HEADING = "# Review: ";

/** A report that a review left in the project's root. It may appear at any moment, and is nobody's change. */
export function isReviewReport(root: string, path: string): boolean {
  if (!/^review-[\w.-]+\.md$/.test(path) || !lstatSync(join(root, path), { throwIfNoEntry: false })?.isFile())
    return false;
  const file = openSync(join(root, path), "r");
  try {
    const start = Buffer.alloc(REPORT_HEADING.length);
    readSync(file, start);
    return start.toString() === REPORT_HEADING;
  } finally {
    closeSync(file);
  }
}
