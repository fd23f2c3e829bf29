/** `npm run eval -- --model <m>`. Exits 0 when every trial was judged, 1 when one was not, and 2 when none could start. */
import { mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { CommanderError } from "commander";
import { errorText, Fault } from "../src/system/fault.ts";
import { listFolder } from "../src/system/storage/files.ts";
import { ARMS, resolveModel } from "./agent.ts";
import { TASKS } from "./catalogue.ts";
import { commandLine, type Options } from "./options.ts";
import { assess, describeTrial, type Numbered, type Report, renderReport } from "./report.ts";
import { runTrial } from "./trial.ts";

/** A provider that is down, or an account that is empty, would fail every trial that is left. */
const MOST_ERRORS_IN_A_ROW = 3;

async function evaluate(options: Options & { model: string }): Promise<Report> {
  const { model, tasks = TASKS, repeats, timeout } = options;
  const interruption = new AbortController();
  const { signal } = interruption;
  // Pi runs in a process group of its own, which Ctrl+C does not reach. npm may pass the signal on a second time.
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => interruption.abort());

  const keep = options.keep === undefined ? undefined : emptyFolder(options.keep);
  const setup = { model, user: process.env };
  const resolved = await resolveModel(setup);
  // The arms alternate, so that a provider's bad hour or an early stop falls on both.
  const schedule = Array.from({ length: repeats }, (_, at) => at + 1).flatMap((repeat) =>
    tasks.flatMap((task) => (options.arm ? [options.arm] : ARMS).map((arm) => ({ task, arm, repeat }))),
  );
  const trials: Numbered[] = [];
  const about = { model: resolved, asked: model, date: new Date().toISOString(), timeoutSeconds: timeout };
  const report = (): Report => assess({ ...about, planned: schedule.length, trials });

  console.error(`Trials to run on ${resolved}: ${schedule.length}`);
  let errorsInARow = 0;
  for (const { task, arm, repeat } of schedule) {
    if (signal.aborted || errorsInARow === MOST_ERRORS_IN_A_ROW) break;
    const folder = keep && join(keep, `${task.id}.${arm}.${repeat}`);
    const trial = await runTrial(task, arm, { ...setup, timeoutMs: timeout * 1000, keep: folder, signal });
    trials.push({ ...trial, repeat });
    errorsInARow = trial.verdict ? 0 : errorsInARow + 1;
    console.error(`[${trials.length}/${schedule.length}] ${task.id}, ${arm}: ${describeTrial(trial)}`);
    if (keep) writeFileSync(join(keep, "report.json"), `${JSON.stringify(report(), null, 2)}\n`);
  }
  return report();
}

function emptyFolder(written: string): string {
  // npm runs a script in the package's root, and says in INIT_CWD where the user was.
  const folder = resolve(process.env.INIT_CWD ?? ".", written);
  if (listFolder(folder).length > 0) throw new Fault(`${folder} is not empty. Give --keep a new folder.`);
  try {
    mkdirSync(folder, { recursive: true });
  } catch (cause) {
    throw new Fault(`Cannot keep transcripts in ${folder}: ${errorText(cause)}`, { cause });
  }
  return folder;
}

async function main(): Promise<number> {
  const program = commandLine().parse();
  const { model, ...options } = program.opts<Options>();
  if (options.list) {
    const tasks = (options.tasks ?? TASKS).map(({ id, about }) => ({ id, about }));
    const lines = tasks.map(({ id, about }) => `${id.padEnd(15)}${about}`);
    console.log(options.json ? JSON.stringify(tasks, null, 2) : lines.join("\n"));
    return 0;
  }
  if (!model?.trim()) return program.error("Name a model: npm run eval -- --model <provider/id>");
  const report = await evaluate({ ...options, model });
  console.log(options.json ? JSON.stringify(report, null, 2) : renderReport(report));
  return report.trials.filter(({ verdict }) => verdict).length === report.planned ? 0 : 1;
}

try {
  process.exitCode = await main();
} catch (cause) {
  if (cause instanceof Fault) console.error(cause.message);
  else if (!(cause instanceof CommanderError)) throw cause;
  process.exitCode = cause instanceof CommanderError && cause.exitCode === 0 ? 0 : 2;
}
