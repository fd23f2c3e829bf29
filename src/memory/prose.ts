/** Tells what a person wrote from what a template left. */

/** Comments become spaces, so that offsets stay true. */
export function withoutComments(text: string): string {
  const end = text.lastIndexOf("-->") + 3;
  if (end < 3) return text;
  return text.slice(0, end).replace(/<!--.*?-->/gs, (comment) => comment.replace(/[^\r\n]/g, " ")) + text.slice(end);
}

/** Code, or words in bold or struck out. The stars of a glob touch a slash or a dot, and are neither. */
const MARKUP = /(`+)[^`]{1,500}\1|(?<![\w/.*\\])(\*\*|~~)(?![\s/*])(.{1,500}?)(?<![\s/])\2(?![\w/*])/g;

/** One line, without its bullet, box or emphasis. */
export function plainLine(text: string): string {
  return text
    .replace(/^\s*(?:(?:[-*+•]|\d+[.)])\s+)?(?:\[.\]\s+)?/, "")
    .replace(/\s+/g, " ")
    .replace(MARKUP, (whole, ticks, _mark, words) => (ticks ? whole : words))
    .trim();
}

const UNFILLED =
  /^(?:tbd|tba|todo|pending|placeholder|yyyy-mm-dd|none yet|nothing yet|to be \w+|fill (?:me |this )?in)?$/i;
const BRACKETED = /^(?:\[[^\]]*\]|<[^>:]*>|\{\{.*\}\})(?: - \[[^\]]*\])*$/;

/** True for a line that says nothing yet, such as `TBD`, `[Describe the project]` or `Why:`. */
export function isPlaceholder(line: string): boolean {
  const plain = plainLine(line.slice(0, 500));
  const said = plain.replace(/^(?:\[[^\]]*\]|[\p{L} ]{1,30}):(?=\s|$)\s*/u, "");
  const bare = said.replace(/^[\s_*(.…-]+|[\s_*).…-]+$/g, "");
  // After a label, as in "Network access: none", these words say something.
  const nothing = said === plain && /^(?:none|nothing|n\/a)$/i.test(bare);
  return nothing || UNFILLED.test(bare) || BRACKETED.test(bare) || /^\W?(?:todo|tbd)\s*[:–—-]\s/i.test(plain);
}

const FENCE = /^ *(`{3,}|~{3,})[^\n]*\n?(.*?)(?:^ *\1|(?!.))/gms;
const SHORT_CODE = 200;

/** The lines that say something, each on one line and with one kind of bullet. A short fence joins the line above it. */
export function saidLines(text: string, { code = true } = {}): string[] {
  const inline = (_all: string, _fence: string, lines: string): string =>
    code && lines.trim()
      ? `\0${
          lines.length > SHORT_CODE
            ? "(code: see the file)"
            : `\`${lines
                .trim()
                .split(/\s*\n\s*/)
                .join("; ")}\``
        }`
      : "";
  const blocks: { text: string; bullet: boolean; indent: number }[] = [];
  let joins = false;
  for (const line of withoutComments(text).replace(/\r\n?/g, "\n").replace(FENCE, inline).split("\n")) {
    const last = blocks.at(-1);
    const bullet = /^\s*(?:[-*+•]|\d+[.)])\s/.test(line);
    const skipped = /^[\s\-=*_|:]*$|^(?:<{7}|>{7})|^\W{0,3}(?:initiali[sz]ed|mapped|updated):/i.test(line);
    const plain = line.replace(/^\s*(?:#+|>)\s|^\0/, "");
    const labelled = /^\W{0,3}\p{Lu}[\p{L} ]{1,20}:\W{0,3}\s/u.test(line);
    if (last && !skipped && (line.startsWith("\0") || (joins && !bullet && !labelled && !isPlaceholder(line))))
      last.text += ` ${plain}`;
    else if (!skipped) blocks.push({ text: plain, bullet, indent: line.search(/\S/) });
    joins = !skipped && !/^\s*[#|]/.test(line);
  }
  return blocks.flatMap(({ text: words, bullet, indent }, index) => {
    const next = blocks[index + 1];
    const leadsList =
      /:\W*$/.test(words.slice(-4)) && next?.bullet && (!bullet || next.indent > indent) && !isPlaceholder(next.text);
    return isPlaceholder(words) && !leadsList ? [] : `${bullet ? "- " : ""}${plainLine(words)}`;
  });
}
