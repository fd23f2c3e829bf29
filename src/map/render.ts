/** A survey as text, within a budget. The best files get their detail first. */
import { listOf, plural, printable, shorten, tokensOf } from "../system/text/wording.ts";
import { fullName } from "./main-symbols.ts";
import type { Definition } from "./outline.ts";
import type { MappedFile, Survey } from "./survey.ts";

export interface Rendering {
  text: string;
  /** The files that fitted. */
  paths: string[];
}

/** How many symbols the files in each place may show, round by round. */
const ROUNDS = [
  [3, 2],
  [6, 1],
  [3, 4],
  [Number.POSITIVE_INFINITY, 2],
] as const;
const NAMED_FILE_SYMBOLS = [5, 10, 20, 40, 80];

/** Files in `known` were described earlier in the conversation, and are only named. */
export function renderSurvey(found: Survey, tokens: number, known: ReadonlySet<string> = new Set()): Rendering {
  const head = headOf(found);
  const shown: { file: MappedFile; text: string; symbols: number }[] = [];
  let left = tokens - tokensOf([...head, ...found.notes].join("\n"));
  const resize = (entry: (typeof shown)[number], symbols: number): boolean => {
    const text = symbols < 0 ? oneLine(entry.file.path) : describeFile(entry.file, symbols);
    const more = tokensOf(`${text}\n`) - tokensOf(entry.text && `${entry.text}\n`);
    if (more > left) return false;
    left -= more;
    Object.assign(entry, { text, symbols });
    return true;
  };

  for (const file of found.files) {
    const entry = { file, text: "", symbols: -1 };
    if (!resize(entry, -1)) break;
    shown.push(entry);
  }
  const fresh = shown.filter(({ file }) => !known.has(file.path));
  for (const entry of fresh) resize(entry, 0);
  for (const symbols of NAMED_FILE_SYMBOLS) for (const entry of fresh) if (entry.file.links) resize(entry, symbols);
  for (const [places, symbols] of ROUNDS) {
    for (const entry of fresh.slice(0, places)) if (entry.symbols < symbols) resize(entry, symbols);
  }
  const lines = [...head, ...shown.map(({ text }) => text), ...found.notes];
  return { text: lines.join("\n"), paths: shown.map(({ file }) => file.path) };
}

function headOf({ symbol, unknown, files, matched }: Survey): string[] {
  return [
    symbol && `${symbol.name} is defined at ${listOf(symbol.definedAt, 5)}.`,
    symbol &&
      (symbol.usedBy.length ? `It is used by ${listOf(symbol.usedBy, 20)}.` : "No other file was seen to use it."),
    unknown.length > 0 && `Not in the map (missing, ignored or a link): ${listOf(unknown)}`,
    files.length === 0 && unknown.length === 0 && "No files were found.",
    files.length > 0 && !matched && "No search word matched, so these are only the most active files.",
  ].flatMap((line) => (line ? oneLine(line) : []));
}

function describeFile({ path, definitions, tests, links }: MappedFile, symbols: number): string {
  const list = (label: string, paths: readonly string[] = [], most = 12): string[] =>
    paths.length > 0 ? [`${label}: ${listOf(paths, most)}`] : [];
  const hidden = links ? definitions.length - symbols : 0;
  const details = [
    ...definitions
      .slice(0, symbols)
      .sort((a, b) => a.line - b.line)
      .map(describeDefinition),
    ...(hidden > 0 ? [`and ${plural(hidden, "more symbol")}`] : []),
    ...list(
      "tests",
      tests.map((test) => (test === path ? "in this file" : test)),
      links ? 6 : 2,
    ),
    ...list("imports", links?.imports),
    ...list("imported by", links?.importedBy),
    ...list("usually changes with", links?.changesWith),
  ];
  return [oneLine(path), ...details.map((line) => `  ${oneLine(line)}`)].join("\n");
}

function describeDefinition(definition: Definition): string {
  const { line, signature, doc, owner } = definition;
  const named = owner && !signature.includes(owner) ? `(${owner}) ${signature}` : signature || fullName(definition);
  return `${line}: ${shorten(named, 120)}${doc ? ` // ${shorten(doc, 80)}` : ""}`;
}

/** A file's name may hold a line break, and must not pass for a line of the map. */
function oneLine(text: string): string {
  return printable(text).replaceAll("\n", "\\n");
}
