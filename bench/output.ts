/** The peak memory of `belay verify` as a check prints more and more. Takes the number of rounds. */
import assert from "node:assert/strict";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type Cost, costOf, medianCosts } from "./cost.ts";
import { atMost, type Figure, figure, repeats } from "./figures.ts";
import { BELAY, onStage, withCheck } from "./stage.ts";

const CHECK = 'head -c "$BYTES" < <(yes "ok 1 - a line such as a test runner prints"); touch "$HOME/printed-$BYTES"';

/** Buffers that were read wait for the garbage collector, so the peak rises a little before it stays level. */
const LEEWAY_MB = 10;

export function measure(args: readonly string[]): Promise<Figure[]> {
  return onStage(withCheck(CHECK), async ({ cwd, env }) => {
    await costOf([...BELAY, "trust", "--yes"], { cwd, env });
    const printing = (bytes: number) => async (): Promise<Cost> => {
      const cost = await costOf([...BELAY, "verify", "--all"], { cwd, env: { ...env, BYTES: `${bytes}` } });
      const mark = join(String(env.HOME), `printed-${bytes}`);
      assert(existsSync(mark), "The check did not run.");
      rmSync(mark);
      return cost;
    };
    const { little, much, most } = await medianCosts(repeats(args, 3), {
      little: printing(1e3),
      much: printing(1e8),
      most: printing(1e9),
    });
    return [
      figure("Peak memory when a check prints 1 KB", little.peakMb, "MB"),
      figure("Peak memory when a check prints 100 MB", much.peakMb, "MB"),
      figure("Peak memory when a check prints 1 GB", most.peakMb, "MB"),
      atMost("Growth from 100 MB to 1 GB", most.peakMb - much.peakMb, LEEWAY_MB, "MB"),
    ];
  });
}
