/** Test files share their imports, so an `afterAll` in a support module would serve only the first of them. */
const jobs: (() => unknown)[] = [];

export function afterFile(job: () => unknown): void {
  jobs.push(job);
}

export async function endFile(): Promise<void> {
  await Promise.all(jobs.splice(0).map(async (job) => job()));
}
