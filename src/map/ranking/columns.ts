/** One number for each of a list of files, under the name of what it measures. */
export type Column = Float64Array;
export type Columns<Name extends string = string> = Record<Name, Column>;

export function blankColumns<Name extends string>(names: readonly Name[], length: number): Columns<Name> {
  return Object.fromEntries(names.map((name) => [name, new Float64Array(length)])) as Columns<Name>;
}

export function add(column: Column, row: number, amount: number): void {
  column[row] = (column[row] ?? 0) + amount;
}

export function raise(column: Column, row: number, least: number): void {
  column[row] = Math.max(column[row] ?? 0, least);
}

export function highest(column: Column): number {
  let most = 0;
  for (const value of column) if (value > most) most = value;
  return most;
}

/** As shares of the highest among the first `rows`, which makes a signal mean the same in any repository. */
export function scaled(column: Column, rows = column.length): Column {
  const most = highest(column.subarray(0, rows)) || highest(column) || 1;
  return column.map((value) => Math.min(1.5, value / most));
}

/** The rows with the highest values above zero, the highest first. Of equal ones the earlier row wins. */
export function leaders(column: Column, most: number): number[] {
  const least = column.length > most ? (column.toSorted()[column.length - most] ?? 0) : 0;
  const rows: number[] = [];
  column.forEach((value, row) => {
    if (value > 0 && value >= least) rows.push(row);
  });
  return rows.sort((a, b) => (column[b] ?? 0) - (column[a] ?? 0)).slice(0, most);
}

/** BM25's inverse document frequency. */
export function rarity(holders: number, total: number): number {
  return Math.log(1 + (Math.max(0, total - holders) + 0.5) / (holders + 0.5));
}
