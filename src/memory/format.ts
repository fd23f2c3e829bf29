/** The format of the `.belay` folder as a whole. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Fault } from "../system/fault.ts";
import type { Project } from "../system/project.ts";
import { readOptional } from "../system/storage/files.ts";
import { writeWhole } from "../system/storage/whole-writes.ts";

const MEMORY_FORMAT = 1;
const VERSION_PATH = ".belay/VERSION";

export function assertKnownFormat(project: Project): void {
  const written = readOptional(join(project.root, VERSION_PATH), 1024)?.trim();
  if (written === undefined || written === String(MEMORY_FORMAT)) return;
  throw new Fault(
    Number(written) > MEMORY_FORMAT
      ? `${VERSION_PATH}:1: this project uses format ${written}, and this Belay reads format ${MEMORY_FORMAT}. Update Belay.`
      : `${VERSION_PATH}:1: expected a format number, such as ${MEMORY_FORMAT}.`,
  );
}

/** A plan alone does not write it: untracked, it would stop a switch to any branch that has it. */
export function stampFormat(project: Project): void {
  assertKnownFormat(project);
  const path = join(project.root, VERSION_PATH);
  if (!existsSync(path)) writeWhole(path, `${MEMORY_FORMAT}\n`);
}
