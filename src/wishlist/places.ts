/** Where the wishlist is kept. Light enough to load at every start. */
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Project } from "../system/project.ts";

export const FILES = {
  /** There only while the wishlist is on, so that being off costs one look. */
  on: "on.json",
  events: "events.jsonl",
  decisions: "decisions.jsonl",
  summary: "summary.json",
  salt: "salt",
  imported: "imported.json",
  archives: "archives",
};

/** One wishlist serves all of a user's projects. It lies beside their settings, where the model may not write. */
export function wishlistFolder({ userSettings }: Pick<Project, "userSettings">): string {
  return join(dirname(userSettings), "wishlist");
}

export function isCollecting(folder: string): boolean {
  return existsSync(join(folder, FILES.on));
}
