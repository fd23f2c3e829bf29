/** What `belay doctor` says of the other agents. It reads files, and starts nothing. */
import { existsSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import which from "which";
import { Fault } from "../../system/fault.ts";
import type { Project } from "../../system/project.ts";
import { listOf } from "../../system/text/wording.ts";
import type { Placed, Site } from "../contents.ts";
import type { Ailment } from "../health.ts";
import { parseObject } from "../json-text.ts";
import { editorOf } from "../parts.ts";
import { flagOf, hostPlaceOf, type Place, whyNotLocal } from "../place.ts";
import { installedIn, siteOf } from "../plan.ts";
import { isInterrupted } from "../transaction.ts";
import { hostParts } from "./contents.ts";
import { keptLaunch } from "./launch.ts";
import { HOSTS, type Host, TITLES } from "./names.ts";

export const hasBelayOnPath = (): boolean => which.sync("belay", { nothrow: true }) !== null;

export const OFF_PATH = {
  detail: "the project's files start `belay`, which is not on your PATH",
  fix: "Install Belay globally, as its README describes.",
};

function isInUse(place: Place): boolean {
  try {
    return isInterrupted(place.state) || installedIn(siteOf(place)).length > 0;
  } catch (cause) {
    if (cause instanceof Fault) return existsSync(place.state);
    throw cause;
  }
}

/** The hosts that have Belay, for the user or in this project. */
export function hostsInUse(project: Project): (Place & { host: Host })[] {
  return HOSTS.flatMap((host) =>
    (whyNotLocal(project, host) ? [false] : [false, true]).map((local) => hostPlaceOf(project, host, local)),
  ).filter(isInUse);
}

export function examineHost(place: Place & { host: Host }): Ailment[] {
  let ailments: Omit<Ailment, "name">[];
  try {
    ailments = troubles(siteOf(place), place.host);
  } catch (cause) {
    if (!(cause instanceof Fault)) throw cause;
    ailments = [{ status: "error", detail: cause.message, fix: "Until then, `belay setup` changes nothing there." }];
  }
  if (ailments.length === 0) ailments = [{ status: "ok", detail: `installed in ${place.root}` }];
  return ailments.map((one) => ({ ...one, name: "host", detail: `${TITLES[place.host]}: ${one.detail}` }));
}

function troubles(site: Site, host: Host): Omit<Ailment, "name">[] {
  const { place, manifest, read } = site;
  const update = `belay setup update${flagOf(place)}`;
  if (isInterrupted(place.state))
    return [
      {
        status: "error",
        detail: `a run in ${place.root} has not finished`,
        fix: `Run that command again, or \`${update}\`: either rolls it back first.`,
      },
    ];
  const found = ({ path, part }: Placed): unknown => editorOf(part, path).find(read(path) ?? "");
  const isThere = (one: Placed): boolean => isDeepStrictEqual(found(one), one.part.value);
  const isSame = (a: Placed, b: Placed): boolean => a.path === b.path && isDeepStrictEqual(a.part.at, b.part.at);
  const recorded = Object.entries(manifest.files).flatMap(([name, { parts }]) =>
    parts.map((part) => ({ path: resolve(place.root, name), part })),
  );
  const wanted = hostParts(site, host, keptLaunch(manifest.launch));
  // What the user had before setup is theirs to shape.
  const differing = wanted.filter((one) => !isThere(one) && found(one) !== undefined);
  const ours = recorded.filter((one) => differing.some((other) => isSame(one, other)));
  const missing = wanted.filter((one) => found(one) === undefined);
  const say = (list: Placed[], status: Ailment["status"], what: string, fix: string): Omit<Ailment, "name">[] => {
    const labels = list.map(({ path, part }) => editorOf(part, path).label);
    const where = new Set(list.map(({ path }) => path)).size === 1 ? list[0]?.path : place.root;
    return list.length === 0 ? [] : [{ status, detail: `${what} ${where}: ${listOf(labels)}`, fix }];
  };

  const isDead = missing.some(({ part }) => part.kind === "server");
  const dead = wanted.flatMap((one) => (one.part.kind === "server" ? whyNoStart(found(one), site) : []));
  const hooks = wanted.find(({ part }) => part.kind === "hook")?.path;
  const hasNoHooks = hooks !== undefined && parseObject(read(hooks), hooks).disableAllHooks === true;
  return [
    ...dead,
    ...say(missing, isDead ? "error" : "warning", "missing from", `Run \`${update}\`.`),
    ...say(
      ours.filter((one) => !isThere(one)),
      "warning",
      "edited in",
      `Keep that, or run \`${update} --force\`, which backs it up.`,
    ),
    ...say(
      dead.length > 0 ? [] : ours.filter(isThere),
      "warning",
      "from another copy of Belay in",
      `Run \`${update}\`.`,
    ),
    ...(hasNoHooks
      ? [{ status: "warning" as const, detail: `${hooks} switches all hooks off`, fix: 'Remove "disableAllHooks".' }]
      : []),
  ];
}

function whyNoStart(entry: unknown, { place, manifest }: Site): Omit<Ailment, "name">[] {
  const { command = [], args = [] } = Object(entry);
  const words = [command, args].flat().map(String);
  const project = manifest.launch?.project;
  const gone = words.slice(0, 2).find((word) => isAbsolute(word) && !existsSync(word));
  const broken = (why: string, fix: string): Omit<Ailment, "name">[] => [
    { status: "error", detail: `cannot start Belay, since ${why}`, fix },
  ];
  if (gone) return broken(`${gone} is gone`, `Run \`belay setup update${flagOf(place)}\`.`);
  if (project && words.includes(project) && !existsSync(project))
    return broken(`${project} is gone`, `Run \`belay setup install${flagOf(place)}\` in the project.`);
  if (words[0] !== "belay" || hasBelayOnPath()) return [];
  // Someone who only cloned the project may never use that host.
  return [{ status: "warning", ...OFF_PATH }];
}
