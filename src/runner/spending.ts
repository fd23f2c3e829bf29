import type { Project } from "../system/project.ts";
import { readSpending, type Spent } from "../work/records/spending.ts";
import { Ledger } from "./ledger.ts";

/** All that this machine has spent on a work, in conversations and in runs. */
export function spendingOn(project: Project, work: string): Spent[] {
  return [...readSpending(project, work), ...new Ledger(project, work).usage().map((one) => ({ ...one, role: "run" }))];
}
