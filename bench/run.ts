/** `npm run bench [-- <suite> [args]]`. Exits 1 when a target is missed. */
import { availableParallelism, cpus, loadavg } from "node:os";
import { renderTable, type Suite } from "./figures.ts";

/** Each is a file in this folder that exports `measure`. */
const SUITES = [
  // Run in this order.
  "prompt",
  "startup",
  "guard",
  "finish",
  "snapshot",
  "checkout",
  "output",
  "recall",
  "map",
  "memory",
  "roles",
  "review",
  "audit",
  "runner",
  "diff",
  "wishlist",
  "hook",
  "secrets",
  "evidence",
  "editor",
];

const [chosen, ...args] = process.argv.slice(2);
if (chosen !== undefined && !SUITES.includes(chosen)) {
  console.error(`Usage: npm run bench [-- <suite> [args]]\nSuites: ${SUITES.join(", ")}`);
  process.exit(2);
}

const machine = `${availableParallelism()} × ${cpus()[0]?.model}, load ${loadavg()[0]?.toFixed(1)}`;
console.log(`Node ${process.versions.node} on ${process.platform}, ${machine}`);
for (const name of chosen ? [chosen] : SUITES) {
  const { measure } = (await import(`./${name}.ts`)) as { measure: Suite };
  const figures = await measure(args);
  console.log(`\n${renderTable(name, figures)}`);
  if (figures.some(({ target }) => target?.met === false)) process.exitCode = 1;
}
