/** The cheap signs that tell whether more of the everyday commands must be loaded. */
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

export const LOAN_ENTRY = "belay-borrowed-model";

export function findRtk(): string | undefined {
  const name = process.platform === "win32" ? "rtk.exe" : "rtk";
  const folders = (process.env.PATH ?? "").split(delimiter).filter((folder) => /^(?:\w:)?[\\/]/.test(folder));
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
}
