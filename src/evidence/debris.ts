/** What is left over from working on a change, and that nobody means to commit. */

import { type Language, languageOf } from "../map/languages/names.ts";
import { isGenerated } from "../proof/file-kinds.ts";
import { readTexts } from "../proof/snapshot/texts.ts";
import { type FileChange, privateStore } from "../proof/snapshot/trees.ts";
import { digest } from "../system/digest.ts";
import { git } from "../system/git/git.ts";
import { lazily } from "../system/lazily.ts";
import { toRepoPath } from "../system/project.ts";
import { fencedLines } from "../system/text/fences.ts";
import { type Change, type EvidenceKind, evidenceOf, type Finding, filesToCommit } from "./kind.ts";

const MAX_NEW_BYTES = 5 * 2 ** 20;
const FIXTURE = /(?:^|\/)(?:_*fixtures?_*|test[-_]?data|__snapshots__)\/|\.(?:snap|golden)$/i;
const QUOTES_CONFLICTS = /\.(?:patch|diff|rej)$/;
const NOT_OURS = /(?:^|\/)(?:vendor|third[-_]party|node_modules)\//;

const SCRIPT = /(?<=(?:^|[;{})])\s*)debugger\s*(?:[;}]|$|\/[/*])/;
const DEBUGGERS: Partial<Record<Language, RegExp>> = {
  javascript: SCRIPT,
  typescript: SCRIPT,
  tsx: SCRIPT,
  python: /(?<=(?:^|[;:])\s*)(?:breakpoint|(?:i?pdb|pudb|__import__\(["']i?pdb["']\))\.set_trace)\(\)/,
  ruby: /(?<=(?:^|;)\s*)(?:binding\.(?:pry|irb|break)|byebug|debugger)\s*(?:$|[;#]|if\b|unless\b)/,
  php: /\bxdebug_break\(\)/,
  go: /\bruntime\.Breakpoint\(\)/,
};

/** The first is a backup by its name alone. The second is one only beside the file that it is a copy of. */
const BACKUP = /\.(?:orig|rej|bak)$|[._](?:BACKUP|BASE|LOCAL|REMOTE)[._]\d+(?:\.\w+)?$/;
const COPY = /(?:\.(?:old|backup|bak)| copy(?: \d+)?| - Copy)(?=(?:\.\w+)?$)/;

export const debris: EvidenceKind = {
  id: "debris",
  stage: "static",
  defaultMode: "require",
  waiver: "any",
  asks: "Does it add an unresolved conflict, a debugger statement, a backup copy or a new file over 5 MB?",
  advice: {
    heading: "The commit would add debris",
    model:
      "Take it out, then call belay_finish. If it is meant to be there, stop and say why; only the user can allow that.",
    person:
      "Take it out. If it is meant to be there, run `belay waive <path>`, or name it in the setting `evidence.allow`.",
  },
  applies: (change) => judgedFiles(change).length > 0,
  async collect(change, { thorough }) {
    const files = judgedFiles(change);
    const findings = [...(await inTexts(change, files, thorough)), ...(await inNewFiles(change, files))];
    return evidenceOf(findings, "nothing is left over");
  },
};

function judgedFiles(change: Change): FileChange[] {
  return filesToCommit(change).filter(({ path, entry }) => entry.startsWith("100") && !FIXTURE.test(path));
}

const parser = (): Promise<typeof import("../map/languages/parse.ts")> =>
  lazily(() => import("../map/languages/parse.ts"));

async function inTexts(
  { project, from, to, files: all }: Change,
  files: FileChange[],
  thorough: boolean,
): Promise<Finding[]> {
  const found: (Finding & { path: string; text: string })[] = [];
  for (const [path, text] of await readTexts(
    project,
    to,
    files.map(({ path }) => path),
  )) {
    const lines = text.split(/\r?\n/);
    const language = isGenerated(path, text) || NOT_OURS.test(path) ? undefined : languageOf(path);
    const add = (row: number, message: string, blocks = true): void => {
      const text = lines[row]?.trim() ?? "";
      found.push({ path, line: row + 1, message, text, ...(blocks && { key: digest([path, message, text]) }) });
    };
    const conflicts = conflictsIn(path, lines);
    for (const row of conflicts) add(row, "has an unresolved conflict");
    if (!language) continue;
    for (const row of await debuggersIn(language, lines)) add(row, "has a debugger statement");
    const broken = thorough && conflicts.length === 0 ? await firstSyntaxError(language, text) : undefined;
    if (broken !== undefined) add(broken, "may not parse", false);
  }
  if (found.length === 0) return [];

  // What was there before is not added, also where its file has moved.
  const gone = all.flatMap(({ path, kind }) => (kind === "deleted" ? path : []));
  const before = await readTexts(project, from, [...new Set(found.map(({ path }) => path)), ...gone]);
  const unused = new Map([...before].map(([path, text]) => [path, text.split("\n").map((line) => line.trim())]));
  const fresh: Finding[] = [];
  for (const { text, ...finding } of found) {
    const [old, language] = [before.get(finding.path), languageOf(finding.path)];
    const holder = (old === undefined ? gone : [finding.path])
      .map((path) => unused.get(path))
      .find((lines) => lines?.includes(text));
    if (finding.key) holder?.splice(holder.indexOf(text), 1);
    const wasBroken = !finding.key && old && language && (await firstSyntaxError(language, old)) !== undefined;
    if (finding.key ? !holder : !wasBroken) fresh.push(finding);
  }
  return fresh;
}

/** Either end of a conflict is enough, since a careless fix leaves one. `=======` alone also underlines a heading. */
function conflictsIn(path: string, lines: readonly string[]): number[] {
  if (QUOTES_CONFLICTS.test(path)) return [];
  const quoted = /\.(?:mdx?|markdown)$/i.test(path) ? fencedLines(lines) : [];
  const rows: number[] = [];
  let open = false;
  for (const [row, line] of lines.entries()) {
    const marker = quoted[row] ? undefined : /^(<{7}|>{7}) \S/.exec(line)?.[1];
    if (marker && !open) rows.push(row);
    if (marker) open = marker.startsWith("<");
  }
  return rows;
}

async function debuggersIn(language: Language, lines: readonly string[]): Promise<number[]> {
  const places = lines.flatMap((line, row) => {
    const column = line.length < 1_000 ? DEBUGGERS[language]?.exec(line)?.index : undefined;
    return column === undefined ? [] : { row, column };
  });
  if (places.length === 0) return [];
  const inCode = await (await parser()).withSyntaxTree(language, lines.join("\n"), (root) =>
    places.filter((place) => !/string|comment|heredoc|text/.test(root.descendantForPosition(place)?.type ?? "")),
  );
  return (inCode ?? places).map(({ row }) => row);
}

async function firstSyntaxError(language: Language, text: string): Promise<number | undefined> {
  // Macros defeat the grammar of C and C++ in most real files.
  if (language === "cpp") return undefined;
  return (await parser()).withSyntaxTree(language, text, (root) => {
    let node = root;
    for (let next = root.hasError ? root : undefined; next; next = node.children.find((child) => child.hasError))
      node = next;
    return root.hasError ? node.startPosition.row : undefined;
  });
}

async function inNewFiles({ project, from, to, files: all }: Change, files: FileChange[]): Promise<Finding[]> {
  const added = files.filter(({ kind }) => kind === "added");
  if (added.length === 0) return [];
  const ask = async (names: string[]): Promise<string[]> => {
    const input = names.map((name) => `${name.replaceAll("\n", " ")}\n`).join("");
    return (
      await git(privateStore(project), ["cat-file", "--batch-check=%(objectname) %(objectsize)"], { input })
    ).split("\n");
  };
  const gone = all.flatMap(({ path, kind }) => (kind === "deleted" ? `${from}:${toRepoPath(project, path)}` : []));
  const asked = added.flatMap(({ path, entry }) => [
    entry.slice(7),
    `${to}:${toRepoPath(project, path.replace(COPY, ""))}`,
  ]);
  const answers = await ask([...asked, ...gone]);
  const moved = new Set(answers.slice(asked.length));
  return added.flatMap(({ path, entry }, index): Finding[] => {
    const [own = "", original = ""] = answers.slice(2 * index, 2 * index + 2);
    const bytes = Number(own.split(" ")[1]);
    const isCopy = BACKUP.test(path) || (COPY.test(path) && !original.endsWith(" missing"));
    const message = isCopy
      ? "is a backup copy"
      : bytes > MAX_NEW_BYTES && !moved.has(own) && `is a new file of ${(bytes / 2 ** 20).toFixed(1)} MB`;
    return message ? [{ path, message, key: digest([path, entry]) }] : [];
  });
}
