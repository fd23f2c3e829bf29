/** The format of the `.belay` folder as a whole. */
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Fault } from "../system/fault.ts";
import { readOptional } from "../system/files.ts";
import type { Project } from "../system/project.ts";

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
  mkdirSync(dirname(path), { recursive: true });
  if (!existsSync(path)) writeFileSync(path, `${MEMORY_FORMAT}\n`);
}
