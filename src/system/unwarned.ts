/** Node warns that some of its modules are experimental, which is nothing a user can act on. */
export function unwarned<T>(job: () => T): T {
  const { emitWarning } = process;
  process.emitWarning = () => {};
  try {
    return job();
  } finally {
    process.emitWarning = emitWarning;
  }
}
