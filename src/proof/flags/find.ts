import { isTempOrCache, isTestFile } from "../file-kinds.ts";
import { checkFlag, isCiFile, isProduct, mayAffectChecks, watchesOn } from "./check-changes.ts";
import type { Flag, FlagInput, Side } from "./flag.ts";
import { type Outline, outline } from "./outline.ts";
import { reach } from "./reach.ts";
import { type Content, isRecorded, type Recorded, recordedFlags } from "./recorded.ts";
import { type TestFile, testFlags } from "./test-changes.ts";
import { languageOf } from "./tokens.ts";
import { whole } from "./views.ts";

export type { Flag, FlagInput, FlagKind } from "./flag.ts";

/** The changes that could make the checks pass for the wrong reason, in order of path. */
export async function findFlags(input: FlagInput): Promise<Flag[]> {
  const changed = [...new Set(input.changed)].filter((path) => !isTempOrCache(path));
  const [readBefore, readAfter] = [reader(input, "before"), reader(input, "after")];
  const hasChecks = input.commands.length > 0;
  const suspects = changed.filter(mayAffectChecks);
  const reached = await reach(suspects.length > 0 ? input.commands : [], suspects, readBefore);

  const files = changed
    .map((path) => {
      const watches = hasChecks ? watchesOn(path, reached) : [];
      if (isCiFile(path) && (hasChecks || input.exists("before", path))) {
        watches.push({ path, what: "a CI file", view: whole(path) });
      }
      const run = reached.files.has(path) && (isTestFile(path) || !(isProduct(path) || reached.entries.has(path)));
      return { path, watches, run };
    })
    .filter(({ path, watches, run }) => watches.length > 0 || run || mayHoldTests(path) || isRecorded(path));
  const present = (side: Side): string[] => files.map(({ path }) => path).filter((path) => input.exists(side, path));
  const [old, next] = await Promise.all([readBefore(present("before")), readAfter(present("after"))]);

  const flags: Flag[] = [];
  const tests: TestFile[] = [];
  const recorded: Recorded[] = [];
  for (const { path, watches, run } of files) {
    const before = input.exists("before", path) ? (old.get(path) ?? null) : undefined;
    const after = input.exists("after", path) ? (next.get(path) ?? null) : undefined;
    const unreadable = before === null || after === null;
    const test = (run || mayHoldTests(path)) && !unreadable ? testFile(path, before, after, run) : undefined;
    const runsAsTest = test !== undefined && isTestScript(path, test.before ?? test.after);
    if (run && !runsAsTest) watches.push({ path, what: "a script that a check runs", view: whole(path) });
    else if (test) tests.push(test);
    else if (isRecorded(path) || (unreadable && isTestFile(path))) recorded.push({ path, before, after });
    const flag = checkFlag(path, watches, before, after);
    if (flag) flags.push(flag);
  }
  const all = [...flags, ...testFlags(tests), ...recordedFlags(recorded)];
  return numbered(all).sort((a, b) => (a.path < b.path ? -1 : a.path > b.path ? 1 : 0));
}

/** Asks for no file twice, and makes no call for nothing. */
function reader(input: FlagInput, side: Side): (paths: readonly string[]) => Promise<Map<string, string>> {
  const asked = new Set<string>();
  const texts = new Map<string, string>();
  return async (paths) => {
    const wanted = [...new Set(paths)].filter((path) => !asked.has(path));
    for (const path of wanted) asked.add(path);
    if (wanted.length > 0) for (const [path, text] of await input.read(side, wanted)) texts.set(path, text);
    return texts;
  };
}

function mayHoldTests(path: string): boolean {
  return path.endsWith(".rs") || (isTestFile(path) && languageOf(path) !== undefined && !isRecorded(path));
}

function testFile(path: string, before: Content, after: Content, named: boolean): TestFile | undefined {
  const language = languageOf(path);
  if (!language) return undefined;
  const inline = language === "rust" && !isTestFile(path);
  const read = (text: Content): Outline | undefined =>
    typeof text === "string" ? outline(inline && !text.includes("test") ? "" : text, language, inline) : undefined;
  return { path, named, before: read(before), after: read(after) };
}

/** A linting script also fails on conditions; only a test's name, or real assertions, make a script a test. */
function isTestScript(path: string, script: Outline | undefined): boolean {
  if (!script) return false;
  if (
    script.tests.length > 0 ||
    script.rest.assertions.some(({ text }) => /^(?:assert|expect |ok |\w*[eE]qual )/.test(text))
  )
    return true;
  return script.rest.assertions.length > 0 && (isTestFile(path) || /(?:^|\/)(?:check|verify|smoke)\.\w+$/.test(path));
}

/** Two tests may share a title. Clearing the loss of one must not clear the loss of the other. */
function numbered(flags: readonly Flag[]): Flag[] {
  return [...Map.groupBy(flags, ({ key }) => key).values()].flatMap((same) =>
    same.map((flag, index) => (index === 0 ? flag : { ...flag, key: `${flag.key}-${index}` })),
  );
}
