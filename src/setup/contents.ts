/** What setup installs into Pi, as parts. */
import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { PACKAGE_ROOT } from "../system/package.ts";
import { isInside } from "../system/paths.ts";
import { relativePosix } from "../system/project.ts";
import { prompt } from "../system/prompts.ts";
import { type Content, checksum } from "./disk.ts";
import { parseObject } from "./json-text.ts";
import type { Manifest } from "./manifest.ts";
import { type Pack, sourceOf } from "./packs.ts";
import type { Part } from "./part.ts";
import type { Place } from "./place.ts";
import { ownManifest } from "./updates.ts";

export const BELAY = "belay";
const MARKERS = ["<!-- belay:agreement:start -->", "<!-- belay:agreement:end -->"];

/** Pi loads only the first of these that a folder has. */
const INSTRUCTIONS = ["AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD"];

export interface Placed {
  path: string;
  part: Part;
  /** For a new file. */
  mode?: number;
}

/** A place as it stands. */
export interface Site {
  place: Place;
  manifest: Manifest;
  read(path: string): Content;
}

/** The file that Pi would load if setup had made none, so that a new AGENTS.md never hides a CLAUDE.md. */
function instructionsFile({ place, manifest, read }: Site): string {
  const isUsers = (name: string): boolean => {
    const path = join(place.root, name);
    if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) return false;
    const [text, managed] = [read(path), manifest.files[name]];
    return text !== null && !(managed?.original === null && managed.checksum === checksum(text));
  };
  return join(place.root, INSTRUCTIONS.find(isUsers) ?? "AGENTS.md");
}

export function belayParts(site: Site): Placed[] {
  const { place } = site;
  const root = resolve(PACKAGE_ROOT);
  // A copy inside the project has the same relative path in every clone.
  const source = place.local && isInside(place.root, root) ? `../${relativePosix(place.root, root)}` : root;
  const agreement = prompt("setup/agreement").replace(/\s*\n/g, "\n");
  return [
    { path: place.settings, part: { kind: "package", owner: BELAY, at: [ownManifest().name], value: source } },
    { path: instructionsFile(site), part: { kind: "block", owner: BELAY, at: MARKERS, value: agreement } },
  ];
}

/** The name of an MCP server of the user's own that is this pack, or has its name. */
export function usersServer({ place, manifest, read }: Site, pack: Pack): string | undefined {
  const ours = manifest.files[relativePosix(place.root, place.servers)]?.parts.some(({ owner }) => owner === pack.name);
  if (!pack.server || ours) return undefined;
  return Object.entries(Object(parseObject(read(place.servers), place.servers).mcpServers)).find(
    ([name, server]) => name === pack.server?.name || JSON.stringify(server).includes(pack.package),
  )?.[0];
}

export function packParts(site: Site, pack: Pack): Placed[] {
  const { place } = site;
  const { name: owner, server } = pack;
  const entry: Placed = {
    path: place.settings,
    part: { kind: "package", owner, at: [pack.package], value: sourceOf(pack) },
  };
  if (!server) return [entry];
  // Pi starts a project's servers in the project.
  const downloads = place.local ? relativePosix(place.root, place.downloads) : place.downloads;
  const args = [`{downloads}/node_modules/${pack.package}/${server.entry}`, ...server.args];
  const value = {
    command: "node",
    args: args.map((arg) => arg.replace("{downloads}", () => downloads)),
    description: pack.summary,
  };
  const theirs = usersServer(site, pack);
  const key: Placed = {
    path: place.servers,
    part: { kind: "key", owner, at: ["mcpServers", theirs ?? server.name], value },
  };
  return theirs ? [key] : [entry, key];
}
