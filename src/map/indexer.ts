/** The background process that brings the index up to date. Its argument is the project, as JSON. */
import { constants, setPriority } from "node:os";
import { errorText } from "../system/fault.ts";
import type { Project } from "../system/project.ts";
import { withFreshIndex } from "./access.ts";

// The pipe closes when Pi ends, however it ends. What was indexed by then is kept.
process.stdin.on("end", () => process.exit(0)).resume();
try {
  setPriority(constants.priority.PRIORITY_BELOW_NORMAL);
} catch {
  // It already runs at a lower priority, which it may not raise.
}
try {
  await withFreshIndex(JSON.parse(process.argv[3] ?? "") as Project, {}, () => undefined);
  process.exit(0);
} catch (cause) {
  process.stderr.write(errorText(cause), () => process.exit(1));
}
