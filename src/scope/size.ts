export interface Size {
  files: number;
  lines: number;
}

export const NO_SIZE: Size = { files: 0, lines: 0 };

export interface SizedChange {
  added: number;
  deleted: number;
  role: "source" | "test" | "derived";
}

/** Added tests, lock files and generated files do not count. */
export function measure(changes: readonly SizedChange[]): Size {
  return changes.reduce((size, { role, added, deleted }) => {
    if (role === "derived" || (role === "test" && deleted === 0)) return size;
    return addSizes(size, { files: 1, lines: role === "test" ? deleted : added + deleted });
  }, NO_SIZE);
}

export function addSizes(a: Size, b: Size): Size {
  return { files: a.files + b.files, lines: a.lines + b.lines };
}

export function exceeds(size: Size, limit: Size): boolean {
  return size.files > limit.files || size.lines > limit.lines;
}
