import { describeImport } from "../../importers/describe.ts";
import { importAll } from "../../importers/import.ts";
import { needPerson } from "../../system/package.ts";
import type { Answer, Console, Invocation } from "./console.ts";

async function runImport({ options }: Invocation, io: Console): Promise<Answer> {
  const dryRun = options.dryRun === true;
  // An import sets how commits and plans are approved, and which standards and skills are followed.
  if (!dryRun) needPerson("`belay import`", "`belay import --dry-run` shows what it would do.");
  const report = await importAll(await io.project(), { dryRun });
  const ok = report.problems.length === 0;
  return { code: ok ? 0 : 1, text: describeImport(report, dryRun), json: { ok, dryRun, ...report } };
}

export { runImport as import };
