const OWN = /^\.belay\/(?:VERSION$|\.gitattributes$|skills\/|archive\/|context\/manifest\.json$|.*\.md$)/s;

/** Belay's own plans, logs, memory, module notes and skills: never size, drift or the user's uncommitted changes, and left out of every snapshot. */
export function isOwnFile(path: string): boolean {
  return OWN.test(path);
}
