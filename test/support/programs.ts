/** Whether a test has the programs it needs. Where nothing may be skipped, a missing one fails the test's file. */
import { spawnSync } from "node:child_process";
import which from "which";
import { FULL } from "./length.ts";

/** `.ci/run` sets the variable. Some of the programs exist only on Linux. */
const REQUIRED = Boolean(process.env.BELAY_TEST_NEEDS_ALL) || (FULL && process.platform === "linux");

export function available(what: string, found: boolean): boolean {
  if (REQUIRED && !found) throw new Error(`These tests need ${what}, and may not be skipped here. See .ci/run.`);
  return found;
}

/** With arguments, the program must also succeed on them. */
export function has(program: string, ...args: string[]): boolean {
  const found = args.length > 0 ? spawnSync(program, args).status === 0 : which.sync(program, { nothrow: true });
  return available(`\`${[program, ...args].join(" ")}\``, Boolean(found));
}
