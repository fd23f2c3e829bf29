/** What is indexed. A term is `<field><word>!<level>`; the word holds only lower-case letters, digits and `_`. */
import type { Definition } from "../outline.ts";

export function wordsOf(text: string): string[] {
  return (text.match(/[\p{L}\p{N}_]{2,64}/gu) ?? []).flatMap((name) => {
    const parts = name.split(/_+|(?<=\p{Ll})(?=\p{Lu})/u).filter(Boolean);
    return (parts.length > 1 ? [wholeWord(name), ...parts] : parts).map((part) => part.toLowerCase());
  });
}

/** The word in field `b` of every file that holds this identifier, and in field `d` of every file that defines it. */
export function wholeWord(identifier: string): string {
  return identifier.replaceAll("_", "").toLowerCase();
}

function termsOf(field: string, text: string): string {
  const counts = new Map<string, number>();
  for (const word of wordsOf(text)) counts.set(word, (counts.get(word) ?? 0) + 1);
  return [...counts].map(([word, count]) => `${field}${word}!${Math.min(7, Math.floor(Math.log2(count)))}`).join(" ");
}

export function contentTerms(text: string, symbols: readonly Definition[]): string {
  return `${termsOf("b", text)} ${termsOf("d", symbols.map(({ name }) => name).join(" "))}`;
}

export function pathTerms(path: string): string {
  return termsOf("p", path);
}

export function subjectTerms(subject: string): string {
  return termsOf("", subject);
}
