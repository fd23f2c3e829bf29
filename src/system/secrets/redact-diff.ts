/** Redacts diffs. The sign that begins each line would hide what the line is. */
import type { Redact } from "./redact.ts";

/** One hunk's lines, of a file that has each of `paths` on one of its sides. */
export function redactHunk(redact: Redact, lines: readonly string[], paths: readonly string[]): string[] {
  const text = lines.map((line) => line.slice(1)).join("\n");
  const shown = redactFile(redact, text, paths).split("\n");
  return lines.map((line, at) => line.charAt(0) + shown[at]);
}

/** A file that was renamed is withheld by either of its names. */
export function redactFile(redact: Redact, text: string, paths: readonly string[]): string {
  return [...new Set(paths)].reduce((rest, path) => redact(rest, path), text);
}

/** A patch as git prints it. */
export function redactPatch(redact: Redact, patch: string): string {
  const sections = patch.split(/(?<=\n)(?=diff --git )/).map((section) => {
    const [head = "", ...hunks] = section.split(/(?<=\n)(?=@@ )/);
    const paths = [...head.matchAll(/^(?:---|\+\+\+) "?(.+?)"?\t?$/gm)].map(([, path = ""]) => path);
    const shown = hunks.map((hunk) => {
      const [header = "", ...lines] = hunk.split("\n");
      // Git repeats an earlier line of the file after the numbers, cut short.
      const [, numbers = "", earlier = ""] = /^(@@ .*? @@)(.*)/s.exec(header) ?? [];
      const isHarmless = redactFile(redact, earlier, paths) === earlier && !/[^\s(]{20}$/.test(earlier);
      return [isHarmless ? header : numbers, ...redactHunk(redact, lines, paths)].join("\n");
    });
    return head + shown.join("");
  });
  return sections.join("");
}
