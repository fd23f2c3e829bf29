/** In the order of their weight, where churn does not decide. */
export const KINDS = [
  "over-engineering",
  "import-cycle",
  "clone",
  "complex-function",
  "oversized-file",
  "unused-file",
  "unused-export",
  "wrapper",
] as const;

export interface Place {
  path: string;
  line: number;
  endLine?: number;
  /** The definition that is meant, or that holds the place. */
  symbol?: string;
}

export interface Finding extends Place {
  kind: (typeof KINDS)[number];
  message: string;
  /** Lines, branches or files: what makes one finding of a kind worse than another. */
  size: number;
  /** The other copies of a clone, or the other files of a cycle. */
  related?: Place[];
  /** Equal for clones of the same code, wherever it lies. */
  fingerprint?: string;
}

export function placesOf({ path, line, endLine, symbol, related = [] }: Finding): Place[] {
  return [{ path, line, endLine, symbol }, ...related];
}
