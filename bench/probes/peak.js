// Plain JavaScript: stripping types would add to the cost that is being measured.
import { writeFileSync } from "node:fs";
import { isMainThread } from "node:worker_threads";

if (isMainThread) {
  process.on("exit", () => writeFileSync(`${process.env.BENCH_RESULTS}/peak`, String(process.resourceUsage().maxRSS)));
}
