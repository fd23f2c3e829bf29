export function page(title: string, source: string, blocks: readonly (string | undefined)[]): string {
  const notice = `<!-- Written by \`npm run docs\` from ${source}. Make changes there. -->`;
  return `${[`# ${title}`, notice, ...blocks].filter(Boolean).join("\n\n")}\n`;
}

/** Empty when there are no rows. */
export function table(header: readonly string[], rows: readonly (readonly string[])[]): string {
  if (rows.length === 0) return "";
  const cell = (text: string): string => prose(text).replaceAll("|", "\\|").replaceAll("\n", " ");
  return [header, header.map(() => "---"), ...rows].map((row) => `| ${row.map(cell).join(" | ")} |`).join("\n");
}

export function code(text: string): string {
  return `\`${text}\``;
}

/** Outside a code span, `<id>` would be taken for HTML and vanish. */
export function prose(text: string): string {
  return text.replace(/`[^`]*`|</g, (found) => (found === "<" ? "\\<" : found));
}
