import { expect, test } from "vitest";
import { replay } from "../../../bench/recall/replay.ts";
import { recallOf } from "../../../bench/recall/samples.ts";
import { train } from "../../../bench/recall/train.ts";
import { corpusOf } from "../../../src/map/corpus.ts";
import { judge } from "../../../src/map/ranking/model.ts";
import { sandbox } from "../../support/sandbox.ts";
import { commit, times } from "./shop.ts";

test("the benchmark asks of each fitting commit's parent, and leaves the repository as it was", async () => {
  const files = times(6, (n) => [`f${n}.js`, ""]);
  const box = await sandbox({ files: { ...files, "notes.md": "" } });
  commit(box, 1, "First", "f0.js", "notes.md");
  commit(box, 1, "Only notes", "notes.md");
  commit(box, 1, "Too wide", ...Object.keys(files));
  commit(box, 1, "chore: release 2.0", "f0.js");
  box.sh("touch new.js; git add new.js");
  commit(box, 1, "Second", "f1.js");
  const state = () => box.sh("find . -type f -exec cksum {} + | sort");
  const before = state();
  const asked = await replay(box.dir, 100, ({ task, wanted }, db) => [
    task,
    wanted,
    corpusOf(db).timeline().commits.length,
  ]);
  expect(asked).toEqual([
    ["First", ["f0.js"], 1],
    ["Second", ["f1.js"], 5],
  ]);
  expect(state()).toBe(before);
});

test("recall counts the first ten source files", () => {
  const ranked = ["a.md", ...Array.from({ length: 11 }, (_, n) => `f${n}.js`)];
  expect(recallOf(ranked, ["f9.js", "f10.js"])).toBe(0.5);
});

test("fitting learns what no linear rule can: one of two signals, but not both", () => {
  const rows = [Float32Array.of(0, 0), Float32Array.of(1, 0), Float32Array.of(0, 1), Float32Array.of(1, 1)];
  const weights = train(["a", "b"], Array(600).fill({ rows, wanted: [1, 2], worth: 0.5 }));
  const [neither, a, b, both] = judge(weights, { a: Float64Array.of(0, 1, 0, 1), b: Float64Array.of(0, 0, 1, 1) }, 4);
  expect(Math.min(a, b)).toBeGreaterThan(Math.max(neither, both) + 1);
});
