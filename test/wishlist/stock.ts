import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { recordSightings } from "../../src/wishlist/collect.ts";
import { wishlistFolder } from "../../src/wishlist/places.ts";
import type { GapReport } from "../../src/wishlist/records.ts";
import { readWishlist, switchWishlist } from "../../src/wishlist/store.ts";

export const REPORT: GapReport = {
  capability: "Reading PDF files",
  scenario: "The brief came as a PDF",
  limitation: "No tool shows its text",
  impact: "degraded",
};

/** A wishlist in a scratch agent folder. */
export async function stock(on = true) {
  const agentDir = mkdtempSync(join(tmpdir(), "belay-wishlist-"));
  onTestFinished(() => rmSync(agentDir, { recursive: true }));
  const project = { root: "/shop", userSettings: join(agentDir, "belay", "settings.json") };
  const folder = wishlistFolder(project);
  await switchWishlist(folder, on);
  return {
    agentDir,
    project,
    folder,
    report: (task: string, more: Partial<GapReport> = {}, root = project.root) =>
      recordSightings({ ...project, root }, [{ report: { ...REPORT, ...more }, session: "one", task }]),
    list: () => readWishlist(folder).gaps.map(({ id, score, status }) => `${id} ${score} ${status}`),
  };
}
