/** The statements that a change adds or alters, and which the checks are therefore watched for. */

import { diffArrays } from "diff";
import QuickLRU from "quick-lru";
import { type Language, languageOf } from "../../map/languages/names.ts";
import { withSyntaxTree } from "../../map/languages/parse.ts";
import type { Watch } from "../../proof/coverage/record.ts";
import { isGenerated, isTestFile } from "../../proof/file-kinds.ts";
import { readTexts } from "../../proof/snapshot/texts.ts";
import { digest } from "../../system/digest.ts";
import { type Change, codeAmong } from "../change.ts";
import { type Statement, statementsOn } from "./statements.ts";

export const LIMITS = { files: 200, statements: 2_000 };

export interface ChangedFile {
  path: string;
  text: string;
  language: Language | undefined;
  isTest: boolean;
  statements: Statement[];
}

type Span = Pick<Change, "project" | "from" | "to" | "files">;

const known = new QuickLRU<string, ChangedFile[]>({ maxSize: 3 });

export async function changedCode({ project, from, to, files }: Span): Promise<ChangedFile[]> {
  const paths = codeAmong(files)
    .slice(0, LIMITS.files)
    .map(({ path }) => path);
  const key = digest([project.root, from, to, paths]);
  const code =
    known.get(key) ?? (await compareCode(await readTexts(project, from, paths), await readTexts(project, to, paths)));
  known.set(key, code);
  return code;
}

export function pointsOf(code: readonly ChangedFile[]): Watch["files"] {
  const points = ({ statements }: ChangedFile) =>
    statements
      .filter(({ declares }) => !declares)
      .map(({ line, column, lastLine, start }) => ({ line, column, lastLine, start }));
  return Object.fromEntries(code.map((file) => [file.path, points(file)]));
}

/** Each map holds the texts of one side, by path. */
export async function compareCode(
  before: ReadonlyMap<string, string>,
  after: ReadonlyMap<string, string>,
): Promise<ChangedFile[]> {
  const gone = new Map<string, number>();
  const files: ChangedFile[] = [];
  for (const path of new Set([...before.keys(), ...after.keys()])) {
    const [old, text] = [before.get(path) ?? "", after.get(path) ?? ""];
    if (isGenerated(path, text)) continue;
    const { removed, added } = changedLines(old, text);
    for (const { signature } of await statementsIn(path, old, removed))
      gone.set(signature, (gone.get(signature) ?? 0) + 1);
    const statements = await statementsIn(path, text, added);
    if (after.has(path)) files.push({ path, text, language: languageOf(path), isTest: isTestFile(path), statements });
  }
  const isOld = ({ signature }: Statement): boolean => {
    const count = gone.get(signature) ?? 0;
    gone.set(signature, count - 1);
    return count > 0;
  };
  let room = LIMITS.statements;
  for (const file of files.sort((a, b) => Number(a.isTest) - Number(b.isTest))) {
    const matters = (one: Statement): boolean =>
      file.isTest ? one.inTest : !(one.inTest && file.language === "rust") && (one.inFunction || runsOnLoad(file));
    file.statements = file.statements.filter((one) => one.changed && !isOld(one) && matters(one)).slice(0, room);
    room -= file.statements.length;
  }
  return files;
}

/** A compiler has checked what stands outside a function, and a file of types is never loaded. */
function runsOnLoad({ language, text }: ChangedFile): boolean {
  if (language === "typescript")
    return /\b(?:const|let|var|function|class|enum)\b|^\w[\w.]*\(/m.test(
      text.replace(/\/\/.*|\/\*[^*]*(?:\*(?!\/)[^*]*)*\*\//g, ""),
    );
  return language === undefined || /^(?:javascript|tsx|python|ruby|php)$/.test(language);
}

function changedLines(old: string, text: string): { removed: Set<number>; added: Set<number> } {
  const [a, b] = [old.split(/\r?\n/), text.split(/\r?\n/)];
  const whole = [
    { removed: true, added: false, count: a.length },
    { removed: false, added: true, count: b.length },
  ];
  const [removed, added] = [new Set<number>(), new Set<number>()];
  let [oldLine, newLine] = [1, 1];
  for (const part of (old && text && diffArrays(a, b, { maxEditLength: 3_000 })) || whole) {
    for (let at = 0; at < part.count; at++) {
      if (part.removed) removed.add(oldLine);
      if (part.added) added.add(newLine);
      if (!part.added) oldLine++;
      if (!part.removed) newLine++;
    }
  }
  return { removed, added };
}

async function statementsIn(path: string, text: string, lines: ReadonlySet<number>): Promise<Statement[]> {
  const language = languageOf(path);
  if (!text || lines.size === 0) return [];
  const touches = (first: number, last: number): boolean => {
    for (let line = first; line <= last; line++) if (lines.has(line)) return true;
    return false;
  };
  const parsed = language && (await withSyntaxTree(language, text, (root) => statementsOn(root, language, touches)));
  // With no grammar each line stands for a statement, and a coverage report says which of them are executable.
  return (
    parsed ??
    text.split(/\r?\n/).flatMap((words, row): Statement[] => {
      if (!lines.has(row + 1) || /^\s*(?:$|\/\/|\/?\*|#|--|[\])};,]+$)/.test(words)) return [];
      const place = { line: row + 1, lastLine: row + 1, changed: row + 1, column: words.search(/\S/) };
      const plain = { declares: false, inFunction: true, inTest: false, emptying: undefined, flips: [] };
      return [{ ...place, ...plain, start: words.trim().slice(0, 6), signature: words.trim() }];
    })
  );
}
