/** Pi's own installer. Entries are in the settings before it runs, so it finds nothing to rewrite there. */
import { existsSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { Fault } from "../system/fault.ts";
import { lazily } from "../system/lazily.ts";
import { listFolder } from "../system/storage/files.ts";
import { type Content, readText, removeEmpty, replace } from "./disk.ts";
import { parseObject } from "./json-text.ts";
import { PACKS, type Pack, sourceOf } from "./packs.ts";
import type { Place } from "./place.ts";
import { entriesIn, manifestField, sourceIn } from "./sources.ts";

const INSTALL_MS = 15 * 60_000;
const VERSION_MS = 20_000;

export interface Installer {
  /** The program that is Pi, with its first arguments. */
  pi: readonly string[];
  signal?: AbortSignal | undefined;
  progress?: ((line: string) => void) | undefined;
}

export function chosenPi(): string[] | undefined {
  const named = process.env.BELAY_PI?.replace(/^~(?=[\\/])/, () => homedir());
  if (!named) return undefined;
  if (/\.[cm]?js$/.test(named)) return [process.execPath, resolve(named)];
  return [/[\\/]/.test(named) ? resolve(named) : named];
}

export const installerWith = (entry: string, { signal, progress }: Omit<Installer, "pi">): Installer => ({
  pi: chosenPi() ?? [process.execPath, entry],
  signal,
  progress,
});

async function run({ pi: [file = "", ...first], signal }: Installer, args: string[], place: Place, timeout: number) {
  const { execa } = await lazily(() => import("execa"));
  return execa(file, [...first, ...args], {
    // The folder that the user happens to be in must not choose where their packages come from.
    cwd: place.local ? place.root : homedir(),
    env: { PI_CODING_AGENT_DIR: place.agentDir },
    stdin: "ignore",
    all: true,
    reject: false,
    timeout,
    cancelSignal: signal,
  });
}

export async function versionOfPi(pi: readonly string[], place: Place): Promise<string | undefined> {
  const { failed, all } = await run({ pi }, ["--version"], place, VERSION_MS);
  return failed ? undefined : /\d+\.\d+\.\d+\S*/.exec(all)?.[0];
}

export function downloadedVersion({ downloads }: Place, name: string): string | undefined {
  return manifestField(join(downloads, "node_modules", name), "version");
}

/** Should some version of Pi format the settings anew all the same, the user's layout is put back. */
async function manage(installer: Installer, verb: "install" | "remove", source: string, place: Place) {
  const before = readText(place.settings);
  const result = await run(
    installer,
    [verb, source, ...(place.local ? ["--local", "--approve"] : [])],
    place,
    INSTALL_MS,
  );
  const now = readText(place.settings);
  if (now !== before && isDeepStrictEqual(parseObject(now, place.settings), parseObject(before, place.settings)))
    replace(place.settings, before);
  return result;
}

export async function download(installer: Installer, pack: Pack, place: Place): Promise<void> {
  installer.progress?.(`Installing ${sourceOf(pack)}`);
  const { failed, isCanceled, all, shortMessage } = await manage(installer, "install", sourceOf(pack), place);
  if (isCanceled) throw new Fault("Interrupted.");
  if (failed)
    throw new Fault(
      `Pi could not install ${sourceOf(pack)}. Without a network, use --skip-package-install.\n${(all || shortMessage || "").trim().slice(-1500)}`,
    );
}

export function verify(pack: Pack, place: Place): void {
  const found = downloadedVersion(place, pack.package);
  if (found !== pack.version)
    throw new Fault(
      `After installing ${sourceOf(pack)}, ${place.downloads} has ${found ? `version ${found}` : "no such package"}.`,
    );
  if (pack.server && !existsSync(join(place.downloads, "node_modules", pack.package, pack.server.entry)))
    throw new Fault(`${sourceOf(pack)} came without its ${pack.server.entry}.`);
}

export const needsDownloads = (settings: Content, place: Place): boolean =>
  entriesIn(settings, place.settings).some((entry) => sourceIn(entry).startsWith("npm:"));

/** Removes the folder of downloads, if setup made it and no entry needs it. Screenshots and the like stay. */
export function dropDownloads(place: Place, made: readonly string[]): void {
  if (!made.includes(place.downloads)) return;
  if (needsDownloads(readText(place.settings), place)) return;
  const saved = PACKS.flatMap(({ server }) => server?.output ?? []).filter(
    (name) => listFolder(join(place.downloads, name)).length > 0,
  );
  const kept = saved.length > 0 ? [...saved, ".gitignore"] : [];
  for (const name of listFolder(place.downloads))
    if (!kept.includes(name)) rmSync(join(place.downloads, name), { recursive: true, force: true });
  removeEmpty([place.downloads]);
}

/** For a package whose entry is gone. Pi then deletes it and exits 1, so only the folder tells how it went. */
export async function discard(installer: Installer, name: string, place: Place): Promise<void> {
  const isListed = entriesIn(readText(place.settings), place.settings).some((entry) =>
    `${sourceIn(entry)}@`.startsWith(`npm:${name}@`),
  );
  if (isListed || !downloadedVersion(place, name)) return;
  installer.progress?.(`Removing ${name}`);
  await manage(installer, "remove", `npm:${name}`, place);
}
