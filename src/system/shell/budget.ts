export const MAX_SCRIPT_CHARACTERS = 1_000_000;
const MAX_DEPTH = 200;
const MAX_WORK = 10_000_000;
/** Work is counted in characters of text; a syntax node or a copied variable costs this many. */
export const ITEM_COST = 50;

export class LimitExceeded extends Error {}

/** Bounds the reading of one script, together with every script nested in it. */
export class Budget {
  #work = 0;
  #depth = 0;

  spend(work: number): void {
    this.#work += work;
    if (this.#work > MAX_WORK) throw new LimitExceeded("the script is too long to read");
  }

  nested<T>(step: () => T): T {
    this.spend(ITEM_COST);
    if (++this.#depth > MAX_DEPTH) throw new LimitExceeded("the script is nested too deeply to read");
    const result = step();
    this.#depth--;
    return result;
  }
}
