import { Command, InvalidArgumentError, Option } from "commander";
import { ARMS, type Arm } from "./agent.ts";
import { TASKS } from "./catalogue.ts";
import type { Task } from "./task.ts";

export interface Options {
  model?: string;
  tasks?: Task[];
  arm?: Arm;
  repeats: number;
  timeout: number;
  keep?: string;
  json?: boolean;
  list?: boolean;
}

/** Throws a `CommanderError` once it has printed the help or a usage error. */
export function commandLine(): Command {
  return new Command("npm run eval --")
    .description("Runs small tasks with hidden tests under bare Pi and under Belay. It spends your model's tokens.")
    .option("--model <model>", "the model, as Pi names it: provider/id, or provider/id:thinking")
    .option("--tasks <ids>", "only these tasks, separated by commas", tasksNamed)
    .addOption(new Option("--arm <arm>", "only this arm").choices(ARMS))
    .option("--repeats <n>", "trials of each task in each arm", wholeNumber(100), 1)
    .option("--timeout <seconds>", "the limit for one trial", wholeNumber(86_400), 600)
    .option("--keep <folder>", "keep the transcripts, diffs and report in this new or empty folder")
    .option("--json", "print the report as JSON")
    .option("--list", "list the tasks, and run nothing")
    .showHelpAfterError("Add --help to see the usage.")
    .exitOverride();
}

function tasksNamed(written: string, earlier: Task[] = []): Task[] {
  const ids = written
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);
  const known = TASKS.map(({ id }) => id);
  const unknown = ids.length === 0 ? "" : ids.find((id) => !known.includes(id));
  if (unknown !== undefined)
    throw new InvalidArgumentError(`No task is called "${unknown}". Tasks: ${known.join(", ")}.`);
  return TASKS.filter((task) => ids.includes(task.id) || earlier.includes(task));
}

function wholeNumber(most: number): (written: string) => number {
  return (written) => {
    if (/^[1-9]\d*$/.test(written) && Number(written) <= most) return Number(written);
    throw new InvalidArgumentError(`Give a whole number from 1 to ${most}.`);
  };
}
