const CONDITION = /^[ \t]*#[ \t]*(if|el|endif)/;
const NEVER = /^[ \t]*#[ \t]*if[ \t]+(?:0|false)\b/;
const COMMENT_OR_DIRECTIVE = /^\s*(?:$|[#*]|\/[/*])/;
const ENDS_STATEMENT = /[;{}]\s*(?:$|\/[/*])/;

interface Branch {
  kept: boolean;
  /** An earlier branch stopped in mid-statement, so the later ones are other spellings of the same thing. */
  settled: boolean;
  /** The count of open braces where it began. */
  depth: number;
  /** It began between statements. */
  whole: boolean;
}

/**
 * Blanks the `#if` lines of C and C#, which cut across the syntax.
 * Branches of whole statements all stay. Of those that are not, only the first does.
 */
export function withoutConditions(text: string): string {
  const open: Branch[] = [];
  let depth = 0;
  let between = true;
  let continues: "condition" | "other" | undefined;
  const lines = text.split("\n").map((line) => {
    const continued = continues;
    const word = continued ? undefined : CONDITION.exec(line)?.[1];
    continues = line.endsWith("\\") ? (continued ?? (word ? "condition" : "other")) : undefined;
    const branch = open.at(-1);
    if (word === "if") {
      const settled = branch?.kept === false;
      open.push({ kept: !settled && !NEVER.test(line), settled, depth, whole: between });
    } else if (word === "endif") open.pop();
    else if (word && branch) {
      branch.settled ||= branch.kept && !(branch.whole && between && branch.depth === depth);
      branch.kept = !branch.settled;
    }
    if (word || continued === "condition" || branch?.kept === false) return "";
    if (!continued && !COMMENT_OR_DIRECTIVE.test(line)) {
      if (branch) depth += line.split("{").length - line.split("}").length;
      between = ENDS_STATEMENT.test(line);
    }
    return line;
  });
  return lines.join("\n");
}
