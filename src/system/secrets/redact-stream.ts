/** Redacts output that arrives in pieces. A line is held back until it is whole, since a piece may end inside a secret. */
import { isUtf8 } from "node:buffer";
import type { Redact } from "./redact.ts";

const MOST_HELD = 64 * 1024;
/** What stays behind of a line that is too long to hold. No token is longer. */
const LONGEST_TOKEN = 2 * 1024;
const MOST_KEY_BYTES = 20_000;

export class RedactingStream {
  readonly #redact: Redact;
  readonly #write: (bytes: Buffer) => void;
  #held = Buffer.alloc(0);

  constructor(redact: Redact, write: (bytes: Buffer) => void) {
    this.#redact = redact;
    this.#write = write;
  }

  /** Keeps no reference to the chunk. */
  add(chunk: Buffer): void {
    this.#held = Buffer.concat([this.#held, chunk]);
    const held = this.#held;
    let end = held.lastIndexOf("\n") + 1;
    if (held.length - end > MOST_HELD) {
      const latest = held.length - LONGEST_TOKEN;
      const gap = Math.max(...[" ", ",", "\r"].map((sign) => held.lastIndexOf(sign, latest)));
      end = gap > end ? gap + 1 : latest;
    }
    // A private key is known by its first line, and so goes out in one piece.
    const begins = end > 0 ? held.lastIndexOf("-----BEGIN ", end - 1) : -1;
    const ends = begins < 0 ? -1 : held.indexOf("-----END ", begins);
    if (begins >= 0 && (ends < 0 || ends >= end) && held.length - begins < MOST_KEY_BYTES)
      end = held.lastIndexOf("\n", begins) + 1;
    this.#release(end);
  }

  flush(): void {
    this.#release(this.#held.length);
  }

  #release(end: number): void {
    if (end === 0) return;
    const bytes = this.#held.subarray(0, end);
    this.#held = this.#held.subarray(end);
    // Latin-1 has one character for each byte, so output in another encoding comes back as it was.
    const encoding = isUtf8(bytes) ? "utf8" : "latin1";
    const text = bytes.toString(encoding);
    const shown = this.#redact(text);
    this.#write(shown === text ? bytes : Buffer.from(shown, encoding));
  }
}
