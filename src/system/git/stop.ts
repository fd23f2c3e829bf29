/** Stops a git that leads a process group of its own, and gives its hooks time to put back what they set aside. */
import { endInSteps, membersOf, type Step, signalAll } from "../process/process-tree.ts";

/** pre-commit and lint-staged restore their stash on SIGINT, and die with it on anything harder. */
const STEPS: readonly Step[] = [
  ["SIGINT", 20_000],
  ["SIGTERM", 2_000],
  ["SIGKILL", 0],
];

export async function stopGit(pid: number): Promise<void> {
  // Git would end at once, and delete the index that its hook is still using. It gets its signal when it goes on.
  const resume = (): void => signalAll([pid], "SIGCONT");
  const hooksRun = (): boolean => membersOf(pid).some((member) => member !== pid);
  process.once("exit", resume);
  signalAll([pid], "SIGSTOP");
  try {
    await endInSteps(STEPS, (signal) => signalAll(signal === "SIGINT" || hooksRun() ? [-pid] : [], signal), hooksRun);
  } finally {
    process.off("exit", resume);
    resume();
  }
}
