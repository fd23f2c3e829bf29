import { parentPort } from "node:worker_threads";
import { type Batch, readBatch } from "./reading.ts";

/** Answers go back in the order of the questions. */
let queue = Promise.resolve();
parentPort?.on("message", (batch: Batch) => {
  queue = queue.then(async () => parentPort?.postMessage(await readBatch(batch)));
});
