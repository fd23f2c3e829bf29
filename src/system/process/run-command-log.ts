import { appendFileSync, closeSync, mkdirSync, openSync } from "node:fs";
import { dirname } from "node:path";
import { errorText, Fault } from "../fault.ts";
import type { Redact } from "../secrets/redact.ts";
import { RedactingStream } from "../secrets/redact-stream.ts";

const KB = 1024;
const MB = KB * KB;
const OUTPUT_HEAD = 64 * KB;
const OUTPUT_TAIL = 192 * KB;
const LATEST_BYTES = 4 * KB;
const LOG_HEAD = 12 * MB;
// One kilobyte is left for the marker.
const LOG_TAIL = 4 * MB - KB;

/** A larger log has had its middle left out. */
export const WHOLE_LOG_BYTES = LOG_HEAD + LOG_TAIL;

/** A command's output in fixed memory: the start goes straight to disk, and the end waits in a ring. */
export class CommandLog {
  readonly #path: string;
  readonly #file: number;
  readonly #head = Buffer.allocUnsafe(OUTPUT_HEAD);
  readonly #ring = Buffer.allocUnsafe(LOG_TAIL);
  readonly #redact: Redact;
  readonly #toFile: RedactingStream;
  #total = 0;
  #fault: Fault | undefined;

  constructor(path: string, redact: Redact) {
    this.#path = path;
    this.#redact = redact;
    this.#toFile = new RedactingStream(redact, (bytes) => this.#write(bytes));
    try {
      mkdirSync(dirname(path), { recursive: true });
      this.#file = openSync(path, "w", 0o600);
    } catch (cause) {
      throw this.#cannotWrite(cause);
    }
  }

  /** Never throws, since it runs in a stream's listener; `close` reports a failed write. */
  add(chunk: Buffer): void {
    if (this.#total < OUTPUT_HEAD) chunk.copy(this.#head, this.#total);
    if (this.#total < LOG_HEAD) this.#toFile.add(chunk.subarray(0, LOG_HEAD - this.#total));
    for (let copied = 0; copied < chunk.length; ) {
      copied += chunk.copy(this.#ring, (this.#total + copied) % LOG_TAIL, copied);
    }
    this.#total += chunk.length;
  }

  /** The last lines so far. One that is still being printed may end inside a secret, and loses its last word. */
  latest(): string {
    return this.#redact(this.#last(LATEST_BYTES).toString()).replace(/(?<=\s|^)\S{12,}$/, "");
  }

  #last(bytes: number): Buffer {
    const length = Math.min(bytes, this.#total, LOG_TAIL);
    const end = this.#total % LOG_TAIL;
    if (length <= end) return this.#ring.subarray(end - length, end);
    return Buffer.concat([this.#ring.subarray(LOG_TAIL - (length - end)), this.#ring.subarray(0, end)]);
  }

  /** Completes the file, and returns the start and the end of the output. */
  close(): string {
    const rest = this.#after(LOG_HEAD, LOG_TAIL);
    for (let at = 0; at < rest.length; at += OUTPUT_HEAD) this.#toFile.add(rest.subarray(at, at + OUTPUT_HEAD));
    this.#toFile.flush();
    closeSync(this.#file);
    if (this.#fault) throw this.#fault;
    const head = this.#head.subarray(0, Math.min(this.#total, OUTPUT_HEAD));
    return this.#redact(Buffer.concat([head, this.#after(OUTPUT_HEAD, OUTPUT_TAIL)]).toString());
  }

  #after(headBytes: number, tailBytes: number): Buffer {
    const rest = Math.max(0, this.#total - headBytes);
    if (rest <= tailBytes) return this.#last(rest);
    return Buffer.concat([Buffer.from(`\n[… ${rest - tailBytes} bytes omitted …]\n`), this.#last(tailBytes)]);
  }

  #write(bytes: Buffer): void {
    try {
      if (!this.#fault) appendFileSync(this.#file, bytes);
    } catch (cause) {
      this.#fault = this.#cannotWrite(cause);
    }
  }

  #cannotWrite(cause: unknown): Fault {
    return new Fault(`Cannot write the log ${this.#path}: ${errorText(cause)}`, { cause });
  }
}
