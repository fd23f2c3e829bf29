/**
 * Writes the fixtures of upgrade.test.ts, by driving an old Belay with the scripted model:
 * `node test/slow/upgrade/record.ts <a checkout of that Belay, installed> <its version>`
 */
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { planOf, playing, RUN, usual } from "../../runner/plans.ts";
import { scratchEnvironment } from "../../support/environment.ts";
import { startProcess } from "../../support/processes.ts";
import { startScriptedModel } from "../../support/scripted-model.ts";
import { finish, note, plan, write } from "../../support/steps.ts";
import { saveState } from "./saved-state.ts";

const [checkout = "", version = ""] = process.argv.slice(2);

for (const where of ["conversation", "run"]) {
  const root = realpathSync.native(mkdtempSync(join(tmpdir(), "belay-record-")));
  const { env, agentDir } = scratchEnvironment(root);
  const cwd = join(root, "project");
  const model = await startScriptedModel(agentDir);
  const run = async (program: string, ...args: string[]): Promise<void> => {
    const { child, done } = startProcess(program, args, { cwd, env });
    child.stdin.end();
    const { stdout, stderr } = await done;
    console.log(stdout + stderr);
  };
  const belay = (...args: string[]): Promise<void> => run(process.execPath, resolve(checkout, "bin/belay.js"), ...args);

  mkdirSync(join(cwd, ".belay"), { recursive: true });
  const checks = [{ name: "test", run: "! grep -s bad *.txt" }];
  writeFileSync(join(cwd, ".belay/settings.json"), `${JSON.stringify({ checks })}\n`);
  await run("sh", "-c", "echo Monday > diary.md; git init -q; git add -A; git commit -qm Start; echo Rain >> diary.md");

  const opening = [
    plan(planOf([{}, { dependsOn: ["S1"] }, { dependsOn: ["S2"] }])),
    note("DECISION", "Count in minutes", { body: "Seconds are too fine.\nNobody asked for hours." }),
  ];
  const failing = [write("S2.txt", "bad\n"), finish("Add S2")];
  const steps = where === "run" ? opening : [...opening, ...usual("S1"), ...failing];
  await belay("--auto", ...model.script(steps).args, "-p", "Build a tea timer.");
  if (where === "run") {
    const builder = playing((id) => (id === "S1" ? usual(id) : failing));
    model.script(builder, { keyless: true });
    await belay(...RUN);
  }
  saveState({ root, env }, `${version}-${where}`, `Stored by Belay ${version}, and written here by record.ts.`);
  await model.close();
  rmSync(root, { recursive: true, force: true });
}
