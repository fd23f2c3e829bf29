/** Gives a checkout copies of the user's installed dependencies and `.env` files, which lead to its own source. */
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { basename, delimiter, join } from "node:path";
import { deserialize, serialize } from "node:v8";
import writeFileAtomic from "write-file-atomic";
import { digest } from "../../system/digest.ts";
import { realPath } from "../../system/paths.ts";
import { type Project, relativePosix } from "../../system/project.ts";
import { listFolder } from "../../system/storage/files.ts";
import { listOf } from "../../system/text/wording.ts";
import { type CopyResult, copyAll } from "./copy.ts";
import { redirectVariables } from "./environment.ts";
import { listIgnored } from "./ignored.ts";
import { activeEnvironments, sharedEditables, usesPython } from "./python.ts";
import { type Move, Relocation, startsAt } from "./relocation.ts";
import { remove } from "./remove.ts";
import type { Layout } from "./repositories.ts";
import { foldersAbove, type Tracked } from "./source.ts";

const VERSION = 1;

export interface Place {
  top: string;
  /** Beside the checkout: for what is remembered of the copies, and for copies of what lies beyond the project. */
  state: string;
}

/** `outside` copies only an active virtual environment beyond the project, for a job that installs the rest itself. */
export type Wanted = boolean | "outside";

export interface Dependencies {
  /** From the top. */
  paths: string[];
  copies: Move[];
  relocation: Relocation;
  /** Python may import from a place that is not copied. */
  python: boolean;
}

/** A way in which a checkout is not like the user's. */
export interface Defect {
  reason: string;
  /** A check there may run the user's code, so even a pass says nothing. */
  leaks: boolean;
}

const variablesOf = (project: Project): NodeJS.ProcessEnv => ({ ...process.env, ...project.commandEnv });

export async function findDependencies(
  project: Project,
  place: Place,
  { layout, tracked }: { layout: Layout; tracked: Tracked },
  wanted: Wanted,
): Promise<Dependencies> {
  const { top } = project.repo;
  const python = !!wanted && usesPython(tracked);
  const active = wanted ? activeEnvironments(variablesOf(project)).map(realPath) : [];
  const listed = wanted === true ? (await listIgnored(project, layout)).dependencies : [];
  const known = listed.map((path) => realPath(join(top, path)));
  const unlisted = active.filter((path) => !known.some((one) => startsAt(one, path)) && !startsAt(path, top));
  const inner = wanted === true ? unlisted.filter((path) => startsAt(top, path)) : [];
  const paths = [...listed, ...inner.map((path) => relativePosix(top, path))].filter(
    (path) => !tracked.folders.has(path) && ![path, ...foldersAbove(path)].some((one) => tracked.files.has(one)),
  );

  const outer = python ? unlisted.filter((path) => !startsAt(top, path)) : [];
  const copies = [
    // Where one is itself a link, what it leads to is copied.
    ...paths.map((path) => ({ from: realPath(join(top, path)), to: join(place.top, path) })),
    ...outer.map((from) => ({ from, to: join(place.state, "environments", digest(from), basename(from)) })),
  ].filter(({ from }) => !startsAt(from, top));
  const beyond = copies.filter(({ from }) => !startsAt(top, from));
  return { paths, copies, relocation: new Relocation([{ from: top, to: place.top }, ...beyond]), python };
}

interface Manifest {
  v: number;
  moves: string;
  copied: CopyResult["copied"];
}

/** Copies what has changed on either side since the last time. */
export async function copyDependencies(
  { state }: Place,
  { copies, relocation }: Dependencies,
  signal?: AbortSignal,
): Promise<Pick<CopyResult, "bytes" | "written"> & { defects: Defect[] }> {
  const file = join(state, "copied");
  const moves = digest(relocation.moves);
  const earlier = readManifest(file, moves);
  const outside = join(state, "outside");
  const environments = join(state, "environments");
  for (const name of listFolder(environments))
    if (!copies.some(({ to }) => startsAt(join(environments, name), to))) remove(join(environments, name));
  const { copied, changed, bytes, omitted, written } = await copyAll(copies, { relocation, outside, signal }, earlier);
  const current = Object.keys(copied);
  const stale = Object.keys(earlier ?? {}).filter((path) => !(path in copied));
  for (const path of stale)
    if (startsAt(outside, path) && !current.some((one) => startsAt(one, path) || startsAt(path, one))) remove(path);
  const manifest: Manifest = { v: VERSION, moves, copied };
  mkdirSync(state, { recursive: true });
  if (changed || stale.length > 0) writeFileAtomic.sync(file, serialize(manifest), { fsync: false });
  const reason = `${listOf(omitted, 3)} could not be copied`;
  return { bytes, written, defects: omitted.length > 0 ? [{ reason, leaks: false }] : [] };
}

/** Without it, everything is copied again. */
function readManifest(file: string, moves: string): Manifest["copied"] | undefined {
  if (!existsSync(file)) return undefined;
  try {
    const manifest = deserialize(readFileSync(file)) as Manifest;
    return manifest.v === VERSION && manifest.moves === moves ? manifest.copied : undefined;
  } catch {
    // Damaged, or written by a later Node.
    return undefined;
  }
}

export async function commandEnvironment(
  project: Project,
  { relocation, python }: Dependencies,
): Promise<{ commandEnv: Record<string, string>; defects: Defect[] }> {
  const variables = variablesOf(project);
  const commandEnv = { ...project.commandEnv, ...redirectVariables(variables, relocation) };
  if (!python) return { commandEnv, defects: [] };
  const { path, fixed } = await sharedEditables(project.root, variables, relocation);
  if (path.length > 0)
    commandEnv.PYTHONPATH = [commandEnv.PYTHONPATH ?? variables.PYTHONPATH, ...path].filter(Boolean).join(delimiter);
  const reason = `an editable install leads to your own checkout and cannot be redirected (${listOf(fixed, 3)})`;
  return { commandEnv, defects: fixed.length > 0 ? [{ reason, leaks: true }] : [] };
}
