import { stripVTControlCharacters } from "node:util";

/**
 * What a line of a check's output is.
 * - `failure` names a failed test or states an error, and `detail` continues one: a message, a value, a diff.
 * - `context` helps to find the place (source lines, the project's stack frames), and moves with any edit.
 * - `summary` counts results or repeats the exit code.
 * - `noise` is progress, passing tests and other people's stack frames.
 * - `gap` stands for output that was not kept.
 */
export type LineKind = "failure" | "detail" | "context" | "summary" | "noise" | "gap" | "blank" | "other";

export interface OutputLine {
  text: string;
  kind: LineKind;
}

/** Patterns see only this much of a line, which keeps their cost linear in the output. */
const MATCHED_CHARS = 300;

function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join("|"));
}

const GAP = /^\[… \d+ bytes omitted …\]$/;

const PROGRESS = anyOf(
  /^(?:[✓✔√▶﹣↓○] |ok\s|PASS\b|--- (?:PASS|SKIP)|=== (?:RUN|PAUSE|CONT|NAME)|\? +\t|\(pass\))/,
  /^not ok .*# TODO\b/,
  / \.\.\. (?:ok$|ignored|skipped)|^\S+::.* (?:PASSED|SKIPPED|XFAIL)\b|^(?:PASSED|SKIPPED|XFAIL) /,
  /^(?:\S+ )?[.FEsxX]+ +\[ *\d+%\]$|^[.FEsx]+$/,
  /^(?:# Subtest:|TAP version|1\.\.\d+$|[ℹ#] (?:suites|duration_ms|(?:cancelled|skipped|todo) 0))/,
  /^(?:Compiling|Checking|Download(?:ing|ed)|Finished|Running|Doc-tests|Blocking|Updating|Locking) /,
  /^(?:running \d+ tests?$|RUN +v\d|Start at |Duration |Time: |Snapshots: |Ran all test suites)/,
  /^(?:\[INFO\](?! (?:BUILD|Tests run))|> Task (?!.*FAILED)|make(?:\[\d+\])?: (?:Entering|Leaving))/,
  /^(?:platform \w+ -- |rootdir: |plugins: |cachedir: |collect(?:ed|ing) )/,
  /^\[ERROR\] (?:-> \[Help|\[Help|To see the full|Re-run Maven|For more information|Please refer|See |After correcting)/,
  /^(?:✖ failing tests:|failures:$|\[ERROR\] (?:Failures|Errors):$|=+ (?:FAILURES|ERRORS|short test|test session))/,
);

const CLUTTER = anyOf(
  /^(?:duration_ms: |type: '(?:test|suite)'|failureType: |generatedMessage: |diff: 'simple'|stack: \|-$)/,
  /^(?:[-=_⎯─━ ]{3,}|\.\.\.|⎯+\[\d+\/\d+\]⎯*|\[ERROR\]|Node\.js v[\d.]+|\.\.\. \d+ more)$/,
  /^(?:note: .*`RUST_BACKTRACE|stack backtrace:|For more information about|Some errors have detailed)/,
  /^(?:at )?(?:async )?Promise\.\w+ \(index \d+\)$/,
);

const SUMMARY = anyOf(
  /^[ℹ#] (?:tests|pass|fail|cancelled|skipped|todo) \d|^error: '\d+ subtests? failed'/,
  /^(?:Test Files|Test Suites:|Tests:?|Errors) +\d|^❯ .* \(\d+ tests?\b|^⎯+ .* ⎯+$/,
  /^(?:=+ )?\d+ (?:tests? |files? )?(?:pass|fail|error|problem|warning|pending|skip)|^✖ \d+ problem|^!+ Interrupted/,
  /^(?:Found \d+ |Ran \d+ tests?|Checked \d+ |FAILED \(\w+=|test result: |\d+ tests completed|\[\*\] \d+ fixable)/,
  /^\[\w+\] (?:Tests run: |BUILD |Failed to execute goal .*(?:test failures|Compilation failure))|^BUILD FAILED/,
  /^(?:FAIL$|exit status \d|error: (?:could not compile|aborting due|test failed, to|doctest failed|\d+ targets? failed))/,
  /^(?:make(?:\[\d+\])?: \*\*\* \[|npm (?:error|ERR!) (?:A complete log|Lifecycle|code \d|path|command|location|workspace))/,
  /^(?:\[?ELIFECYCLE|error Command failed|error: script ".*" exited|\[warn\] Code style issues)/,
);

const FRAME = anyOf(
  /^at .*(?::\d+\)?|<anonymous>\)?|\((?:Native Method|Unknown Source)\))(?: \{)?$/,
  /^(?:❯ .*:\d+:\d+$|File ".*", line \d+|test at \S+:\d|location: '|\S+\.go:\d+ \+0x|\S+\.py:\d+: in )/,
  /^(?:(?:async |new )?[\w.<>]+(?: \[as \w+\])? \(\S+:\d+:\d+\)|(?:async )?(?:node:|file:)\S+:\d+(?::\d+)?)$/,
  /^(?:new Promise|Array\.\w+) \(<anonymous>\)$/,
);
const FOREIGN =
  /node:[a-z]|node_modules|(?:site|dist)-packages|\/lib\/python\d|<frozen |\/rustc\/|\(<anonymous>\)|\/src\/(?:runtime|testing)\/|^at (?:java|jdk|sun|org\.(?:junit|apache\.maven|gradle|opentest4j))\./;
const SOURCE = /^(?:> )?\d* *[|│]|^[\^~ ]+$|^Traceback \(most|^@@ |^> /;
/** The words beside a compiler's carets, which say what it found there. */
const CARET_LABEL = /^\| [ |-]*\^+ +[a-z]/;
const DIFF = /^[+-] /;
/** Go and Rust name a frame's function on one line and its place on the next. */
const FRAME_PLACE = /^\t\S+\.go:\d+(?: \+0x\w+)?$|^ +at \S+\.rs:\d+/;
const PYTEST_TITLE = /^_+ .*[^_ ].* _+$/;

const FAILURE = anyOf(
  /^(?:[✖✗✘×✕●] |not ok\b|\d+\) \S|E {2,}|---- .* ----$|\[warn\] |[Ww]ould reformat|Diff in |[A-Z]{1,4}\d{3,4} )/,
  /\b(?:FAIL|FAILED|FAILURE|ERROR|ERR!)(?!\w)|(?:Error|Exception)(?::|$| \[)|\b[Ff]ail(?:ed|ure|s)?\b/,
  /(?:^|\s)(?:error|fatal|panic)(?:[:[]| TS\d)|^(?:npm )?error |^\d+:\d+ +error |\bpanicked at\b/,
  /^\S+\.[A-Za-z]\w*(?::\d+(?::\d+)?[: ]|\(\d+,\d+\):)(?!.*(?:[Ww]arning|note:))|^\S+ \S+ ━{3}/,
  /: command not found|Segmentation fault|\b[Tt]imed out\b|coverage threshold/,
);

/** Output as a terminal would leave it: no colours, and of a line that was redrawn, only the last state. */
export function plainLines(output: string): string[] {
  return output.split("\n").map((line) => {
    const last = line.split("\r").findLast((part) => part !== "") ?? "";
    // Taken an escape at a time, because the pattern behind this function is slow on an unfinished one.
    const parts = last.split("\u001b").map((part, at) => (at === 0 ? part : withoutEscape(part)));
    return parts
      .join("")
      .replace(/[^\P{Cc}\t]/gu, "")
      .trimEnd();
  });
}

function withoutEscape(part: string): string {
  return stripVTControlCharacters(`\u001b${part.slice(0, MATCHED_CHARS)}`) + part.slice(MATCHED_CHARS);
}

export function classifyLines(lines: readonly string[]): OutputLine[] {
  let inFailure = false;
  let inPytestSource = false;
  return lines.map((text, at) => {
    const line = text.trimStart().slice(0, MATCHED_CHARS);
    const previous = lines[at - 1] ?? "";
    const next = (lines[at + 1] ?? "").slice(0, MATCHED_CHARS);
    if (line === "") return { text, kind: "blank" };
    if (/^(?:={3}|-+ Captured)/.test(text)) inFailure = inPytestSource = false;
    // After a blank line, only indented text and diffs belong to the failure above.
    if (previous === "" && !/^[\s+-]/.test(text)) inFailure = false;

    let kind = kindOf(line);
    if (PYTEST_TITLE.test(line) && !line.includes("coverage:")) {
      inPytestSource = true;
      kind = "failure";
    } else if (inPytestSource && kind !== "gap" && kind !== "noise" && kind !== "summary") {
      kind = kindInPytestSource(text, line, next);
    } else if (kind !== "gap") {
      kind = kindInFrame(text, previous, next) ?? kindAmongOthers(kind, line, next, inFailure);
    }
    if (kind === "failure") inFailure = true;
    else if (kind === "summary" || kind === "gap" || PROGRESS.test(line) || /^warning[:[]/.test(line))
      inFailure = false;
    return { text, kind };
  });
}

/** pytest prints whole functions; the failing line, the one before it and its place are enough. */
function kindInPytestSource(text: string, line: string, next: string): LineKind {
  if (/^E(?: |$)/.test(text)) return "failure";
  const locates = next.startsWith(">") || (/^(?:>|\S+:\d+:)/.test(text.slice(0, MATCHED_CHARS)) && !FOREIGN.test(line));
  return locates ? "context" : "noise";
}

/** A frame of two lines is as foreign as the one that gives its place. */
function kindInFrame(text: string, previous: string, next: string): LineKind | undefined {
  if (/^ +File "/.test(previous) && text.startsWith("    ")) return FOREIGN.test(previous) ? "noise" : "context";
  if (FRAME_PLACE.test(next)) return FOREIGN.test(next) ? "noise" : "context";
  return undefined;
}

function kindAmongOthers(kind: LineKind, line: string, next: string, inFailure: boolean): LineKind {
  if (inFailure && CARET_LABEL.test(line)) return "detail";
  if (kind !== "other") return kind;
  if (/^ *[\^~]+$/.test(next)) return "context";
  return inFailure || DIFF.test(line) ? "detail" : kind;
}

function kindOf(line: string): LineKind {
  if (GAP.test(line)) return "gap";
  if (PROGRESS.test(line) || CLUTTER.test(line)) return "noise";
  if (SUMMARY.test(line)) return "summary";
  if (FRAME.test(line)) return FOREIGN.test(line) ? "noise" : "context";
  if (SOURCE.test(line)) return "context";
  return FAILURE.test(line) ? "failure" : "other";
}
