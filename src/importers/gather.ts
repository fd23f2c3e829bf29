/** Reads what each tool left in the project. */
import { realpathSync } from "node:fs";
import { join } from "node:path";
import { logPath } from "../memory/places.ts";
import { ignoredAmong } from "../roles/confine.ts";
import { tryGit } from "../system/git/git.ts";
import { type Project, relativePosix } from "../system/project.ts";
import { Folder } from "./folder.ts";
import { fromGedPi, GED_SKIPPED } from "./gedpi.ts";
import { fromGsdLite, GSD_SKIPPED } from "./gsd-lite.ts";
import { fromOpenSpec, OPENSPEC_PATHS, OPENSPEC_SKIPPED } from "./openspec.ts";
import { type Harvest, harvestOf, type Original } from "./pieces.ts";
import { copyPath, type Tool, toolsIn } from "./places.ts";
import { GED_SETTINGS } from "./settings.ts";
import { fromSpecKit, SPEC_KIT_PATHS, SPEC_KIT_SKIPPED } from "./spec-kit.ts";

export interface Found extends Harvest {
  tools: Tool[];
  /** Files that are not text. */
  binaries: string[];
  /** Files that stay out, since git ignores them. */
  ignored: string[];
  settings: Original | undefined;
}

export async function gather(project: Project): Promise<Found> {
  const tools = toolsIn(project);
  const read = (tool: Tool, paths: string[], skip: RegExp): Folder =>
    new Folder(project, tools.includes(tool) ? paths : [], skip);
  const ged = read("GedPi", [".ged", ...GED_SETTINGS], GED_SKIPPED);
  const gsd = read("GSD-Lite", ["gsd-lite"], GSD_SKIPPED);
  const specKit = read("spec-kit", SPEC_KIT_PATHS, SPEC_KIT_SKIPPED);
  const openSpec = read("OpenSpec", OPENSPEC_PATHS, OPENSPEC_SKIPPED);
  const folders = [ged, gsd, specKit, openSpec];
  for (const folder of folders) await leaveOutIgnored(project, folder);
  const branch = project.hasGit && (await tryGit(project.repo, ["branch", "--show-current"]));
  const harvest = harvestOf(
    { problems: folders.flatMap(({ problems }) => problems) },
    fromGedPi(ged, branch ? branch.stdout.toString() : ""),
    fromGsdLite(gsd),
    fromSpecKit(specKit, process.env.SPECIFY_FEATURE_DIRECTORY),
    fromOpenSpec(openSpec),
  );
  const settings = GED_SETTINGS.map((path) => ged.file(path)).find(Boolean);
  const ignored = folders.flatMap((folder) => folder.ignored.map(({ path }) => path));
  return { ...harvest, tools, ignored, binaries: folders.flatMap(({ binaries }) => binaries), settings };
}

/** What is imported gets committed, unless git ignores Belay's memory as well. */
async function leaveOutIgnored(project: Project, folder: Folder): Promise<void> {
  const paths = [...folder.originals.map(({ path }) => path), ...folder.binaries];
  if (!project.hasGit || paths.length === 0) return;
  const targets = [logPath(), copyPath("LOG.md")];
  // Git will not be asked about a path that leads through a link.
  const real = (path: string): string => relativePosix(project.root, realpathSync.native(join(project.root, path)));
  const ignored = await ignoredAmong(project, [...paths.map(real), ...targets]);
  if (!targets.every((path) => ignored.has(path))) folder.leaveOut((path) => ignored.has(real(path)));
}
