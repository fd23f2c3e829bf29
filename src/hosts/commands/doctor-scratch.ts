import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import type { Project } from "../../system/project.ts";

/** Looking at a project makes its local state. Where there is none yet, a folder that is thrown away stands in. */
export async function withoutTrace<T>(project: Project, job: (project: Project) => Promise<T>): Promise<T> {
  if (existsSync(project.local)) return job(project);
  const local = mkdtempSync(join(tmpdir(), "belay-doctor-"));
  const gitDir = join(local, basename(project.gitDir));
  const repo = { ...project.repo, env: { ...project.repo.env, GIT_DIR: gitDir } };
  try {
    return await job({ ...project, local, ...(!project.hasGit && { gitDir, commonDir: gitDir, repo }) });
  } finally {
    rmSync(local, { recursive: true, force: true });
  }
}
