export const PLAN_LIMITS = {
  bytes: 256 * 1024,
  lines: 5_000,
  nesting: 20,
  slices: 100,
  criteria: 300,
  filesPerSlice: 200,
  checksPerSlice: 20,
  idLength: 64,
} as const;

export const LINE_BREAK = /\r\n?|\n/;

/** Markdown parsers take quadratic time on long or deep lists, so this is asked before one runs. */
export function sizeProblem(text: string): { line: number; cause: string } | undefined {
  const tooLarge = (limit: string) => ({
    line: 1,
    cause: `The plan is over ${limit}. Shorten it, or split the work into several plans.`,
  });
  if (Buffer.byteLength(text) > PLAN_LIMITS.bytes) return tooLarge(`${PLAN_LIMITS.bytes / 1024} KB`);
  const lines = text.split(LINE_BREAK);
  if (lines.length > PLAN_LIMITS.lines) return tooLarge(`${PLAN_LIMITS.lines} lines`);
  let items = 0;
  for (const [index, line] of lines.entries()) {
    const depth = line.match(/\s*(?:[-+*]|\d{1,9}[.)])\s/gy)?.length ?? 0;
    if (depth > PLAN_LIMITS.nesting && /[^-*\s]/.test(line)) {
      return { line: index + 1, cause: `A line opens more than ${PLAN_LIMITS.nesting} lists. Flatten it.` };
    }
    items += depth;
  }
  return items > PLAN_LIMITS.lines ? tooLarge(`${PLAN_LIMITS.lines} list items`) : undefined;
}
