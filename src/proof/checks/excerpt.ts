import { digest } from "../../system/digest.ts";
import { classifyLines, type LineKind, type OutputLine, plainLines } from "./excerpt-lines.ts";

const MAX_CHARS = 2_500;
const MAX_LINE_CHARS = 240;
const MAX_LINES_OF_ONE_FAILURE = 30;
/** The longest marker for omitted lines, with its line break. */
const MARKER_CHARS = 26;
const MAX_MARKS = 200;
const NODE_FRAME = /^\s{1,20}at (?:\S+ ){0,3}\(?node:\S*$/;

/** The part of a check's output that says what to fix, in 2,500 characters at most. */
export function excerpt(output: string): string {
  const plain = plainLines(output);
  const whole = plain
    .filter((line) => !NODE_FRAME.test(line))
    .join("\n")
    .replace(/^\n+/, "")
    .trimEnd();
  if (whole.length <= MAX_CHARS) return whole;

  const lines = classifyLines(plain)
    .filter(({ kind }) => kind !== "blank")
    .map(({ text, kind }) => ({ text: cutLine(text), kind }));
  const kept = new Set<number>();
  let used = MARKER_CHARS;
  const keep = (wanted: number[], allowance: number): void => {
    const limit = Math.min(MAX_CHARS, used + allowance);
    for (const at of wanted) {
      if (kept.has(at)) continue;
      const joins = Number(kept.has(at - 1)) + Number(kept.has(at + 1));
      const cost = (lines[at]?.text.length ?? 0) + 1 + (1 - joins) * MARKER_CHARS;
      if (used + cost > limit) return;
      kept.add(at);
      used += cost;
    }
  };
  const where = (...kinds: LineKind[]): number[] => lines.flatMap(({ kind }, at) => (kinds.includes(kind) ? [at] : []));

  const explained = explanations(lines);
  keep(where("summary", "gap").reverse(), 400);
  // The first failures in full, then the names of the others, then as much of those as fits.
  keep(explained, 1_200);
  keep(withoutRepeats(lines, where("failure")), 600);
  keep(explained, MAX_CHARS);
  // Output of an unknown shape usually ends with its reason.
  keep(where("other", "detail", "context").reverse(), explained.length > 0 ? 400 : MAX_CHARS);
  if (explained.length === 0) keep([...lines.keys()].reverse(), 400);
  return render(lines, kept);
}

function cutLine(text: string): string {
  if (text.length <= MAX_LINE_CHARS) return text;
  return `${text.slice(0, MAX_LINE_CHARS - 80)} [… cut …] ${text.slice(-60)}`.toWellFormed();
}

/** The failures with what follows each. A bare name is left out while something better says what went wrong. */
function explanations(lines: readonly OutputLine[]): number[] {
  const blocks: number[][] = [];
  let open: number[] | undefined;
  for (const [at, { kind }] of lines.entries()) {
    if (kind === "failure" || kind === "detail" || kind === "context") {
      if (!open) {
        open = lines[at - 1]?.kind === "other" ? [at - 1] : [];
        blocks.push(open);
      }
      open.push(at);
    } else open = undefined;
  }
  const isBareName = (at: number): boolean => BARE_NAME.test(lines[at]?.text.trimStart() ?? "");
  const explained = blocks.filter((block) => !block.every(isBareName));
  let sinceFailure = 0;
  const wanted = (explained.length > 0 ? explained : blocks).flat().filter((at) => {
    sinceFailure = lines[at]?.kind === "failure" ? 0 : sinceFailure + 1;
    // In a long diff, the changed lines matter more than the first ones.
    return sinceFailure < MAX_LINES_OF_ONE_FAILURE || /^\s*[+-] |:\d+:\d+/.test(lines[at]?.text ?? "");
  });
  return lines.some(({ kind }) => kind === "failure") ? wanted : [];
}

const BARE_NAME = /^(?:[✖×✕] |test .* FAILED$|\S+::\S+ FAILED)/;

function withoutRepeats(lines: readonly OutputLine[], places: number[]): number[] {
  const seen = new Set<string | undefined>();
  return places.filter((at) => !seen.has(lines[at]?.text) && seen.add(lines[at]?.text));
}

function render(lines: readonly OutputLine[], kept: ReadonlySet<number>): string {
  const shown: string[] = [];
  let next = 0;
  for (const at of [...[...kept].sort((a, b) => a - b), lines.length]) {
    if (at > next) {
      const marker = `[… ${at - next} ${at - next === 1 ? "line" : "lines"} omitted]`;
      const omitted = lines
        .slice(next, at)
        .map(({ text }) => text)
        .join("\n");
      shown.push(omitted.length <= marker.length ? omitted : marker);
    }
    const line = lines[at];
    if (line) shown.push(line.text);
    next = at + 1;
  }
  return shown.join("\n");
}

/**
 * Digests of the lines that say what failed; never empty. The same failure gives the same marks in another run or
 * under another of the `roots`, so a run whose marks are all among another's has no new failure.
 */
export function failureMarks(output: string, roots: readonly string[]): string[] {
  const lines = classifyLines(plainLines(withoutRoots(output, roots)));
  const recognised = lines.some(({ kind }) => kind === "failure");
  const counts = new Map<string, number>();
  const marks: string[] = [];
  let file = "";
  for (const { text, kind } of lines) {
    // ESLint names the file once, above its errors.
    if (/^\S/.test(text)) file = text;
    // A gap may hide a failure, so its size is part of the mark.
    if (recognised ? kind !== "failure" && kind !== "detail" && kind !== "gap" : kind === "blank") continue;
    const line = normalise(/^ +\d+:\d+ /.test(text) ? `${file}:${text.trimStart()}` : text);
    // With line numbers gone, only the count tells a second error from the first one like it.
    const count = (counts.get(line) ?? 0) + 1;
    counts.set(line, count);
    marks.push(digest([line, count]));
  }
  if (marks.length === 0) return [digest("no output")];
  marks.sort();
  // The overflow becomes one mark, which any difference in it changes.
  if (marks.length > MAX_MARKS) marks.push(digest(marks.splice(MAX_MARKS - 1)));
  return marks.sort();
}

function withoutRoots(output: string, roots: readonly string[]): string {
  const spellings = roots
    .map((root) => root.replace(/[\\/]$/, ""))
    .filter((root) => root.length > 1)
    .flatMap((root) => {
      const slashed = root.replaceAll("\\", "/");
      return [root, slashed, encodeURI(slashed.toWellFormed()), root.replaceAll("\\", "\\\\")];
    });
  // Longest first, since one root may lie inside another.
  return spellings.sort((a, b) => b.length - a.length).reduce((text, root) => text.replaceAll(root, "<root>"), output);
}

const VOLATILE: readonly (readonly [pattern: RegExp, replacement: string])[] = [
  [/\s+/g, " "],
  [/^_+ | _+$| ━+$|^\|[ |^-]+/g, ""],
  [/^(not ok|ok) \d+|^\d+\) /, "$1"],
  [/\d{4}-\d\d-\d\d[T ]\d\d[:_]\d\d[:_]\d\d(?:[.,_]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?/g, "<time>"],
  [/(?:^\[?|\d{4}\/\d\d\/\d\d )\d\d:\d\d:\d\d(?:\.\d{1,9})?/g, "<time>"],
  [
    /(?:\/tmp|\/var\/folders\/[^/]{1,40}\/[^/]{1,40}\/T|\\Temp)[\\/]{1,2}(?:pytest-of-[^/\\]{1,40}[/\\])?[\w.-]+/g,
    "<temp>",
  ],
  [/\b0x[\da-f]{9,16}\b|\bpc=0x[\da-f]+|(?<=[\w;])@[\da-f]{6,8}\b/gi, "<address>"],
  [/(\bpid[ :=]{1,2}|\(node:|\bgoroutine |\bprocess |^thread '[^']*' \(|: line \d{1,9}: )\d+/gi, "$1"],
  [/(localhost|127\.0\.0\.1|\[::1?\]):\d{5}\b/g, "$1"],
  [/(\.[A-Za-z]\w{0,9})(?::\d+(?::\d+)?|\(\d+,\d+\)|:\[\d+,\d+\])/g, "$1"],
  [/(^\[ERROR\] [\w.$>]+):\d+/, "$1"],
  [/(?<=FAILED) \[ ?\d+%\]$/, ""],
  // pytest cuts this message at the terminal's width, perhaps in the middle of a root.
  [/^((?:FAILED|ERROR) \S+) - .*\.\.\.$/, "$1"],
  [/ \([\d.]{1,20} ?m?s\)$/, ""],
];
const DURATION_OR_LINE = /\bline \d+| ?\b\d{1,9}(?:\.\d{1,9})? ?(?:[nµm]?s|sec|seconds?)\b/g;
const STATES_VALUE = /^(?:[+-] |E )|expect|actual|received|assert|\b(?:got|want|left|right)\b/i;
const NAMES_TEST = /^(?:[×✕] |FAIL )|Time elapsed/;

function normalise(text: string): string {
  const line = VOLATILE.reduce((rest, [pattern, replacement]) => rest.replace(pattern, replacement), text.trim());
  // In an assertion, "5s" is the value under test.
  return STATES_VALUE.test(line) && !NAMES_TEST.test(line) ? line : line.replace(DURATION_OR_LINE, "");
}
