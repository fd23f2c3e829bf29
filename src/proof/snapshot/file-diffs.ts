/** The difference between two trees, file by file and with renames, for those who read it. */
import { Fault } from "../../system/fault.ts";
import { git, gitList } from "../../system/git/git.ts";
import { type Project, toProjectPath } from "../../system/project.ts";
import { privateStore } from "./trees.ts";

const MAX_FILES = 10_000;
const MAX_LINES = 2_000_000;
export const MAX_DIFFED_BYTES = 1024 * 1024;

export interface Hunk {
  /** The first line on each side. */
  oldLine: number;
  newLine: number;
  /** Each begins with a space, `+` or `-`. */
  lines: string[];
}

export interface FileDiff {
  path: string;
  /** Differs from `path` after a rename. */
  oldPath: string;
  kind: "added" | "deleted" | "modified" | "renamed";
  added: number;
  deleted: number;
  /** Why its lines cannot be shown. */
  opaque?: "binary" | "huge" | "submodule";
  /** As `100644 → 100755`, where it changed. */
  mode?: string;
  hunks: Hunk[];
}

const KINDS: Record<string, FileDiff["kind"]> = { A: "added", D: "deleted", R: "renamed" };
// Git takes a file above the threshold for binary, and so never reads it.
const DIFF = [
  ...["-c", `core.bigFileThreshold=${MAX_DIFFED_BYTES}`, "-c", "diff.suppressBlankEmpty=false"],
  ...["diff-tree", "-r", "-M", "--no-ext-diff", "--ignore-submodules=none"],
];

export async function readFileDiffs(project: Project, from: string, to: string, context = 5): Promise<FileDiff[]> {
  const store = privateStore(project);
  const records = await gitList(store, [...DIFF, "-z", "--raw", "--shortstat", from, to]);
  const entries: { fields: string[]; oldPath: string; path: string }[] = [];
  let at = 0;
  while (records[at]?.startsWith(":")) {
    const fields = (records[at++] ?? "").slice(1).split(" ");
    const oldPath = records[at++] ?? "";
    entries.push({ fields, oldPath, path: fields[4]?.startsWith("R") ? (records[at++] ?? "") : oldPath });
  }
  const lines = [...(records[at] ?? "").matchAll(/(\d+) \S+\([+-]\)/g)].reduce((sum, [, n]) => sum + Number(n), 0);
  if (entries.length > MAX_FILES || lines > MAX_LINES) {
    throw new Fault(
      `The diff has ${entries.length} files and ${lines} lines, and the limits are ${MAX_FILES} and ${MAX_LINES}. Choose a nearer --base.`,
    );
  }
  if (entries.length === 0) return [];

  const sections = splitPatch(await git(store, [...DIFF, "-p", `-U${context}`, from, to]));
  const binaries = entries.filter((_, index) => sections[index]?.includes("\nBinary files "));
  const huge = await hugeAmong(
    project,
    binaries.flatMap(({ fields }) => fields.slice(2, 4)),
  );
  const isBinary = new Set(binaries);
  return entries.map((entry, index) => {
    const [oldMode, mode, oldId = "", id = "", letter = ""] = entry.fields;
    const hunks = parseHunks(sections[index] ?? "");
    const count = (sign: string): number => hunks.flatMap(({ lines }) => lines).filter(([one]) => one === sign).length;
    const kind = KINDS[letter.charAt(0)] ?? "modified";
    const unreadable = huge.has(id) || huge.has(oldId) ? "huge" : "binary";
    return {
      path: toProjectPath(project, entry.path),
      oldPath: toProjectPath(project, entry.oldPath),
      kind,
      added: count("+"),
      deleted: count("-"),
      opaque: mode === "160000" || oldMode === "160000" ? "submodule" : isBinary.has(entry) ? unreadable : undefined,
      mode: oldMode !== mode && kind !== "added" && kind !== "deleted" ? `${oldMode} → ${mode}` : undefined,
      hunks,
    };
  });
}

/** A section for each file. A file that became a link is printed twice, under the same heading. */
function splitPatch(patch: string): string[] {
  const sections: string[] = [];
  let last = "";
  for (const section of `\n${patch}`.split("\ndiff --git ").slice(1)) {
    const [heading = ""] = section.split("\n", 1);
    sections.push(heading === last ? `${sections.pop()}\ndiff --git ${section}` : section);
    last = heading;
  }
  return sections;
}

function parseHunks(section: string): Hunk[] {
  const hunks: Hunk[] = [];
  let open: Hunk | undefined;
  for (const line of section.split("\n")) {
    const [, oldLine, oldCount, newLine, newCount] = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/.exec(line) ?? [];
    if (oldLine) {
      // A side with no lines is numbered by the line before it.
      const first = (number = "", count = ""): number => Number(number) + Number(count === "0");
      open = { oldLine: first(oldLine, oldCount), newLine: first(newLine, newCount), lines: [] };
      hunks.push(open);
    } else if (/^[ +-]/.test(line)) open?.lines.push(line.replace(/\r$/, ""));
    else if (!line.startsWith("\\")) open = undefined;
  }
  return hunks;
}

async function hugeAmong(project: Project, ids: readonly string[]): Promise<Set<string>> {
  if (ids.length === 0) return new Set();
  const listed = await git(privateStore(project), ["cat-file", "--batch-check"], { input: `${ids.join("\n")}\n` });
  const rows = listed.split("\n").map((line) => line.split(" "));
  return new Set(rows.flatMap(([id = "", , size]) => (Number(size) > MAX_DIFFED_BYTES ? id : [])));
}

export interface NumberedLine {
  sign: string;
  text: string;
  /** For a line that one side lacks, that side's number is of the line that follows. */
  oldLine: number;
  newLine: number;
}

export function numberedLines(hunks: readonly Hunk[]): NumberedLine[] {
  return hunks.flatMap(({ oldLine, newLine, lines }) =>
    lines.map((line) => ({
      sign: line.charAt(0),
      text: line.slice(1),
      oldLine: line.startsWith("+") ? oldLine : oldLine++,
      newLine: line.startsWith("-") ? newLine : newLine++,
    })),
  );
}
