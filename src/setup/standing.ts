/** Which packs a place has, read from files alone. */
import { type Site, usersServer } from "./contents.ts";
import { downloadedVersion } from "./installer.ts";
import { PACKS, type Pack, sourceOf } from "./packs.ts";
import { installedIn } from "./plan.ts";
import { entriesIn, isPackage, sourceIn } from "./sources.ts";

export interface Standing {
  pack: Pack;
  /** `yours` was not added by Belay. `pending` lacks its download, and `off-pin` has an entry for another version. */
  state: "available" | "installed" | "pending" | "off-pin" | "yours";
}

export function standingsIn(site: Site): Standing[] {
  const { place, read } = site;
  const sources = entriesIn(read(place.settings), place.settings).map(sourceIn);
  const stateOf = (pack: Pack): Standing["state"] => {
    const source = sources.find((one) => isPackage(one, pack.package, place.settings));
    if (!installedIn(site).includes(pack.name)) return source || usersServer(site, pack) ? "yours" : "available";
    if (!source) return "available";
    if (source !== sourceOf(pack)) return "off-pin";
    return downloadedVersion(place, pack.package) === pack.version ? "installed" : "pending";
  };
  return PACKS.map((pack) => ({ pack, state: stateOf(pack) }));
}

export const availableIn = (site: Site): Pack[] =>
  standingsIn(site).flatMap(({ pack, state }) => (state === "available" ? pack : []));
