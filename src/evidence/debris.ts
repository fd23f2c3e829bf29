/** What is left over from working on a change, and that nobody means to commit. */

import { languageOf } from "../map/languages/names.ts";
import { isGenerated } from "../proof/file-kinds.ts";
import { readTexts } from "../proof/snapshot/texts.ts";
import { type FileChange, privateStore } from "../proof/snapshot/trees.ts";
import { digest } from "../system/digest.ts";
import { git, tryGit } from "../system/git/git.ts";
import { lazily } from "../system/lazily.ts";
import { type Project, toRepoPath } from "../system/project.ts";
import { fencedLines } from "../system/text/fences.ts";
import { type Change, filesToCommit } from "./change.ts";
import { type EvidenceKind, evidenceOf, type Finding } from "./kind.ts";

const MAX_NEW_BYTES = 5 * 2 ** 20;
const FIXTURE = /(?:^|\/)(?:_*fixtures?_*|test[-_]?data|__snapshots__)\/|\.(?:snap|golden)$/i;
const QUOTES_CONFLICTS = /\.(?:patch|diff|rej)$/;
const NOT_OURS = /(?:^|\/)(?:vendor|third[-_]party|node_modules)\//;

const NOT_IN_CODE = /string|comment|heredoc|text|regex/;
const CONFLICT = "has an unresolved conflict";

const DEBUGGERS: [file: RegExp, statement: RegExp][] = [
  [/\.[cm]?[jt]sx?$/, /\bdebugger\b/],
  [/\.(?:vue|svelte|astro)$/, /(?<=^\s*)debugger;?\s*$/],
  [/\.py$/, /(?<=(?:^|[;:])\s*)(?:breakpoint|(?:(?:i?pdb|pudb|__import__\(["']i?pdb["']\))\.)?set_trace)\(\)/],
  [/\.rb$/, /(?<=(?:^|[;{|])\s*)(?:binding\.(?:pry|irb|break)|byebug|debugger)\s*(?:$|[;#}]|if\b|unless\b)/],
  [/\.php$/, /\bxdebug_break\(\)/],
  [/\.go$/, /\bruntime\.Breakpoint\(\)/],
];

/** The first is a backup by its name alone. The second is one only beside the file that it is a copy of. */
const BACKUP = /\.(?:orig|rej|bak)$|[._](?:BACKUP|BASE|LOCAL|REMOTE)[._]\d+(?:\.\w+)?$/;
const COPY = /(?:\.(?:old|bak)| copy(?: \d+)?| - Copy)(?=(?:\.\w+)?$)/;

export const debris: EvidenceKind = {
  id: "debris",
  stage: "static",
  defaultMode: "require",
  waiver: "by-path",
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
    // What the user had left uncommitted in a file goes into the commit too.
    const [files, since] = [judgedFiles(change), { ...change, from: change.history ? change.from : change.committed }];
    const findings = [...(await inTexts(since, files, thorough)), ...(await inNewFiles(since, files))];
    return evidenceOf(findings, "nothing is left over");
  },
};

function judgedFiles(change: Change): FileChange[] {
  return filesToCommit(change).filter(({ path, entry }) => entry.startsWith("100") && !FIXTURE.test(path));
}

const parser = (): Promise<typeof import("../map/languages/parse.ts")> =>
  lazily(() => import("../map/languages/parse.ts"));

interface Found extends Finding {
  path: string;
  /** The line itself, and the next, by which it is known in another file. */
  text: string;
  next?: string | undefined;
}

async function inTexts(change: Change, files: FileChange[], thorough: boolean): Promise<Finding[]> {
  const { project, from, to } = change;
  const texts = await readTexts(
    project,
    to,
    files.map(({ path }) => path),
  );
  const found = await conflictsInLarge(
    project,
    to,
    files.filter(({ path, added }) => added > 0 && !texts.has(path)),
  );
  const broken = new Map<string, number>();
  for (const [path, text] of texts) {
    const own = await leftIn(path, text);
    const row = thorough && own.length === 0 && isOurs(path, text) ? await firstSyntaxError(path, text) : undefined;
    if (row !== undefined) broken.set(path, row);
    found.push(...own);
  }
  if (found.length + broken.size === 0) return [];

  // What was there before is not added, also where it has moved to another file.
  const changed = change.files.filter(({ path }) => !FIXTURE.test(path));
  const before = await readTexts(
    project,
    from,
    changed.map(({ path }) => path),
  );
  const old = await conflictsInLarge(
    project,
    from,
    changed.filter(({ path }) => !before.has(path)),
  );
  for (const [path, text] of before) old.push(...(await leftIn(path, text)));
  const take = (found: Found, anywhere: boolean): boolean => {
    const at = old.findIndex(
      ({ path, text, next }) => text === found.text && (anywhere ? next === found.next : path === found.path),
    );
    return at >= 0 && old.splice(at, 1).length > 0;
  };
  const fresh = found.filter((one) => !take(one, false)).filter((one) => !take(one, true));
  const findings: Finding[] = fresh.map(({ text: _, next: __, ...finding }) => finding);
  for (const [path, row] of broken)
    if ((await firstSyntaxError(path, before.get(path) ?? "")) === undefined)
      findings.push({ path, line: row + 1, message: "may not parse" });
  return findings;
}

const isOurs = (path: string, text: string): boolean => !isGenerated(path, text) && !NOT_OURS.test(path);

async function leftIn(path: string, text: string): Promise<Found[]> {
  const lines = text.split(/\r?\n/);
  const at = (message: string) => (row: number) => {
    // A waiver is for this one, and not for the next like it.
    const key = digest([path, message, lines.slice(Math.max(row - 2, 0), row + 5)]);
    return { path, line: row + 1, message, key, text: lines[row]?.trim() ?? "", next: lines[row + 1]?.trim() };
  };
  const stops = isOurs(path, text) ? await debuggersIn(path, lines) : [];
  return [...conflictsIn(path, lines).map(at(CONFLICT)), ...stops.map(at("has a debugger statement"))];
}

/** Either end of a conflict is enough, since a careless fix leaves one. `=======` alone also underlines a heading. */
function conflictsIn(path: string, lines: readonly string[]): number[] {
  if (QUOTES_CONFLICTS.test(path)) return [];
  const quoted = /\.(?:mdx?|markdown)$/i.test(path) ? fencedLines(lines) : [];
  const rows: number[] = [];
  let open = false;
  for (const [row, line] of lines.entries()) {
    const marker = quoted[row] ? undefined : /^(<{7}|>{7}) (?!(?:SEARCH|REPLACE)\b)\S/.exec(line)?.[1];
    if (marker && !open) rows.push(row);
    if (marker) open = marker.startsWith("<");
  }
  return rows;
}

/** A lock file may be too large to read, and is where conflicts are commonest. */
async function conflictsInLarge(project: Project, tree: string, files: readonly FileChange[]): Promise<Found[]> {
  const found: Found[] = [];
  for (const { path, entry } of files.filter(({ path }) => !QUOTES_CONFLICTS.test(path)).slice(0, 100)) {
    const grep = [
      "grep",
      "--no-color",
      "--no-column",
      "-I",
      "-h",
      "-n",
      "^<<<<<<< ",
      `${tree}:${toRepoPath(project, path)}`,
    ];
    for (const [, line, text = ""] of (await tryGit(privateStore(project), grep)).stdout
      .toString()
      .matchAll(/^(\d+):(.*)/gm))
      found.push({ path, line: Number(line), message: CONFLICT, key: digest([path, entry, line]), text: text.trim() });
  }
  return found;
}

async function debuggersIn(path: string, lines: readonly string[]): Promise<number[]> {
  const [pattern, language] = [DEBUGGERS.find(([file]) => file.test(path))?.[1], languageOf(path)];
  const places = lines.flatMap((line, row) => {
    const column = line.length < 1_000 ? pattern?.exec(line)?.index : undefined;
    return column === undefined ? [] : { row, column };
  });
  if (places.length === 0 || !language) return places.map(({ row }) => row);
  const isCode = (type = ""): boolean => (/script|tsx/.test(language) ? type === "debugger" : !NOT_IN_CODE.test(type));
  const inCode = await (await parser()).withSyntaxTree(language, lines.join("\n"), (root) =>
    places.filter((place) => isCode(root.descendantForPosition(place)?.type)),
  );
  return (inCode ?? places.filter(({ row }) => /^\s*\S+;?$/.test(lines[row] ?? ""))).map(({ row }) => row);
}

async function firstSyntaxError(path: string, text: string): Promise<number | undefined> {
  const language = languageOf(path);
  // Macros defeat the grammar of C and C++ in most real files.
  if (!language || language === "cpp") return undefined;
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
    if (moved.has(own)) return [];
    const isCopy = !NOT_OURS.test(path) && (BACKUP.test(path) || (COPY.test(path) && !original.endsWith(" missing")));
    const message = isCopy
      ? "is a backup copy"
      : bytes > MAX_NEW_BYTES && `is a new file of ${(bytes / 2 ** 20).toFixed(1)} MB`;
    return message ? [{ path, message, key: digest([path, entry]) }] : [];
  });
}
