/** The time of listing a long wishlist, in a fresh process. Takes the number of events. */
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { findProject } from "../src/system/project.ts";
import { recordSightings } from "../src/wishlist/collect.ts";
import { FILES, wishlistFolder } from "../src/wishlist/places.ts";
import { switchWishlist } from "../src/wishlist/store.ts";
import { costOf } from "./cost.ts";
import { type Figure, figure, median, repeats, under } from "./figures.ts";
import { BELAY, onStage } from "./stage.ts";

const PROBE = join(import.meta.dirname, "probes", "wishlist.ts");
const GAPS = 500;

export async function measure(args: readonly string[]): Promise<Figure[]> {
  const count = repeats(args, 50_000);
  return onStage({ "tea.txt": "tea\n" }, async (stage) => {
    const project = await findProject(stage.cwd, stage.env.PI_CODING_AGENT_DIR);
    await switchWishlist(wishlistFolder(project), true);
    const sighting = (n: number) => ({
      report: {
        capability: `Reading format ${n % GAPS}`,
        scenario: `The brief for order ${n} came in a format that the agent had to read before it could plan.`,
        limitation: "No tool shows its text, so the agent had to ask the user to paste it.",
        workaround: "Asked the user.",
        impact: "degraded" as const,
      },
      session: String(Math.floor(n / 10)),
      task: String(n),
    });
    await recordSightings(
      project,
      Array.from({ length: count }, (_, n) => sighting(n)),
    );
    const list = async (): Promise<number> => {
      const { ms, text } = JSON.parse((await costOf([PROBE], stage)).stdout) as { ms: number; text: string };
      assert.match(text, /^reading-format-\d+ +\(score/);
      return ms;
    };
    const [fresh, cold, whole]: [number[], number[], number[]] = [[], [], []];
    for (let run = 0; run < 5; run++) {
      await recordSightings(project, [sighting(count + run)]);
      fresh.push(await list());
      rmSync(join(wishlistFolder(project), FILES.summary), { force: true });
      cold.push(await list());
      whole.push((await costOf([...BELAY, "wishlist"], stage)).wallMs);
    }
    const label = `${count.toLocaleString("en")} events`;
    return [
      under(`${label}: listing, just after a new event`, median(fresh), 300, "ms"),
      under(`${label}: listing with no kept summary`, median(cold), 300, "ms"),
      figure(`${label}: \`belay wishlist\`, with Node's start`, median(whole), "ms"),
    ];
  });
}
