/** A clone chooses the manifest's paths and the links behind them, so each is checked before it is used. */
import { isAbsolute, resolve } from "node:path";
import { isGits, leaves } from "../roles/confine.ts";
import { Fault } from "../system/fault.ts";
import { realPath } from "../system/paths.ts";
import { type Project, relativePosix } from "../system/project.ts";
import { readOptional } from "../system/storage/files.ts";

const MAX_BYTES = 8 * 1024 * 1024;

/** Where the path really leads. Throws when that is outside the project, or is another kind of file. */
export function confinedPath(project: Project, path: string): string {
  const real = realPath(resolve(project.root, path));
  const inside = relativePosix(project.root, real);
  if (leaves(inside) || isAbsolute(inside) || isGits(inside))
    throw new Fault(`${path} leads outside the project's files, so Belay neither reads nor writes it.`);
  const kind = path.endsWith(".json") ? /\.json$/ : /\.(?:md|markdown)$/i;
  if (!kind.test(inside)) throw new Fault(`${path} is a link to ${inside}, which is another kind of file.`);
  return real;
}

export function readInside(project: Project, path: string): string | undefined {
  return readOptional(confinedPath(project, path), MAX_BYTES);
}
