/** A problem with the environment or with a file, worded for the user. It blocks proof and never reading. */
export class Fault extends Error {
  override name = "Fault";
}

export function errorCode(cause: unknown): string | undefined {
  return cause instanceof Error && "code" in cause ? String(cause.code) : undefined;
}

export function errorText(cause: unknown): string {
  return cause instanceof Error ? cause.message : String(cause);
}

/** For a job whose fault must not stop the caller. Anything but a fault is still thrown. */
export async function unlessFault<T>(job: () => Promise<T> | T): Promise<T | Fault> {
  try {
    return await job();
  } catch (cause) {
    if (cause instanceof Fault) return cause;
    throw cause;
  }
}

/** As `unlessFault`, for a job that waits for nothing. `instead` gives the answer after a fault. */
export function catchFault<T, U>(job: () => T, instead: (fault: Fault) => U): T | U {
  try {
    return job();
  } catch (cause) {
    if (cause instanceof Fault) return instead(cause);
    throw cause;
  }
}

/** Undefined when the system refuses the job, as for a file that is gone or is somebody else's. */
export function ifPossible<T>(job: () => T): T | undefined {
  try {
    return job();
  } catch (cause) {
    if (errorCode(cause)) return undefined;
    throw cause;
  }
}
