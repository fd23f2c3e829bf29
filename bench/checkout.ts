/** How long an isolated checkout takes to be ready, with a large node_modules. */
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { withCheckout } from "../src/proof/checkout/checkout.ts";
import { captureContent } from "../src/proof/snapshot/trees.ts";
import { findProject } from "../src/system/project.ts";
import { figure, median, repeats, type Suite, under } from "./figures.ts";
import { onStage } from "./stage.ts";

const [PACKAGES, FOLDERS, FILES] = [1_000, 3, 10];
const SOURCES = Object.fromEntries(Array.from({ length: 1_000 }, (_, at) => [`src/${at % 50}/${at}.js`, `// ${at}\n`]));

export const measure: Suite = (args) =>
  onStage({ ...SOURCES, ".gitignore": "node_modules\n" }, async ({ cwd, env }) => {
    for (let at = 0; at < PACKAGES * FOLDERS; at++) {
      const folder = join(cwd, "node_modules", `package-${at % PACKAGES}`, `part-${at % FOLDERS}`);
      mkdirSync(folder, { recursive: true });
      for (let file = 0; file < FILES; file++) writeFileSync(join(folder, `${file}.js`), "//\n".repeat(1_000));
    }
    // Files that were written a moment ago are copied again each time.
    await sleep(2_500);
    const project = await findProject(cwd, env.PI_CODING_AGENT_DIR);
    const ready = async (round: number): Promise<number> => {
      writeFileSync(join(cwd, "src/0/0.js"), `// Edit ${round}\n`);
      const { tree } = await captureContent(project);
      const started = performance.now();
      return withCheckout(project, { tree, dependencies: true }, async ({ root }) => {
        const ms = performance.now() - started;
        for (const path of ["src/1/1.js", "report.xml", "node_modules/package-0/part-0/0.js"])
          writeFileSync(join(root, path), "Left by a job");
        return ms;
      });
    };
    const first = await ready(0);
    const later: number[] = [];
    for (let round = 1; round <= repeats(args, 7); round++) later.push(await ready(round));
    return [
      figure("First checkout: 1,000 source files, and 30,000 in node_modules", first, "ms"),
      under("Reused, after an edit and a job that wrote to it (median)", median(later), 1_000, "ms"),
      figure("The slowest of those", Math.max(...later), "ms"),
    ];
  });
