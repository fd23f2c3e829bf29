/** Tells what a person wrote from what a template left. */

/** Comments become spaces, so that offsets stay true. */
export function withoutComments(text: string): string {
  const end = text.lastIndexOf("-->") + 3;
  if (end < 3) return text;
  return text.slice(0, end).replace(/<!--.*?-->/gs, (comment) => comment.replace(/[^\r\n]/g, " ")) + text.slice(end);
}

/** One line, without its bullet, box or strike. */
export function plainLine(text: string): string {
  return text
    .replace(/^\s*(?:(?:[-*+•]|\d+[.)])\s+)?(?:\[.\]\s+)?/, "")
    .replace(/(?<!\\)~~|\*\*/g, "")
    .replace(/\s+/g, " ")
    .trim();
}

const EMPTY_WORDS =
  /^(?:tbd|tba|todo|n\/a|none(?: yet)?|nothing(?: yet)?|pending|placeholder|yyyy-mm-dd|to be \w+|fill (?:me |this )?in)?$/i;

/** True for a line that says nothing yet, such as `TBD`, `[Describe the project]` or `Why:`. */
export function isPlaceholder(line: string): boolean {
  const said = plainLine(line.slice(0, 500)).replace(/^(?:\[[^\]]*\]|[\p{L} ]{1,30}):(?=\s|$)\s*/u, "");
  const bare = said.replace(/^[\s_*(.…-]+|[\s_*).…-]+$/g, "");
  return (
    EMPTY_WORDS.test(bare) ||
    /^(?:\[[^\]]*\]|<[^>:]*>|\{\{.*\}\})(?: - \[[^\]]*\])*$|^(?:todo|tbd)\b/i.test(bare) ||
    /^\W*todo:/i.test(line)
  );
}

/** The lines that say something, each on one line and with one kind of bullet. */
export function saidLines(text: string): string[] {
  const lines = withoutComments(text)
    .replace(/^ *(`{3,}|~{3,}).*?(?:^ *\1|(?!.))/gms, "")
    .split(/\r\n?|\n/);
  const blocks: string[] = [];
  let joins = false;
  for (const line of lines) {
    const bullet = /^\s*(?:[-*+•]|\d+[.)])\s/.test(line);
    const skipped =
      isPlaceholder(line) ||
      /^[\s\-=*_|:]*$|^\s*(?:```|~~~|<{7}|>{7})|^\W*(?:initiali[sz]ed|mapped|updated):/i.test(line);
    const plain = plainLine(line.replace(/^\s*(?:#+|>)\s/, ""));
    if (!skipped && joins && !bullet) blocks[blocks.length - 1] += ` ${plain}`;
    else if (!skipped) blocks.push(bullet ? `- ${plain}` : plain);
    joins = !skipped && !/^\s*[#|]/.test(line);
  }
  return blocks;
}
