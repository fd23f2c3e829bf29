import { bullets } from "../system/text/wording.ts";
import type { Report } from "./import.ts";
import { TOOL_FOLDERS } from "./places.ts";

const MOST_LINES = 60;

/** A dry run differs from a real one only in its first and last lines. */
export function describeImport({ tools, changes, remarks, problems }: Report, dryRun: boolean): string {
  const from = (tools.length > 0 ? tools : ["GedPi"]).join(", ");
  const folders = Object.values(TOOL_FOLDERS).map((folder) => `${folder}/`);
  const nothing = tools.length > 0 ? "Nothing new to import." : `Nothing to import: no ${folders.join(", ")} here.`;
  const lines = changes.map(({ path, what }) => `${path}: ${what}`);
  const plans = changes.some(({ path }) => path.startsWith(".belay/work/"));
  const commit = changes.some(({ path }) => path.startsWith(".belay/")) ? " Review and commit .belay/." : "";
  const next = `The originals are unchanged.${commit}${plans ? " The plans rest until you take one up with `belay approve <work>`." : ""}`;
  return [
    lines.length > 0 ? `${dryRun ? "Would import" : "Imported"} from ${from}:\n${bullets(lines, MOST_LINES)}` : nothing,
    remarks.length > 0 && `Notes:\n${bullets(remarks, MOST_LINES)}`,
    problems.length > 0 && `Left out; fix these and import again:\n${bullets(problems, MOST_LINES)}`,
    lines.length > 0 && (dryRun ? "Nothing was written." : next),
  ]
    .filter(Boolean)
    .join("\n\n");
}
