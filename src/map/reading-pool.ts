/** Reads many files on other threads, while this one stores them. */
import { on } from "node:events";
import { availableParallelism } from "node:os";
import { setImmediate } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { WORKER_ENTRY } from "../system/package.ts";
import { type Batch, type Reading, readBatch } from "./reading.ts";

const BATCH_FILES = 50;
/** A thread takes about as long to start as this many files take to read. */
const FILES_PER_THREAD = 300;
/** Each holds its own parsers, at about 90 MB. */
const MAX_THREADS = 2;
/** While this thread stores what was read it cannot hand out work, so each reader holds a few batches. */
const BATCHES_AHEAD = 3;

/** Left alone, V8 lets short-lived garbage grow to 100 MB a thread, which makes nothing faster here. */
const LIMITS = { maxYoungGenerationSizeMb: 12 };

type Reader = (batch: Batch) => Promise<(Reading | undefined)[]>;

export async function readAll(
  { paths, ...rest }: Batch,
  take: (paths: string[], readings: (Reading | undefined)[]) => void,
): Promise<void> {
  const count = Math.min(availableParallelism(), MAX_THREADS, Math.floor(paths.length / FILES_PER_THREAD));
  const threads = Array.from(
    { length: count },
    () => new Worker(WORKER_ENTRY, { argv: ["map/reading-thread.ts"], execArgv: [], resourceLimits: LIMITS }),
  );
  let next = 0;
  const drain = async (read: Reader): Promise<void> => {
    while (next < paths.length) {
      const some = paths.slice(next, next + BATCH_FILES);
      next += BATCH_FILES;
      take(some, await read({ ...rest, paths: some }));
      // Lets the threads' answers in, and the lock be renewed.
      await setImmediate();
    }
  };
  try {
    const readers = threads.flatMap((thread) => Array<Reader>(BATCHES_AHEAD).fill(readerOn(thread)));
    await Promise.all((readers.length > 0 ? readers : [readBatch]).map(drain));
  } finally {
    next = paths.length;
    await Promise.all(threads.map((thread) => thread.terminate()));
  }
}

function readerOn(thread: Worker): Reader {
  const answers = on(thread, "message");
  return async (batch) => {
    thread.postMessage(batch);
    return (await answers.next()).value[0];
  };
}
