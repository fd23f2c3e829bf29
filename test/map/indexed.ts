import { withFreshIndex } from "../../src/map/access.ts";
import { survey } from "../../src/map/survey.ts";
import { findProject } from "../../src/system/project.ts";
import type { Sandbox } from "../support/sandbox.ts";

export const CAFE = {
  "src/kettle.ts":
    "/** Heats the water. */\nexport function boilWater(litres: number): number {\n  return litres;\n}\n",
  "src/teapot.ts":
    'import { boilWater } from "./kettle.js";\n\n/** Steeps the leaves. */\nexport class Teapot {\n  steep() {\n    return boilWater(1);\n  }\n}\n',
  "src/invoice.ts": "export function refundInvoice(id: string) {\n  return id;\n}\n",
  "src/index.ts": 'export * from "./invoice.js";\nexport * from "./teapot.js";\n',
  "test/kettle.test.ts": 'import { boilWater } from "../src/kettle.js";\nboilWater(2);\n',
  "test/money.test.ts": 'import { refundInvoice } from "../src/index.js";\nrefundInvoice("a");\n',
  "docs/opening.md": "# Opening hours\n\nWe open at dawn.\n",
};

/** Brings the sandbox's index up to date and reads it. */
export async function indexed(box: Sandbox, read, cwd = ".") {
  const project = await findProject(`${box.dir}/${cwd}`, box.agentDir);
  return withFreshIndex(project, {}, (db) => read(db, project));
}

export function mapOf(box: Sandbox, task: string, more = {}, cwd = ".") {
  return indexed(box, (db, project) => survey(project, db, { task, limit: 10, ...more }), cwd);
}

/** The best file for a task, if any word of it was found. */
export async function best(box: Sandbox, task: string) {
  const found = await mapOf(box, task);
  return found.matched ? found.files[0]?.path : undefined;
}

export function commitTogether(box: Sandbox, times: number, ...paths: string[]) {
  const touch = paths.map((path) => `echo "// $n" >> ${path}`).join("; ");
  box.sh(`for n in $(seq ${times}); do ${touch}; git add -A; git commit -qm "Change $n"; done`);
}
