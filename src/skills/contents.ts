/** A skill's files, held in memory so that what a person was shown is what gets written. */
import * as fs from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { digest } from "../system/digest.ts";
import { errorCode, Fault } from "../system/fault.ts";
import { relativePosix } from "../system/project.ts";
import { listFolder } from "../system/storage/files.ts";

const MAX_FILES = 200;
const MAX_BYTES = 10 * 1024 * 1024;
const LEFT_OUT = /^(?:\.git|\.DS_Store)$/i;

export interface SkillFile {
  path: string;
  bytes: Buffer;
  executable: boolean;
}

/** Refuses a path that, once links are followed, is not among the source's own files. */
export function assertInSource(source: string, path: string): void {
  const way = fs.existsSync(path) ? relativePosix(fs.realpathSync.native(source), fs.realpathSync.native(path)) : "..";
  if (isAbsolute(way) || /(?:^|\/)(?:\.\.|\.git)(?:\/|$)/i.test(way))
    throw new Fault(`${relativePosix(source, path)} is a link that leaves the source.`);
}

/** Given the `source` that holds the folder, a link to a file in it is read as that file, and packages stay behind. */
export function readContents(folder: string, source?: string): SkillFile[] {
  const files: SkillFile[] = [];
  let size = 0;
  const visit = (parent: string): void => {
    for (const name of listFolder(parent)) {
      if (LEFT_OUT.test(name) || (source && name === "node_modules")) continue;
      const file = join(parent, name);
      if (fs.lstatSync(file).isDirectory()) {
        visit(file);
        continue;
      }
      assertInSource(source ?? folder, file);
      const path = relativePosix(folder, file);
      const stats = fs.statSync(file);
      if (!stats.isFile()) throw new Fault(`${path} is neither a plain file nor a link to one.`);
      size += stats.size;
      if (files.length === MAX_FILES || size > MAX_BYTES)
        throw new Fault(`A skill may hold ${MAX_FILES} files and ${MAX_BYTES / 1024 / 1024} MB at most.`);
      files.push({ path, bytes: fs.readFileSync(file), executable: (stats.mode & 0o100) !== 0 });
    }
  };
  visit(folder);
  return files;
}

/** Git may change line endings and modes on the way to another machine, and neither is an edit. */
export function hashOf(files: readonly SkillFile[]): string {
  return digest(files.map(({ path, bytes }) => [path.normalize(), bytes.toString("latin1").replace(/\r\n?/g, "\n")]));
}

/** The folder's files if they have this hash. What cannot be read counts as edited. */
export function uneditedContents(folder: string, hash: string | undefined): SkillFile[] | undefined {
  try {
    if (!fs.lstatSync(folder).isDirectory() || fs.existsSync(join(folder, ".git"))) return undefined;
    const files = readContents(folder);
    return hashOf(files) === hash ? files : undefined;
  } catch (cause) {
    if (cause instanceof Fault || errorCode(cause)) return undefined;
    throw cause;
  }
}

/** The folder appears whole or not at all. The caller holds the memory lock. */
export function writeContents(folder: string, files: readonly SkillFile[]): void {
  const staging = join(dirname(folder), ".installing");
  fs.rmSync(staging, { recursive: true, force: true });
  try {
    fs.mkdirSync(staging, { recursive: true });
    // Should the process die here, git does not see the leftovers.
    fs.writeFileSync(join(staging, ".gitignore"), "*\n");
    for (const { path, bytes, executable } of files) {
      const file = join(staging, "skill", path);
      fs.mkdirSync(dirname(file), { recursive: true });
      fs.writeFileSync(file, bytes, { mode: executable ? 0o755 : 0o644, flag: "wx" });
    }
    fs.renameSync(join(staging, "skill"), folder);
  } finally {
    fs.rmSync(staging, { recursive: true, force: true });
  }
}
