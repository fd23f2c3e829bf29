/** The look for a newer Belay at start-up. */
import { dirname, join } from "node:path";
import { Type } from "typebox";
import { Fault, unlessFault } from "../system/fault.ts";
import type { Project } from "../system/project.ts";
import { readSettings } from "../system/settings/settings.ts";
import { readCache, writeCache } from "../system/storage/cache-file.ts";
import { latestRelease, ownManifest } from "./updates.ts";

const FRESH_MS = 4 * 60 * 60_000;
const CheckSchema = Type.Object({ at: Type.Number(), own: Type.String(), newer: Type.Optional(Type.String()) });

/** The newer version, if one is known. A failure is silent, and is not tried again for as long as an answer would last. */
export async function newerVersion(
  project: Project,
  signal?: AbortSignal,
  now = Date.now(),
): Promise<string | undefined> {
  if (/^(?:1|true|yes)$/i.test(process.env.PI_OFFLINE ?? "") || !readSettings(project).updateCheck) return undefined;
  const path = join(dirname(project.userSettings), "update-check.json");
  const own = ownManifest().version;
  const last = readCache(path, CheckSchema);
  if (last?.own === own && last.at <= now && now - last.at < FRESH_MS) return last.newer;
  const release = await unlessFault(() => latestRelease(signal));
  const newer = !(release instanceof Fault) && release.kind === "newer" ? release.version : undefined;
  if (!signal?.aborted) writeCache(path, { at: now, own, newer });
  return newer;
}
