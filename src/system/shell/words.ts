import type { Assignment, HereDoc, SyntaxNode, Word, WordPart } from "unbash";
import { type FreshGap, readVariable, type Scope } from "./scope.ts";
import { MATCH, type Sketch } from "./sketch.ts";

export interface Expander {
  scope: Scope;
  fresh: FreshGap;
  /** Lists the commands inside a node, and returns what they print where that is certain. */
  visit(node: SyntaxNode): Sketch | undefined;
  /** Charges for text, so that `a=$a$a` in a row cannot grow without bound. */
  spend(characters: number): void;
}

/** Separates fields while a word is put together. No argument can hold it. */
const BREAK = "\0";

/** The arguments that a word becomes. */
export function expandFields(word: Word, expander: Expander): Sketch[] {
  const fields = expand(word, expander, true).split(BREAK);
  if (fields.some(Boolean)) return fields.filter(Boolean);
  return /["']/.test(word.text) && !word.text.includes("@") ? [""] : [];
}

/** The value of a word where the shell neither splits nor globs. */
export function expandText(word: Word, expander: Expander): Sketch {
  return expand(word, expander, false).replaceAll(BREAK, " ");
}

export function expandHereDoc({ body, delimiter }: HereDoc, expander: Expander): Sketch {
  if (body.parts) return body.parts.map((part) => expandPart(part, expander, false)).join("");
  return delimiter?.quoted ? body.text : body.text.replace(/\\([$`\\])/g, "$1");
}

export function expandAssignment({ name, value, append, index }: Assignment, expander: Expander): readonly Sketch[] {
  const before = append ? readVariable(expander.scope, name) : [];
  expander.spend(before.join(" ").length);
  const values =
    value.type === "Word"
      ? [(before[0] ?? "") + expandText(value, expander)]
      : before.concat(value.elements.flatMap((element) => expandFields(element, expander)));
  if (!index) return values;
  expander.visit(index);
  return [expander.fresh()];
}

function expand(word: Word, expander: Expander, split: boolean): Sketch {
  const text = word.parts?.map((part) => expandPart(part, expander, split)).join("") ?? word.value;
  expander.spend(text.length);
  if (!word.text.startsWith("~")) return text;
  const home = /^~(\/|$)/.test(text) ? readVariable(expander.scope, "HOME")[0] : expander.fresh();
  return (home ?? "") + text.slice(1);
}

function expandPart(part: WordPart, expander: Expander, split: boolean): Sketch {
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
    case "AnsiCQuoted":
      return part.value;
    case "DoubleQuoted":
    case "LocaleString":
      return part.parts.map((child) => expandPart(child, expander, false)).join("");
    case "Glob":
    case "ExtendedGlob":
    case "BraceExpansion":
      expander.visit(part);
      return split ? MATCH : /[$`]/.test(part.text) ? expander.fresh() : part.text;
    default: {
      const value = substitute(part, expander);
      expander.spend(value.length);
      return split ? value.replace(/[ \t\n]+/g, BREAK).replace(/[*?]/g, MATCH) : value;
    }
  }
}

function substitute(part: WordPart, expander: Expander): Sketch {
  const { scope } = expander;
  if (part.type === "SimpleExpansion") return variableText(scope, part.text.slice(1), false);
  if (part.type === "ParameterExpansion" && !part.prefix && !part.operation) {
    if (!part.index || part.index.text === "@") return variableText(scope, part.parameter, part.index !== undefined);
  }
  const printed = expander.visit(part);
  return part.type === "CommandExpansion" && printed !== undefined ? printed.trimEnd() : expander.fresh();
}

function variableText(scope: Scope, name: string, whole: boolean): Sketch {
  if (name === "*") return readVariable(scope, "@").join(" ");
  const values = readVariable(scope, name);
  return whole || name === "@" ? values.join(BREAK) : (values[0] ?? "");
}
