import { existsSync } from "node:fs";
import { win32 } from "node:path";
import which from "which";
import { Fault } from "../fault.ts";

/** The bash that runs checks. */
export function findBash(): string {
  if (process.platform === "win32") {
    const gits = which.sync("git", { all: true, nothrow: true }) ?? [];
    const bash = gitBashCandidates(gits, process.env).find((path) => existsSync(path));
    if (bash) return bash;
    throw new Fault("Belay runs checks with Git Bash, and cannot find it. Install Git for Windows.");
  }
  const bash = which.sync("bash", { nothrow: true });
  if (bash) return bash;
  throw new Fault("Belay runs checks with bash, and cannot find it. Install bash, or add its folder to PATH.");
}

/** PATH is not searched for bash itself: the one there is usually WSL's, which has other files and other tools. */
export function gitBashCandidates(gits: readonly string[], env: NodeJS.ProcessEnv): string[] {
  // git.exe is in Git\cmd, Git\bin or Git\mingw64\bin.
  const besideGit = gits.flatMap((git) => [win32.join(git, "..", ".."), win32.join(git, "..", "..", "..")]);
  const installed = [env.ProgramFiles, env["ProgramFiles(x86)"], env.LOCALAPPDATA && `${env.LOCALAPPDATA}\\Programs`]
    .filter((folder) => folder !== undefined)
    .map((folder) => win32.join(folder, "Git"));
  return [...besideGit, ...installed].map((folder) => win32.join(folder, "bin", "bash.exe"));
}
