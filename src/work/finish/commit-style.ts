const CONVENTIONAL = /^(?:feat|fix|docs|style|refactor|perf|tests?|build|ci|chore|revert)(?:\([^)]*\))?!?: \S/i;
/** Worded by git or a forge, so they show nobody's style. */
const AUTOMATIC = /^(?:Merge |Revert "|(?:fixup|squash|amend)! |(?:initial|first) commit$)/i;
const FEWEST = 3;

/** Conventional, unless the subjects of the latest commits plainly do otherwise. */
export function isConventional(subjects: readonly string[]): boolean {
  const written = subjects.filter((subject) => !AUTOMATIC.test(subject));
  return (
    written.length < FEWEST || 3 * written.filter((subject) => CONVENTIONAL.test(subject)).length >= written.length
  );
}
