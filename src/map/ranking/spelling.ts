/** Cuts a name into words, so that `parseFiles`, `parse_file` and "parsing the file" meet. */

/** Wide on purpose, which is fast: whatever is not ASCII is sorted out once for each distinct name. */
export const NAMES = /[\w$\u0080-\uffff][\w$\u0080-\uffff-]*/g;

const MAX_WORD = 64;
const ASCII = /^[ -~]*$/;
const ASCII_PARTS = /[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+/g;
const UNSPACED = "\\p{scx=Han}\\p{scx=Hira}\\p{scx=Kana}\\p{sc=Hang}\\p{sc=Thai}\\p{sc=Laoo}\\p{sc=Khmr}\\p{sc=Mymr}";
const ANY_PARTS = new RegExp(
  `[${UNSPACED}]+|\\p{Lu}+(?!\\p{Ll})\\d*|\\p{Lu}?\\p{Ll}+\\d*|(?:(?![${UNSPACED}])[\\p{Lo}\\p{Lm}\\p{M}])+|\\p{N}+`,
  "gu",
);
const IS_UNSPACED = new RegExp(`^[${UNSPACED}]`, "u");
/** Other numbers are data, but one of this length may be a status or an error's code. */
const IDLE_NUMBER = /^(?:\d{1,2}|\d{6,})$/;

export interface Spelling {
  /** Each identifier whole, and its parts. */
  words: string[];
  /** Neighbouring parts joined, where they are not the whole. */
  pairs: string[];
}

function withoutAccents(text: string): string {
  return text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize("NFC");
}

/** Only the letters and digits, in lower case. */
export function squeeze(name: string): string {
  const letters = ASCII.test(name)
    ? name.replace(/[\W_]+/g, "")
    : withoutAccents(name).replace(/[^\p{L}\p{N}\p{M}]+/gu, "");
  return letters.slice(0, MAX_WORD).toLowerCase().toWellFormed();
}

/** Takes off inflections only, so `parse` and `parser` stay apart. */
export function stem(word: string): string {
  if (word.length < 4) return word;
  if (word.charCodeAt(word.length - 1) > 127) {
    return word.replace(/(?<=[а-я]{3})(?:[ая]ми|[ое]го|[ое]му|[аяоеыи][мх]|[ое]в|[аеиоуыюяь]{1,2})$/, "");
  }
  const single = word.replace(/(?<=..)ie[sd]$/, "y").replace(/(?<=[^sui])s$/, "");
  const bare = single.replace(/(?<=[aeiouy].*)(?<=...)(?:ing|(?<!e)ed)$/, "");
  if (bare !== single) return bare.replace(/(?<=..)([bdgmnprt])\1$/, "$1");
  return single.length > 3 && single.endsWith("e") ? single.slice(0, -1) : single;
}

/** In lower case and in order. Scripts that put no space between words give each two neighbouring characters. */
export function partsOf(name: string): string[] {
  if (ASCII.test(name)) return (name.match(ASCII_PARTS) ?? []).map((part) => part.slice(0, MAX_WORD).toLowerCase());
  return (withoutAccents(name).match(ANY_PARTS) ?? []).flatMap((part) => {
    if (!IS_UNSPACED.test(part)) return squeeze(part);
    const letters = [...part];
    return letters.length === 1 ? part : letters.slice(1).map((letter, index) => letters[index] + letter);
  });
}

export function spell(name: string): Spelling {
  const words = new Set<string>();
  const pairs: string[] = [];
  const ascii = ASCII.test(name);
  for (const run of ascii ? [name] : name.split(/[^\p{L}\p{N}\p{M}_$-]+/u)) {
    words.add(stem(squeeze(run)));
    // A hyphen may join words or subtract one identifier from another.
    if (run.includes("-")) for (const piece of run.split("-")) words.add(stem(squeeze(piece)));
    // Anything longer is encoded data.
    if (ascii && run.length > 2 * MAX_WORD) continue;
    const parts = partsOf(run);
    for (const [index, part] of parts.entries()) {
      words.add(stem(part));
      if (ascii && index > 0 && parts.length > 2) pairs.push(stem(parts[index - 1] + part));
    }
    // One of these can be a word.
    if (!ascii) for (const letter of run.match(/\p{sc=Han}/gu) ?? []) words.add(letter);
  }
  return { words: [...words].filter((word) => word !== "" && !IDLE_NUMBER.test(word)), pairs };
}
