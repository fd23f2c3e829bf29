/** Stops the reading of a plan. It never leaves this folder: `readLayout` turns it into a value. */
export class Unreadable extends Error {
  override name = "Unreadable";
  readonly line: number;

  constructor(line: number, cause: string) {
    super(cause);
    this.line = line;
  }
}
