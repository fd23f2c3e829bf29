/** What a reader costs inside a real Pi beyond its model calls, git's share included. Takes the rounds. */
import assert from "node:assert/strict";
import { join } from "node:path";
import type { Step } from "../test/support/scripted-model.ts";
import { type Cost, medianCosts } from "./cost.ts";
import { type Figure, figure, repeats, under } from "./figures.ts";
import { BARE_PI, onStage } from "./stage.ts";

const PROBE = join(import.meta.dirname, "probes", "readers.ts");
const AT_ONCE = 4;
const MANY = 40;
const SOURCE = Array.from({ length: 200 }, (_, line) => `export const value${line} = ${line};\n`).join("");
const FILES = Object.fromEntries(Array.from({ length: 100 }, (_, index) => [`src/file-${index}.js`, SOURCE]));
const PATH = "src/file-7.js";
const FINDING = { path: PATH, line: 8, severity: "low", title: "Unused", quote: "value7 = 7", why: "", fix: "" };
const TURNS: Step[] = [
  { tool: "search", args: { pattern: "value7 =" } },
  { tool: "read", args: { path: PATH } },
  { tool: "submit", args: { findings: [FINDING], summary: "Looked." } },
];

/** Readers run side by side, so each reply is chosen by how far its own conversation has come. */
const reply: Step = ({ messages }) => TURNS[messages.filter(({ role }) => role === "tool").length] ?? "OK";

export function measure(args: readonly string[]): Promise<Figure[]> {
  return onStage(FILES, async (stage) => {
    const run = (readers: number, bare: boolean) => async (): Promise<Cost> => {
      Object.assign(stage.env, { BENCH_READERS: String(readers), BENCH_BARE: bare ? "1" : "" });
      const calls = readers * TURNS.length;
      const cost = await stage.agent([...BARE_PI, "-e", PROBE], Array(calls).fill(reply));
      assert.equal(cost.script.requests.length, calls + 1, "The readers did not run.");
      return cost;
    };
    const { few, fewCalls, many, manyCalls } = await medianCosts(repeats(args, 5), {
      few: run(AT_ONCE, false),
      fewCalls: run(AT_ONCE, true),
      many: run(MANY, false),
      manyCalls: run(MANY, true),
    });
    return [
      under(
        `CPU of a reader that searches, reads and cites, over ${MANY}`,
        (many.cpuMs - manyCalls.cpuMs) / MANY,
        50,
        "ms",
      ),
      under(
        `Peak memory of each of ${AT_ONCE} at once, loading included`,
        (few.peakMb - fewCalls.peakMb) / AT_ONCE,
        5,
        "MB",
      ),
      figure(
        `CPU of each of a session's first ${AT_ONCE}, loading included`,
        (few.cpuMs - fewCalls.cpuMs) / AT_ONCE,
        "ms",
      ),
      figure(`Peak memory added by all ${MANY}`, many.peakMb - manyCalls.peakMb, "MB"),
    ];
  });
}
