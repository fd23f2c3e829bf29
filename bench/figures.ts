/** What a suite returns, and how it is shown. */
export interface Figure {
  name: string;
  measured: string;
  /** Absent for a figure that is there only to explain the others. */
  target?: { text: string; met: boolean };
}

export type Suite = (args: readonly string[]) => Promise<Figure[]>;

export function figure(name: string, value: number, unit = ""): Figure {
  return { name, measured: amount(value, unit) };
}

export function atMost(name: string, value: number, limit: number, unit = ""): Figure {
  return { ...figure(name, value, unit), target: { text: `at most ${amount(limit, unit)}`, met: value <= limit } };
}

export function atLeast(name: string, value: number, limit: number, unit = ""): Figure {
  return { ...figure(name, value, unit), target: { text: `at least ${amount(limit, unit)}`, met: value >= limit } };
}

export function under(name: string, value: number, limit: number, unit = ""): Figure {
  return { ...figure(name, value, unit), target: { text: `under ${amount(limit, unit)}`, met: value < limit } };
}

function amount(value: number, unit: string): string {
  return `${value.toLocaleString("en", { maximumFractionDigits: Math.abs(value) < 10 ? 2 : 0 })} ${unit}`.trim();
}

export function median(values: readonly number[]): number {
  if (values.length === 0) throw new Error("Nothing was measured.");
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] as number) + (sorted[Math.ceil(middle)] as number)) / 2;
}

/** A suite's first argument, where that is how often to repeat. */
export function repeats([written]: readonly string[], usual: number): number {
  if (written === undefined) return usual;
  if (!/^[1-9]\d*$/.test(written)) throw new Error(`"${written}" is not a number of repeats.`);
  return Number(written);
}

/** Markdown, so that it can be pasted into the docs. */
export function renderTable(suite: string, figures: readonly Figure[]): string {
  const header = [suite, "Measured", "Target", "Met"];
  const rows = figures.map(({ name, measured, target }) =>
    target ? [name, measured, target.text, target.met ? "yes" : "NO"] : [name, measured, "", ""],
  );
  const widths = header.map((_, column) => Math.max(...[header, ...rows].map((row) => row[column]?.length ?? 0)));
  return [header, widths.map((width) => "-".repeat(width)), ...rows]
    .map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(" | ")} |`)
    .join("\n");
}
