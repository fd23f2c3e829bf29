/** The evidence for a 50-file branch of a warm 10,000-file repository, from the command line. Takes the rounds. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Figure, median, repeats, under } from "./figures.ts";
import { addHistory, madeUpFiles } from "./made-up-repository.ts";
import { BELAY, onStage } from "./stage.ts";

const FILES = 10_000;
const CHANGED = 50;

export function measure(args: readonly string[]): Promise<Figure[]> {
  const files = madeUpFiles(FILES);
  return onStage(files, async (stage) => {
    addHistory(stage);
    stage.git("switch", "--quiet", "--force", "--create", "change");
    const sources = Object.keys(files).filter((path) => path.includes("/src/"));
    for (let n = 0; n < CHANGED; n++) {
      const file = join(stage.cwd, sources[Math.floor((n * sources.length) / CHANGED)] ?? "");
      // Every tenth line is replaced, so each file has lines whose history is wanted.
      const lines = readFileSync(file, "utf8").split("\n");
      writeFileSync(file, lines.map((line, at) => (at % 10 === 2 ? `${line} // Changed.` : line)).join("\n"));
    }
    stage.git("commit", "--quiet", "--all", "--message", "Change");
    const gather = (): number => {
      const started = performance.now();
      const command = [...BELAY, "review", "--evidence-only", "--json"];
      const output = execFileSync(process.execPath, command, { ...stage, stdio: "pipe", maxBuffer: 2 ** 28 });
      assert.equal(JSON.parse(output.toString()).files.length, CHANGED);
      return (performance.now() - started) / 1_000;
    };
    gather();
    const seconds = median(Array.from({ length: repeats(args, 5) }, gather));
    return [
      under(`Evidence for ${CHANGED} files among ${FILES.toLocaleString("en")}, the process included`, seconds, 2, "s"),
    ];
  });
}
