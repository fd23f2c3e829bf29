/** One number for each of a list of files, under the name of what it measures. */
export type Column = Float64Array;
export type Columns<Name extends string = string> = Record<Name, Column>;

export function blankColumns<Name extends string>(names: readonly Name[], length: number): Columns<Name> {
  return Object.fromEntries(names.map((name) => [name, new Float64Array(length)])) as Columns<Name>;
}

/** Several times faster than a typed array's own `from` and `map`. */
export function columnOf<Item>(items: ArrayLike<Item>, measure: (item: Item, row: number) => number | boolean): Column {
  const column = new Float64Array(items.length);
  for (let row = 0; row < items.length; row++) column[row] = Number(measure(items[row] as Item, row));
  return column;
}

export function add(column: Column, row: number, amount: number): void {
  column[row] = (column[row] as number) + amount;
}

export function highest(column: Column): number {
  let most = 0;
  for (let row = 0; row < column.length; row++) most = Math.max(most, column[row] as number);
  return most;
}

/** As shares of the highest among the first `rows`, which makes a signal mean the same in any repository. */
export function scaled(column: Column, rows: number): Column {
  const most = highest(column.subarray(0, rows)) || highest(column) || 1;
  return columnOf(column, (value) => Math.min(1.5, value / most));
}

/** The rows of the `most` highest values above zero, and any that tie with the last. The highest and earliest first. */
export function leadersWithTies(column: Column, most: number): number[] {
  const descending = (a: number, b: number): number => (column[b] as number) - (column[a] as number);
  let rows: number[] = [];
  let least = Number.MIN_VALUE;
  let room = 2 * most;
  const cut = (): void => {
    least = column[rows.sort(descending)[most - 1] ?? -1] ?? least;
    rows = rows.filter((row) => (column[row] as number) >= least);
    room = 2 * rows.length;
  };
  for (let row = 0; row < column.length; row++) if ((column[row] as number) >= least && rows.push(row) > room) cut();
  cut();
  return rows;
}

export function leaders(column: Column, most: number): number[] {
  return leadersWithTies(column, most).slice(0, most);
}

/** BM25's inverse document frequency. */
export function rarity(holders: number, total: number): number {
  return Math.log(1 + (Math.max(0, total - holders) + 0.5) / (holders + 0.5));
}

/** BM25's term frequency, from 0 to 1. `length` is 1 for a file of the usual size. */
export function saturated(count: number, length: number): number {
  return count / (count + 1.2 * (0.25 + 0.75 * length));
}
