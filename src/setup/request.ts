/** What each action of `belay setup` asks for. */
import { relativePosix } from "../system/project.ts";
import { BELAY, belayParts, type Site } from "./contents.ts";
import { namesOf, type Pack, TICKED } from "./packs.ts";
import { editorOf } from "./parts.ts";
import { installedIn, type Request } from "./plan.ts";

export const ACTIONS = ["install", "update", "uninstall"] as const;

/** With none named: what the offer has ticked, unless there is no network or packs were chosen before. */
export function usualPacks(site: Site, offline: boolean | undefined): Pack[] {
  return offline || installedIn(site).length > 0 ? [] : TICKED;
}

/** The files that hold Belay although setup has no record of it, as in a clone. Uninstalling leaves them. */
export function unrecordedIn(site: Site): string[] {
  const isRecorded = (path: string): boolean =>
    site.manifest.files[relativePosix(site.place.root, path)]?.parts.some(({ owner }) => owner === BELAY) === true;
  return belayParts(site)
    .filter(({ path, part }) => !isRecorded(path) && editorOf(part, path).find(site.read(path) ?? "") !== undefined)
    .map(({ path }) => path);
}

/** Installing twice is an update. A pack that this version no longer has is removed by either. */
export function requestFor(action: (typeof ACTIONS)[number], site: Site, packs: readonly Pack[]): Request {
  const installed = installedIn(site);
  if (action === "uninstall") return { put: [], take: installed };
  return { put: [...(action === "install" ? [BELAY] : []), ...installed, ...namesOf(packs)], take: [] };
}
