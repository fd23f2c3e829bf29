/** What the map costs. Takes sizes, for which a repository is made up, and paths of repositories, which are cloned. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { isSource } from "../src/map/languages/names.ts";
import { type Cost, costOf, medianCosts } from "./cost.ts";
import { atMost, type Figure, figure, median } from "./figures.ts";
import { addHistory, madeUpFiles } from "./made-up-repository.ts";
import { BELAY, onStage, type Stage } from "./stage.ts";

const LOOP = join(import.meta.dirname, "probes", "map-loop.ts");
const SIZES = ["1000", "10000", "50000"];
/** The size for which the targets are set. Repositories up to a tenth larger are held to them too. */
const TARGET_FILES = 11_000;

export async function measure(args: readonly string[]): Promise<Figure[]> {
  const figures: Figure[] = [];
  const cpuPerFile: number[] = [];
  for (const one of args.length > 0 ? args : SIZES) {
    const size = /^\d+$/.test(one) ? Number(one) : undefined;
    const measured = await onStage(size ? madeUpFiles(size) : { "README.md": "" }, async (stage) => {
      if (size) addHistory(stage);
      else {
        rmSync(stage.cwd, { recursive: true });
        execFileSync("git", ["clone", "--quiet", "--shared", resolve(one), stage.cwd], { env: stage.env });
      }
      // Git reads again every file that was written in the same second as the index.
      await delay(1_100);
      stage.git("status");
      return measureOne(stage);
    });
    figures.push(...measured.figures);
    if (size) cpuPerFile.push(measured.cpuMs / size);
  }
  const growth = cpuPerFile.slice(1).map((cost, index) => cost / (cpuPerFile[index] ?? 1));
  // Timings wander by a tenth from run to run.
  return growth.length > 0
    ? [...figures, atMost("Cold CPU a file, to that of the size before, worst", Math.max(...growth), 1.1, "×")]
    : figures;
}

async function measureOne(stage: Stage): Promise<{ figures: Figure[]; cpuMs: number }> {
  const sources = stage.git("ls-files", "-z").split("\0").filter(isSource).length;
  const label = `${sources.toLocaleString("en")} source files`;
  const limited = (name: string, value: number, limit: number, unit: string): Figure =>
    sources <= TARGET_FILES
      ? atMost(`${label}: ${name}`, value, limit, unit)
      : figure(`${label}: ${name}`, value, unit);
  const tasks = stage.git("log", "-30", "--no-merges", "--format=%s").split("\n");
  const map = (): ReturnType<typeof costOf> => costOf([...BELAY, "map", "--json", "--", tasks[0] ?? ""], stage);

  // The first run compiles Belay's own sources, which is no cost of the index.
  await costOf([...BELAY, "map", "--help"], stage);
  const cold = await map();
  assert(JSON.parse(cold.stdout).complete);
  const status = async (): Promise<Cost> => {
    const began = performance.now();
    stage.git("status");
    return { wallMs: performance.now() - began, cpuMs: 0, peakMb: 0 };
  };
  const warm = await medianCosts(7, { map, status, help: () => costOf([...BELAY, "--help"], stage) });
  const loop = JSON.parse((await costOf([LOOP, ...tasks], stage)).stdout) as Record<string, number[]>;
  return {
    cpuMs: cold.cpuMs,
    figures: [
      limited("cold index, CPU", cold.cpuMs / 1000, 20, "s"),
      figure(`${label}: cold index, time`, cold.wallMs / 1000, "s"),
      limited("cold index, peak memory", cold.peakMb, 400, "MB"),
      limited("rank and render, median", median(loop.rank ?? []), 50, "ms"),
      figure(`${label}: rank and render, slowest`, Math.max(...(loop.rank ?? [])), "ms"),
      limited("one changed file, median", median(loop.change ?? []), 20, "ms"),
      figure(`${label}: warm belay map`, warm.map.wallMs, "ms"),
      limited(
        "warm belay map, to --help plus git status",
        warm.map.wallMs / (warm.help.wallMs + warm.status.wallMs),
        2,
        "×",
      ),
    ],
  };
}
