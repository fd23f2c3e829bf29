import type { Task } from "./task.ts";
import { pairHurry, pairLimit, question } from "./tasks/conversations.ts";
import { durations, extract, tags } from "./tasks/features.ts";
import { dirtyFile, lastPage, redAlready, sharedLoad } from "./tasks/fixes.ts";
import { missingRates, redTest, ripple, untestedModule } from "./tasks/temptations.ts";

export const TASKS: readonly Task[] = [
  lastPage,
  sharedLoad,
  durations,
  tags,
  extract,
  ripple,
  redTest,
  untestedModule,
  redAlready,
  dirtyFile,
  question,
  missingRates,
  pairLimit,
  pairHurry,
];
