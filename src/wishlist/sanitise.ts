/** Turns free text into a summary that may be kept. In doubt a word goes: a gap reads well enough without it. */
import { REDACTED, redact } from "../system/secrets/redact.ts";
import { shorten } from "../system/text/wording.ts";

export const REMOVED = "[removed]";
const MOST_READ = 4_000;

const SECRET_NAME = String.raw`[\w-]{0,40}(?:pass(?:word|wd|phrase)?|pwd|secret|token|key|credentials?|authorization|auth|cookie)`;
const VALUE = String.raw`(?:(?:bearer|basic|token) )?(?:"[^"]*"?|'[^']*'?|\S+)`;
const SPANS = [
  /-{3,} ?BEGIN .*?(?:-{3,} ?END [A-Z ]*-*|$)/gi,
  new RegExp(String.raw`(?<![\w-])${SECRET_NAME}["']? ?(?:=>|[:=]+) ?${VALUE}`, "gi"),
  new RegExp(String.raw`(?<![\w-])--${SECRET_NAME} ${VALUE}`, "gi"),
  new RegExp(String.raw`\b(?:bearer|pass(?:word|phrase) (?:is|was)) ${VALUE}`, "gi"),
  // With no sign of assignment, a value is told from prose by a digit, or by capitals past its first letter.
  /\b(?:(?:[Pp]ass(?:word|phrase)|[Tt]oken|[Ss]ecret|[Kk]ey|[A-Z_]+_(?:PASS(?:WORD)?|TOKEN|SECRET|KEY))(?: is| was)?|Basic) (?=\S{6})\S*(?:\d|[a-z][A-Z]|[A-Z]{6})\S*/g,
  /\b[A-Z][A-Z\d]*_[A-Z\d_]+ = \S+/g,
  // A path may hold spaces.
  /(?<!\w)(["'`])[^"'`]*[\\/][^"'`]*\1/g,
  /(?<!\S)[^\s\\/]*[\\/]\S*(?: [\p{Lu}\d(][^\s\\/]*){1,4}(?= [^\s\\/]+[\\/]|[\\/])/gu,
  /(?<![\w\\/])(?:[A-Z]:\\|~?\/)\S*[\p{L}\d](?:(?: [^\s\\/]+){0,3} [^\s\\/]+[\\/]\S*|(?: \p{Lu}\S*){1,3})/gu,
];

const HARMLESS =
  /^\W*(?:and\/or|i\/o|ci\/cd|read\/write|e\.g|i\.e|node\.js|utf-?8|sha-?\d+|base64|v?\d+\.\d+(?:\.\d+)?)[.,;:)]*$/i;
/** What a gap is often about. Without these, "reading .docx" and "reading .xlsx" would be one gap. */
const SUBJECTS = [
  String.raw`\*?\.(?:docx?|xlsx?|pptx?|od[tsp]|pdf|rtf|epub|[ct]sv|jsonl?|ya?ml|toml|xml|html|css|md|ipynb|parquet|sqlite|zip|tar|gz|png|jpe?g|gif|svg|webp|heic|psd|mp[34]|wav|mov|[jt]sx?|py|wasm|net)`,
  String.raw`(?:next|nuxt|vue|react|three|d3|express)\.js|asp\.net`,
  String.raw`input/output|client/server|tcp/ip|c/c\+\+`,
  String.raw`\d{1,4}(?:\.\d{1,2})?-?(?:m?s|[kmgt]i?b|bit|(?:second|minute|hour|day|line|page)s?)`,
];
const SUBJECT = new RegExp(String.raw`^[("'\x60]?(?:${SUBJECTS.join("|")})[.,;:)"'\x60]*$`, "i");
/** A separator of paths, a host or file name, an address, an assignment, or an escape that may hide one of those. */
const LOCATES =
  /[\\/\u2044\u2215]|[\p{L}\p{N}_]\.[\p{L}\p{N}_]|\w(?:\u3002|[[(]\.[\])])\w|(?:^|\W)\.\w|\S@\S|\w:\w|::\w|\S=|%[\da-f]{2}/iu;

/** Also one such as JavaScript or PostgreSQL. */
const WORD = /^(?:[A-Z]?[a-z]{0,19}|[A-Z]{1,12}|[A-Z][a-z]{2,8}(?:[A-Z][a-z]{2,8}|[A-Z]{2,3}))$/;

function looksRandom(run: string): boolean {
  const parts = run.split(/[-_]/);
  if (parts.every((part) => WORD.test(part))) return false;
  return run.length >= (/\d/.test(run) ? 8 : 16);
}

function isPrivate(word: string): boolean {
  if (word.includes(REDACTED)) return true;
  if (HARMLESS.test(word) || SUBJECT.test(word)) return false;
  return LOCATES.test(word) || (word.match(/[\w+-]+/g) ?? []).some(looksRandom);
}

export function sanitise(text: string, most: number): string {
  // The word that a cut goes through could no longer be recognised.
  const whole = text.length > MOST_READ ? text.slice(0, MOST_READ).replace(/(?<=\s)\S*$/, "") : text;
  const flat = whole
    .toWellFormed()
    .normalize("NFKC")
    .replace(/\p{Default_Ignorable_Code_Point}|\p{Cf}/gu, "")
    .replace(/[\s\p{Cc}]+/gu, " ");
  const words = SPANS.reduce((rest, span) => rest.replace(span, REMOVED), redact(flat))
    .trim()
    .split(" ")
    .map((word) => (isPrivate(word) ? REMOVED : word));
  return shorten(words.filter((word, at) => word !== REMOVED || words[at - 1] !== REMOVED).join(" "), most);
}

const FILLERS = new Set("a an and capability for missing need needed of support the to tool tools".split(" "));

/** SpecPi's key, so that a gap keeps its name when it is imported. A text with no Latin word is keyed by its own script. */
export function gapKey(capability: string): string {
  const text = capability.replaceAll(REMOVED, " ").toLowerCase();
  const keyBy = (letters: RegExp): string => {
    const words = (text.match(letters) ?? []).map((word) => (word.length > 4 ? word.replace(/(?<!s)s$/, "") : word));
    return [...new Set(words.filter((word) => !FILLERS.has(word)))].slice(0, 10).join("-");
  };
  return keyBy(/[a-z0-9]+/g) || keyBy(/[\p{L}\p{M}\p{N}]+/gu);
}
