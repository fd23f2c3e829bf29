import { classifyLines } from "./excerpt-lines.ts";

/** What package managers and task runners print around any command, whatever made it fail. */
const BANNER =
  /^(?:[>$] |npm (?:error|ERR!|warn|WARN|notice)|yarn run v|info Visit |\W*(?:ELIFECYCLE|ERR_PNPM_)|Exit status \d|Scope: |task: |Task \S+ |Script .* returned with error code)|(?:\.\.\.|…)$/;
/** These echo the commands that they run, which look like any other output. */
const ECHOES = /^(?:g?make(?:\[\d+\])?: \*\*\*|error: Recipe .* failed)/;

/** True when a failed check's output holds nothing that would tell this failure from another. */
export function isSilentFailure(output: string): boolean {
  const lines = classifyLines(output.split("\n"));
  const echoes = lines.some(({ text }) => ECHOES.test(text));
  return lines
    .filter(({ text }) => !BANNER.test(text.trim().slice(0, 300)) && !ECHOES.test(text))
    .every(({ kind }) => kind !== "failure" && (echoes || (kind !== "other" && kind !== "detail")));
}
