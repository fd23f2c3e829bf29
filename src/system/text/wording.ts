import { stripVTControlCharacters } from "node:util";

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** A list that says how much it leaves out. */
export function listOf(items: readonly string[], most = 10): string {
  const shown = items.slice(0, most).join(", ");
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

/** Text from a model, a file or a check, made unable to move the cursor or hide what a person is approving. */
export function printable(text: string): string {
  return stripVTControlCharacters(text.replaceAll("\r\n", "\n")).replace(/[^\P{Cc}\n\t]|\p{Bidi_Control}/gu, "\uFFFD");
}

export function bullets(lines: readonly string[], most = 20): string {
  const rest = lines.length > most ? [`and ${lines.length - most} more`] : [];
  return [...lines.slice(0, most), ...rest].map((line) => `- ${line}`).join("\n");
}

export function shorten(text: string, most: number): string {
  return most === 0 ? "" : text.length > most ? `${text.slice(0, most - 1).toWellFormed()}…` : text;
}

/** Code runs to about 3.5 bytes a token, and scripts whose letters take more bytes take more tokens too. */
export function tokensOf(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / 3.5);
}
