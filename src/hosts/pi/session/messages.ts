/** The words of a message, whichever shape Pi gave its content. */
export function textOf(content: string | readonly { type: string; text?: string }[]): string {
  return typeof content === "string" ? content : content.flatMap(({ text }) => text ?? []).join("\n");
}

/** The session entries that record pairing and discussion, and a declared scope. */
export const PAIRING_ENTRY = "belay-manner";
export const SCOPE_ENTRY = "belay-scope";
