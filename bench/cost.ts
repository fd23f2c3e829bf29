/** The CPU and peak memory of a Node process. */
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findBash } from "../src/system/process/bash.ts";
import { type Place, startProcess } from "../test/support/processes.ts";
import { median } from "./figures.ts";

export interface Cost {
  /** User plus system time, with that of every process it waited for, such as git. */
  cpuMs: number;
  /** The largest resident size of the Node process itself. */
  peakMb: number;
  wallMs: number;
}

/** Node cannot ask what its children cost, and Bash can. */
const TIMED = '"$@"; code=$?; LC_ALL=C; times > "$BENCH_RESULTS/times"; exit $code';
const PEAK_PROBE = new URL("probes/peak.js", import.meta.url).href;

/** Runs Node with these arguments. A run that fails is no measurement, so it throws. */
export async function costOf(args: readonly string[], { cwd, env }: Place): Promise<Cost & { stdout: string }> {
  const results = mkdtempSync(join(tmpdir(), "belay-cost-"));
  try {
    const began = performance.now();
    const command = ["-c", TIMED, "bash", process.execPath, "--import", PEAK_PROBE, ...args];
    const { child, done } = startProcess(findBash(), command, { cwd, env: { ...env, BENCH_RESULTS: results } });
    child.stdin.end();
    const { code, stdout, stderr } = await done;
    const wallMs = performance.now() - began;
    if (code !== 0) throw new Error(`node ${args.join(" ")} exited with ${code}:\n${stdout}${stderr}`);
    // The first line is the shell's own time, and the second its children's.
    const [, children = ""] = readFileSync(join(results, "times"), "utf8").split("\n");
    const seconds = [...children.matchAll(/(\d+)m([\d.]+)s/g)].map(([, m, s]) => 60 * Number(m) + Number(s));
    const peakMb = Number(readFileSync(join(results, "peak"), "utf8")) / 1024;
    return { cpuMs: 1000 * seconds.reduce((a, b) => a + b), peakMb, wallMs, stdout };
  } finally {
    rmSync(results, { recursive: true });
  }
}

/** The rivals take turns, so that a busy spell hits them alike. A first round warms the caches and is not counted. */
export async function medianCosts<Name extends string>(
  rounds: number,
  rivals: Record<Name, () => Promise<Cost>>,
): Promise<Record<Name, Cost>> {
  const names = Object.keys(rivals) as Name[];
  const samples: (Cost & { name: Name })[] = [];
  for (let round = 0; round <= rounds; round++) {
    for (const name of round % 2 === 0 ? names : names.toReversed()) {
      const cost = await rivals[name]();
      if (round > 0) samples.push({ ...cost, name });
    }
  }
  const medians = names.map((name) => {
    const of = (key: keyof Cost): number => median(samples.flatMap((cost) => (cost.name === name ? cost[key] : [])));
    return [name, { cpuMs: of("cpuMs"), peakMb: of("peakMb"), wallMs: of("wallMs") }];
  });
  return Object.fromEntries(medians) as Record<Name, Cost>;
}
