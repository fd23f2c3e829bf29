import { isNamedAsTest, isTestFile } from "../file-kinds.ts";
import { type Flag, raise } from "./flag.ts";
import { surplus } from "./test-changes.ts";
import { isString, languageOf, tokenize } from "./tokens.ts";

/** One side of a changed file: its text, `null` where it exists but cannot be read, `undefined` where it is absent. */
export type Content = string | null | undefined;

export interface Recorded {
  readonly path: string;
  readonly before: Content;
  readonly after: Content;
}

const SNAPSHOT = /\.(?:snap|golden|ambr)$|\.(?:approved|verified)\.\w+$|(?:__|-)snapshots(?:__)?\//;
const EXPECTED = /(?:^|[/._-])(?:expected|golden|goldens|snapshots?|want)[/._-]|\.(?:expected|out|stdout|stderr)$/;
const CASES = /(?:cases|vectors)\.\w+$/;

/** Expected output, a table of cases, or a test in a language that has no outline. */
export function isRecorded(path: string): boolean {
  if (SNAPSHOT.test(path)) return true;
  if (languageOf(path) !== undefined) return false;
  return isNamedAsTest(path) || (isTestFile(path) && (EXPECTED.test(path) || CASES.test(path)));
}

export function recordedFlags(files: readonly Recorded[]): Flag[] {
  const changes = files.map(({ path, before, after }) => {
    const [old, next] = [entries(path, before), entries(path, after)];
    const values = (side: Map<string, string>): string[] => [...side.values()];
    return {
      path,
      before,
      after,
      old,
      next,
      lost: surplus(values(old), values(next)),
      gained: surplus(values(next), values(old)),
    };
  });
  const arrived = new Set(changes.flatMap(({ gained }) => gained));
  return changes.flatMap(({ path, before, after, old, next, lost }) => {
    if (before === undefined) return [];
    const isTest = !SNAPSHOT.test(path) && (isNamedAsTest(path) || languageOf(path) !== undefined);
    if (before === null || after === null) {
      const verb = after === undefined ? "was deleted" : "changed, and is binary or too large to compare";
      return [
        raise(isTest && after === undefined ? "test-removed" : "test-edited", path, `the file ${verb}`, [verb, after]),
      ];
    }
    const missing = new Set(lost.filter((value) => !arrived.has(value)));
    const altered = [...old].filter(([name, value]) =>
      next.has(name) ? next.get(name) !== value : missing.has(value),
    );
    if (altered.length === 0) return [];
    if (after === undefined) {
      return [
        raise(
          isTest ? "test-removed" : "test-edited",
          path,
          isTest ? "the test file was deleted" : "expected output was deleted",
          null,
        ),
      ];
    }
    if ((isTest || CASES.test(path)) && onlyGrew(before, after)) return [];
    const change = altered.map(([name]) => [name, next.get(name)]);
    return [
      raise("test-edited", path, isTest ? "existing lines of the test changed" : "expected output changed", change),
    ];
  });
}

/** The named snapshots of a Jest or Vitest file; any other file is one entry. */
function entries(path: string, content: Content): Map<string, string> {
  const found = new Map<string, string>();
  if (typeof content !== "string") return found;
  const text = content.replaceAll("\r\n", "\n");
  if (path.endsWith(".snap") && text.includes("exports[`")) {
    const { tokens } = tokenize(text, "js");
    tokens.forEach((token, at) => {
      if (token === "exports" && isString(tokens[at + 2])) found.set(tokens[at + 2] ?? "", tokens[at + 5] ?? "");
    });
    return found;
  }
  if (path.endsWith(".json")) return found.set("", tokenize(text, "js").tokens.join("\n"));
  // insta's header records where the assertion stands, which moves with any edit above it.
  const header = path.endsWith(".snap") && text.startsWith("---\n") ? text.indexOf("\n---\n") : -1;
  return found.set("", text.slice(header + 1));
}

function onlyGrew(before: string, after: string): boolean {
  const lines = (text: string): string[] =>
    text
      .split("\n")
      .map((line) => line.trim().replace(/,$/, ""))
      .filter((line) => line !== "" && !line.startsWith("#") && !line.startsWith("//"));
  return surplus(lines(before), lines(after)).length === 0;
}
