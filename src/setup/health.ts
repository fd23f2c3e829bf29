/** What `belay doctor` says of an installation. It reads files, and loads no package. */
import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { Fault } from "../system/fault.ts";
import { quoteShell } from "../system/shell/sketch.ts";
import { listFolder, readOptional } from "../system/storage/files.ts";
import { BELAY, belayParts, type Site } from "./contents.ts";
import { parseObject } from "./json-text.ts";
import { manifestPath } from "./manifest.ts";
import { editorOf } from "./parts.ts";
import { flagOf, type Place } from "./place.ts";
import { installedIn, siteOf } from "./plan.ts";
import { entriesIn, folderOf, packageOf, sourceIn } from "./sources.ts";
import { standingsIn } from "./standing.ts";
import { isInterrupted } from "./transaction.ts";

export interface Ailment {
  name: "setup" | "packs" | "clash" | "host";
  status: "ok" | "warning" | "error";
  detail: string;
  fix?: string;
}

const IMPORTED = "`belay import` takes over what it has stored.";
const RIVALS = [
  {
    tool: "GedPi",
    name: /^(?:gedpi|ged-mono)$/i,
    trouble: "runs a second workflow, and has commands of the same names",
    data: IMPORTED,
  },
  {
    tool: "SpecPi",
    name: /^(?:pi-)?spec-?pi$/i,
    trouble: "has its own /scope, /wishlist and working agreement",
    data: IMPORTED,
  },
  {
    tool: "EDC",
    name: /^(?:pi-)?edc(?:-pi)?$/i,
    trouble: "has its own /edc, and sends module notes a second time",
    data: "Belay uses its notes where they are.",
  },
];
const SPECPI_MARKER = "<!-- specpi:start -->";
const MAX_BYTES = 16 * 1024 * 1024;

export function examinePlace(place: Place): Ailment[] {
  const ailments: Ailment[] = [];
  if (isInterrupted(place.state))
    ailments.push({
      name: "setup",
      status: "error",
      detail: `a run in ${place.root} has not finished`,
      fix: `Run that command again, or \`belay setup update${flagOf(place)}\`: either rolls it back first.`,
    });
  try {
    const site = siteOf(place);
    ailments.push(...managedFiles(site), ...clashes(site), ...pins(site));
  } catch (cause) {
    if (!(cause instanceof Fault)) throw cause;
    ailments.push({
      name: "setup",
      // Belay works without setup, so this ails only someone who has used it.
      status: existsSync(manifestPath(place.state)) ? "error" : "warning",
      detail: cause.message,
      fix: "Until then, `belay setup` changes nothing.",
    });
  }
  return ailments;
}

function managedFiles(site: Site): Ailment[] {
  const { place, manifest, read } = site;
  const update = `belay setup update${flagOf(place)}`;
  const current = installedIn(site).includes(BELAY) ? belayParts(site) : [];
  const ailments = Object.entries(manifest.files).flatMap(([name, { parts }]) =>
    parts.flatMap((part): Ailment[] => {
      const path = resolve(place.root, name);
      const editor = editorOf(part, path);
      const found = editor.find(read(path) ?? "");
      const warn = (what: string, fix: string): Ailment[] => [
        { name: "setup", status: "warning", detail: `${path}: ${editor.label} ${what}`, fix },
      ];
      if (found === undefined) return warn("is missing", `Run \`${update}\` to put it back.`);
      if (!isDeepStrictEqual(found, part.value))
        return warn("was edited", `Keep it, or run \`${update} --force\`, which backs it up.`);
      const isStale = part.owner === BELAY && !current.some((one) => isDeepStrictEqual(one, { path, part }));
      return isStale ? warn("is not as this copy of Belay would install it", `Run \`${update}\`.`) : [];
    }),
  );
  return ailments.length > 0 || current.length === 0
    ? ailments
    : [{ name: "setup", status: "ok", detail: `installed in ${place.root}` }];
}

function pins(site: Site): Ailment[] {
  if (installedIn(site).every((owner) => owner === BELAY)) return [];
  return standingsIn(site).flatMap(({ pack, state }): Ailment[] => {
    const pin = `${pack.name}: ${pack.package} ${pack.version}`;
    if (state === "installed") return [{ name: "packs", status: "ok", detail: pin }];
    if (state !== "pending" && state !== "off-pin") return [];
    const detail = `${pin} ${state === "pending" ? "is not downloaded" : "is the pin, and Pi's settings name another version"}`;
    const isEdited = state === "off-pin" && !hasOurEntry(site, pack.name);
    const fix = `Run \`belay setup update${flagOf(site.place)}${isEdited ? " --force" : ""}\`.`;
    return [{ name: "packs", status: "warning", detail, fix }];
  });
}

function hasOurEntry({ place, manifest, read }: Site, owner: string): boolean {
  const sources = entriesIn(read(place.settings), place.settings).map(sourceIn);
  return Object.values(manifest.files).some(({ parts }) =>
    parts.some((part) => part.owner === owner && sources.includes(String(part.value))),
  );
}

/** Pi takes a path on its command line as relative to the current folder, and not to the settings. */
function removal(source: string, place: Place): string {
  return `pi remove ${quoteShell(folderOf(source, place.settings) ?? source)}${flagOf(place)}`;
}

/** SpecPi's installer copies files into the user's Pi, and leaves no entry. */
function specPiTrace({ local, root }: Place): string | undefined {
  if (local) return undefined;
  const [manifest, agents] = [join(root, "specpi", "manifest.json"), join(root, "AGENTS.md")];
  if (existsSync(manifest)) return manifest;
  return readOptional(agents, MAX_BYTES)?.includes(SPECPI_MARKER) ? agents : undefined;
}

function clashes(site: Site): Ailment[] {
  const { place, read } = site;
  const settings = read(place.settings);
  const folder = join(dirname(place.settings), "extensions");
  const listed = [parseObject(settings, place.settings).extensions ?? []].flat().map(String);
  const loaded = [
    ...entriesIn(settings, place.settings)
      .filter((entry) => Object(entry).extensions?.length !== 0)
      .map(sourceIn)
      .map((source) => ({ source, fix: `Run \`${removal(source, place)}\`` })),
    ...listed
      .filter((source) => !/^[!-]/.test(source))
      .map((source) => ({ source, fix: `Take it out of "extensions" in ${place.settings}` })),
    ...listFolder(folder).map((name) => ({ source: join(folder, name), fix: "Move it out of that folder" })),
  ];
  return RIVALS.flatMap(({ tool, name, trouble, data }): Ailment[] => {
    let found = loaded.find(({ source }) =>
      name.test(basename(packageOf(source, place.settings)).replace(/\.[jt]s$/, "")),
    );
    if (tool === "SpecPi" && !found) {
      const source = specPiTrace(place);
      found = source ? { source, fix: "Run `specpi uninstall`" } : undefined;
    }
    if (!found) return [];
    return [
      {
        name: "clash",
        status: "warning",
        detail: `${tool} (${found.source}) ${trouble}`,
        fix: `${found.fix}. ${data}`,
      },
    ];
  });
}
