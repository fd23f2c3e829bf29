/** The CPU of a snapshot of 10,000 files, beside `git status` started in the same way. Takes the number of rounds. */
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { type Cost, costOf, medianCosts } from "./cost.ts";
import { atMost, type Figure, figure, repeats } from "./figures.ts";
import { onStage, type Stage } from "./stage.ts";

const LOOP = join(import.meta.dirname, "probes", "snapshot-loop.ts");
const LOOKS = 30;
const PATHS = Array.from({ length: 10_000 }, (_, n) => `package-${n % 20}/folder-${n % 500}/file-${n}.js`);

export function measure(args: readonly string[]): Promise<Figure[]> {
  const rounds = repeats(args, 5);
  return onStage(Object.fromEntries(PATHS.map((path) => [path, `// ${path}\n`])), async (stage) => {
    // Git reads again every file that was written in the same second as the index.
    await delay(1_100);
    stage.git("status");
    return [
      ...(await compare(stage, rounds, "Clean", [])),
      ...(await compare(stage, rounds, "5 files just edited", PATHS.slice(0, 5))),
    ];
  });
}

async function compare(stage: Stage, rounds: number, label: string, dirty: string[]): Promise<Figure[]> {
  const loop = (way: string, looks: number) => (): Promise<Cost> => costOf([LOOP, way, `${looks}`, ...dirty], stage);
  // A loop of one look holds Node's start and whatever is done only once, which is then taken off.
  const costs = await medianCosts(rounds, {
    start: loop("status", 1),
    status: loop("status", 1 + LOOKS),
    snapshot: loop("snapshot", 1 + LOOKS),
    ...(dirty.length > 0 && { content: loop("content", 1 + LOOKS / 3), point: loop("point", 1 + LOOKS) }),
  } as Record<"start" | "status" | "snapshot" | "content" | "point", () => Promise<Cost>>);
  const each = ({ cpuMs }: Cost, looks = LOOKS): number => (cpuMs - costs.start.cpuMs) / looks;
  return [
    figure(`${label}: git status`, each(costs.status), "ms"),
    figure(`${label}: snapshot`, each(costs.snapshot), "ms"),
    atMost(`${label}: snapshot to git status`, each(costs.snapshot) / each(costs.status), 1.3, "×"),
    ...(dirty.length > 0
      ? [
          figure(`${label}: snapshot and its git tree`, each(costs.content, LOOKS / 3), "ms"),
          atMost(
            `${label}: what a restore point adds, to the snapshot`,
            each(costs.point) / each(costs.snapshot) - 1,
            1,
            "×",
          ),
        ]
      : []),
  ];
}
