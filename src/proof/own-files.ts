const OWN = /^\.belay\/(?:VERSION$|\.gitattributes$|skills\/|archive\/|.*\.md$)/s;

/** Belay's own plans, logs, memory and skills: never size, drift or the user's dirt, and left out of every snapshot. */
export function isOwnFile(path: string): boolean {
  return OWN.test(path);
}
