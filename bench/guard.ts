/** How long a tool call waits for Belay's decision inside a real Pi, by the clock. Takes the calls of each kind. */
import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { bash, edit, finish, plan } from "../test/support/steps.ts";
import { atMost, type Figure, median, repeats, under } from "./figures.ts";
import { BARE_PI, onStage, planFor, SHALLOW, withCheck } from "./stage.ts";

const PROBE = join(import.meta.dirname, "probes", "timed-belay.ts");

export function measure(args: readonly string[]): Promise<Figure[]> {
  const calls = repeats(args, 40);
  const files = Array.from({ length: calls }, (_, index) => `src/file-${index}.js`);
  const sources = Object.fromEntries(files.map((file) => [file, "exports.value = 1;\n"]));
  return onStage({ ...sources, ...withCheck("node src/file-0.js", SHALLOW) }, async (stage) => {
    const log = join(stage.cwd, "..", "decisions.jsonl");
    Object.assign(stage.env, { BELAY_AUTO: "1", BENCH_DECISIONS: log });
    // Each edit is to a file not yet changed, so that it has to be matched against the slice.
    const work = files.flatMap((path) => [
      { tool: "read", args: { path } },
      bash(`git log --oneline -3 && grep -n value ${path} | head -5`),
      edit(path, "1", "2"),
    ]);
    // The first start after an install or an upgrade fills the cache of Pi's loader.
    await stage.agent([...BARE_PI, "-e", PROBE], [bash("node src/file-0.js"), "Done."]);
    rmSync(log);
    await stage.agent([...BARE_PI, "-e", PROBE], [plan(planFor("src/**/*.js")), ...work, finish(), "Done."]);
    assert.match(stage.git("log", "-1"), /Belay-Slice: S1/, "The edits were not made in a slice.");

    const lines = readFileSync(log, "utf8").trimEnd().split("\n");
    const decisions = lines.map(
      (line) => JSON.parse(line) as { id: string; tool: string; ms: number; blocked: boolean },
    );
    assert(!decisions.some(({ blocked }) => blocked), "A call was refused.");
    const times = (name: string): number[] => {
      const byCall = new Map<string, number>();
      for (const { id, tool, ms } of decisions) if (tool === name) byCall.set(id, (byCall.get(id) ?? 0) + ms);
      return [...byCall.values()];
    };
    return [
      under(`A read, median of ${calls}`, median(times("read")), 1, "ms"),
      under(`A read-only shell command, median of ${calls}`, median(times("bash")), 1, "ms"),
      under(`An edit in an open slice, median of ${calls}`, median(times("edit")), 1, "ms"),
      atMost("Once a run: loading the workflow and taking the baseline", median(times("belay_plan")), 250, "ms"),
    ];
  });
}
