/** What an audit costs, with no index and with a fresh one. Takes sizes, for which a repository is made up. */
import assert from "node:assert/strict";
import { setTimeout as delay } from "node:timers/promises";
import { costOf } from "./cost.ts";
import { atMost, type Figure, figure } from "./figures.ts";
import { addHistory, madeUpFiles } from "./made-up-repository.ts";
import { BELAY, onStage } from "./stage.ts";

export async function measure(args: readonly string[]): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const size of args.length > 0 ? args.map(Number) : [500, 10_000]) {
    assert(Number.isInteger(size) && size > 2, "Give numbers of files.");
    await onStage(madeUpFiles(size), async (stage) => {
      addHistory(stage);
      // Git reads again every file that was written in the same second as the index.
      await delay(1_100);
      stage.git("status");
      // The first run compiles Belay's own sources, which is no cost of the audit.
      await onStage({ "a.ts": "export const a = 1;\n" }, ({ cwd }) =>
        costOf([...BELAY, "audit"], { cwd, env: stage.env }),
      );
      for (const index of ["cold", "warm"]) {
        const { wallMs, cpuMs, peakMb, stdout } = await costOf([...BELAY, "audit", "--json"], stage);
        assert(JSON.parse(stdout).files > 0);
        const label = `${size.toLocaleString("en")} source files, ${index} index`;
        figures.push(
          atMost(`${label}: time`, wallMs / 1000, size <= 500 ? 3 : 30, "s"),
          figure(`${label}: CPU`, cpuMs / 1000, "s"),
          atMost(`${label}: peak memory`, peakMb, 600, "MB"),
        );
      }
    });
  }
  return figures;
}
