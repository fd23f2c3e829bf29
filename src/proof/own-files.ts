/** Belay's own plans, logs and memory: never size, drift or the user's dirt, and left out of every snapshot. */
export function isOwnFile(path: string): boolean {
  return path.startsWith(".belay/") && (path.endsWith(".md") || path === ".belay/VERSION");
}
