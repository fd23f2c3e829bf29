/** Maps with at most `most` jobs under way, and keeps the order. */
export async function inParallel<T, R>(items: readonly T[], most: number, job: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  const queue = items.entries();
  const work = async (): Promise<void> => {
    for (const [at, item] of queue) results[at] = await job(item);
  };
  await Promise.all(Array.from({ length: most }, work));
  return results;
}
