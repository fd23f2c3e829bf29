let queue: Promise<unknown> = Promise.resolve();

/**
 * Wraps every dynamic import. When two are under way at once, Pi's loader hands the second a module that the first has
 * only half run, so they take turns.
 */
export function lazily<T>(load: () => Promise<T>): Promise<T> {
  const loading = queue.then(load);
  queue = loading.catch(() => {});
  return loading;
}
