import { printable } from "./wording.ts";

/** Text to be stored, which no terminal can act on. Unlike `printable`, it keeps the marks that right-to-left prose needs. */
export function plainText(text: string): string {
  return text
    .replaceAll("\0", "")
    .replace(/\r\n?|[\u2028\u2029]/g, "\n")
    .replace(/[^\u061c\u200e\u200f]+/g, printable);
}
