/** The label that opens many commit subjects and issue titles: `fix(parser):`, `net/http:` or `[docs]`. */
import { squeeze } from "./spelling.ts";

const LABEL = /^\s*(?:\[([^\]\n]{1,40})\]:?|([\w./, -]{1,40}?)(?:\(([^)\n]{1,60})\))?!?:(?=\s))/;
const TYPES: Record<string, RegExp> = {
  fix: /^(?:fix(?:e[sd])?|bug|bugfix|hotfix)$/,
  feat: /^(?:feat|feature|add(?:s|ed)?|implement|support|allow)$/,
  test: /^(?:tests?|testing|specs?)$/,
  docs: /^(?:docs?|document|documentation)$/,
  chore: /^(?:chore|build|ci|style|lint|deps)$/,
  refactor: /^(?:refactor|perf|cleanup|simplify)$/,
};

export interface Heading {
  /** The kind of change, from the label or else the first word. */
  type: string | undefined;
  /** The parts of the project that the label names, each as one word. */
  scopes: string[];
  /** Those parts as they were written. */
  label: string;
}

function typeOf(word: string): string | undefined {
  return Object.keys(TYPES).find((type) => TYPES[type]?.test(word.toLowerCase()));
}

export function headingOf(text: string): Heading {
  const [whole = "", bracketed, first = bracketed ?? "", inner] = LABEL.exec(text.slice(0, 200)) ?? [];
  const label = inner ?? (typeOf(first) || first.split(" ").length > 3 ? "" : first);
  return {
    type: typeOf(first) ?? typeOf(/\w+/.exec(text.slice(whole.length, 200))?.[0] ?? ""),
    scopes: label.split(",").map(squeeze).filter(Boolean),
    label,
  };
}
