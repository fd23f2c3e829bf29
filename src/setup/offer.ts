/** The offer of packs at the first interactive start. */
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Project } from "../system/project.ts";
import { writeCache } from "../system/storage/cache-file.ts";
import { apply } from "./apply.ts";
import { adviceOn } from "./describe.ts";
import type { Installer } from "./installer.ts";
import { manifestPath } from "./manifest.ts";
import { namesOf, type Pack } from "./packs.ts";
import { placeOf } from "./place.ts";
import { planOf, siteOf } from "./plan.ts";
import { availableIn } from "./standing.ts";

/** The packs to offer. The offer counts as made from now on, so no answer and no crash brings it back. */
export function claimOffer(project: Project): Pack[] {
  const mark = join(dirname(project.userSettings), "packs-offered.json");
  if (existsSync(mark)) return [];
  const hasChosen = [false, true].some((local) => existsSync(manifestPath(placeOf(project, local).state)));
  const packs = hasChosen ? [] : availableIn(siteOf(placeOf(project)));
  writeCache(mark, true);
  return packs;
}

/** Gives what to tell the person. */
export async function acceptOffer(project: Project, packs: readonly Pack[], installer: Installer): Promise<string> {
  const place = placeOf(project);
  const request = { put: namesOf(packs), take: [] };
  const plan = planOf(siteOf(place), request);
  await apply(place, request, plan, installer);
  return [`Added ${request.put.join(", ")}. Type /reload to load what is new.`, ...adviceOn(plan)].join("\n");
}
