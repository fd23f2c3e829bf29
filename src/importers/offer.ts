/** Offers an import to a person, for tools that were neither imported nor declined. */

import { join } from "node:path";
import { Type } from "typebox";
import type { Dialog } from "../system/dialog.ts";
import { digest } from "../system/digest.ts";
import { lazily } from "../system/lazily.ts";
import type { Project } from "../system/project.ts";
import { readCache, writeCache } from "../system/storage/cache-file.ts";
import { keyOf } from "./pieces.ts";
import { toolsIn } from "./places.ts";
import { readRecord } from "./record.ts";

const WEEK_MS = 7 * 24 * 60 * 60 * 1_000;
/** For each tool, the time until which it is not offered. */
const Declined = Type.Record(Type.String(), Type.Number());

/** Gives what to tell the person, if anything. */
export async function offerImport(project: Project, dialog: Dialog, home?: string): Promise<string | undefined> {
  const path = join(project.local, "import", `${digest(project.prefix)}.json`);
  const declined = readCache(path, Declined) ?? {};
  const undecided = toolsIn(project).filter((tool) => (declined[tool] ?? 0) < Date.now());
  const known = undecided.length > 0 ? readRecord(project) : new Set();
  const tools = undecided.filter((tool) => !known.has(keyOf("tool", tool)));
  if (tools.length === 0) return undefined;

  const [{ importAll }, { describeImport }] = await Promise.all([
    lazily(() => import("./import.ts")),
    lazily(() => import("./describe.ts")),
  ]);
  const preview = await importAll(project, { dryRun: true, home });
  if (!preview.changes.some((change) => change.path.startsWith(".belay/"))) return undefined;
  dialog.show(describeImport(preview, true));
  const answer = await dialog.choose({
    title: `Import from ${tools.join(" and ")} into Belay?`,
    body: "The originals stay as they are. `belay import` does this at any time.",
    options: { now: "Import now", later: "Not now: ask in a week", never: "Never ask again" },
  });
  if (answer === "now") return describeImport(await importAll(project, { home }), false);
  const until = answer === "never" ? Number.MAX_SAFE_INTEGER : Date.now() + WEEK_MS;
  if (answer) writeCache(path, { ...declined, ...Object.fromEntries(tools.map((tool) => [tool, until])) });
  return undefined;
}
