/** The statements on some lines of a file, from its syntax tree. These rules are pure, and serve every grammar. */

import type { Node } from "web-tree-sitter";
import type { Language } from "../../map/languages/names.ts";
import type { Point } from "../../proof/coverage/record.ts";
import { emptying, flipOf, type Mutation, trapFor } from "./mutations.ts";

export interface Statement extends Point {
  /** The first changed line of its own text, or 0 if only its nested statements have changed. */
  changed: number;
  /** Equal for a statement that was only moved, formatted, commented or given types. */
  signature: string;
  /** It declares, imports or exports, and so does no more than show that its file was loaded. */
  declares: boolean;
  inFunction: boolean;
  inTest: boolean;
  /** Empties the function that holds it. */
  emptying: Mutation | undefined;
  flips: Mutation[];
  /** Makes it crash when it is reached. */
  trap?: Mutation | undefined;
}

const types = (names: string): ReadonlySet<string> => new Set(names.split(/\s+/));

const BLOCKS = types(`program module source_file translation_unit compilation_unit statement_block block statement_list
  compound_statement body_statement block_body constructor_body then else do class_body declaration_list match_block
  field_declaration_list switch_block_statement_group`);
/** Their statements follow a colon. */
const CASES = types("switch_case switch_default expression_case default_case type_case communication_case");
const FUNCTIONS = types(`function_declaration generator_function_declaration function_expression generator_function
  arrow_function method_definition function_definition func_literal method_declaration function_item method
  singleton_method constructor_declaration local_function_statement`);
const DECLARATIONS =
  types(`class_declaration abstract_class_declaration class_definition decorated_definition class module
  import_statement import_from_statement field_definition public_field_definition ERROR`);
const TYPES = types(`type_annotation type_arguments type_parameters type type_predicate_annotation asserts_annotation
  accessibility_modifier interface_declaration type_alias_declaration type_alias_statement ambient_declaration
  function_signature method_signature abstract_method_signature index_signature implements_clause type_declaration`);
const NO_CODE = types(`pass_statement global_statement nonlocal_statement empty_statement future_import_statement
  hash_bang_line attribute_item use_declaration`);
const NO_CODE_TEXT =
  /^(?:(?:import|export) (?:type|interface|declare)\b|from typing\w* import|if (?:\w+\.)?TYPE_CHECKING\b)/;
const WIRING =
  /^(?:(?:const|let|var) [^=]+= require\(|(?:module\.)?exports[.\w]* = (?!\d|true|false)[\w\s{},:.]+;?$|__all__\b|export (?:default \w+;?$|[{*]))/;
const PUNCTUATION = /^(?:[;,(){}]|->|\s*)$/;
const TEST_CALL = /^(?:\w+\.)?(?:it|test|specify)\b/;

/** Only a chain of thousands of operators is deeper. */
const MAX_DEPTH = 500;

/** Where the walk is. */
interface Place {
  statement?: Statement & { words: string[]; nested: boolean };
  /** The nearest function with a name, or else the outermost. */
  owner?: { name: string; emptying: Mutation | undefined };
  inTest: boolean;
}

/** `touches` says whether any line from the first to the last has changed. */
export function statementsOn(
  root: Node,
  language: Language,
  touches: (first: number, last: number) => boolean,
): Statement[] {
  const found: NonNullable<Place["statement"]>[] = [];
  const isTouched = (node: Node): boolean => touches(node.startPosition.row + 1, node.endPosition.row + 1);

  const visit = (node: Node, parent: Node, outer: Place, depth: number): void => {
    const { type } = node;
    if (depth > MAX_DEPTH) return;
    if (type.includes("comment") || (node.isNamed && (TYPES.has(type) || NO_CODE.has(type)))) return;
    let place = outer;
    if (isStatement(node, parent)) {
      if (outer.statement) outer.statement.nested = true;
      if (!isTouched(node) || isNoCode(node)) return;
      place = { ...outer, inTest: outer.inTest || isRustTest(node), statement: open(node, parent, outer) };
      if (type !== "try_statement" && place.statement) found.push(place.statement);
      if (place.statement && (BLOCKS.has(parent.type) || CASES.has(parent.type)))
        place.statement.trap = trapFor(node, language);
    }
    if (node.isNamed && FUNCTIONS.has(type)) place = enter(node, parent, place, language);
    const { statement } = place;
    const flip = statement && flipOf(node, language);
    if (flip && touches(flip.line, flip.line)) statement.flips.push(flip);
    if (node.childCount > 0 && !isPlainString(node)) {
      const isCast = type === "as_expression" || type === "satisfies_expression" || type === "non_null_expression";
      for (const child of isCast ? node.children.slice(0, 1) : node.children) visit(child, node, place, depth + 1);
    } else if (statement) addWord(statement, node, touches);
  };
  for (const child of root.children) visit(child, root, { inTest: false }, 0);
  return found.map(({ words, nested: _, ...statement }) => ({
    ...statement,
    signature: statement.signature + words.join(" "),
  }));
}

function isStatement(node: Node, parent: Node): boolean {
  if (!node.isNamed || BLOCKS.has(node.type)) return node.type === "module" && node.isNamed;
  if (CASES.has(parent.type)) return node.id !== parent.childForFieldName("value")?.id && !/type/.test(node.type);
  if (parent.type === "arrow_function") return node.id === parent.childForFieldName("body")?.id;
  return BLOCKS.has(parent.type) || /_statement$|^elif_clause$/.test(node.type);
}

/** Besides types: a docstring, a directive and Python's `...`. */
function isNoCode(node: Node): boolean {
  const sole = node.type === "expression_statement" && node.namedChildCount === 1 ? node.firstNamedChild?.type : "";
  return sole === "string" || sole === "ellipsis" || NO_CODE_TEXT.test(node.text.slice(0, 60));
}

function isRustTest(node: Node): boolean {
  for (let before = node.previousNamedSibling; before?.type === "attribute_item"; before = before.previousNamedSibling)
    if (/\btest\b/.test(before.text) && !/\bnot\(/.test(before.text)) return true;
  return false;
}

function isPlainString({ type, namedChildren }: Node): boolean {
  return (
    /string(?:_literal)?$/.test(type) && !namedChildren.some((child) => /interpolation|substitution/.test(child.type))
  );
}

function open(node: Node, parent: Node, { owner, inTest }: Place): Place["statement"] {
  const { row, column } = node.startPosition;
  const head = node.text.slice(0, 500);
  const declares = DECLARATIONS.has(node.type) || FUNCTIONS.has(node.type) || (!owner && WIRING.test(head));
  const holder = BLOCKS.has(parent.type) ? parent.parent?.type : parent.type;
  return {
    ...{ line: row + 1, column, lastLine: row + 1, start: /^\S{0,6}/.exec(head)?.[0] ?? "", changed: 0 },
    signature: `${owner?.name} ${FUNCTIONS.has(holder ?? "") ? "" : holder} `,
    ...{ declares: declares && parent.type !== "arrow_function", inFunction: !!owner, inTest },
    ...{ emptying: owner?.emptying, flips: [], words: [], nested: false },
  };
}

function enter(node: Node, parent: Node, place: Place, language: Language): Place {
  if (place.statement && !place.owner) place.statement.declares = true;
  const named = node.childForFieldName("name") ?? node.childForFieldName("declarator")?.childForFieldName("declarator");
  const assigned = /^(?:variable_declarator|assignment_expression|pair|\w*field_definition)$/.test(parent.type);
  const name = (named ?? (assigned ? parent.firstNamedChild : undefined))?.text.split(".").at(-1);
  const callee = parent.type === "arguments" ? (parent.parent?.firstChild?.text ?? "") : "";
  const inTest = place.inTest || TEST_CALL.test(callee) || (language === "python" && !!name?.startsWith("test"));
  const isOwner = !place.owner || (!!name && parent.type !== "pair");
  const owner = isOwner ? { name: name ?? "", emptying: emptying(node, name, language) } : place.owner;
  return { ...place, ...(owner && { owner }), inTest };
}

function addWord(
  statement: NonNullable<Place["statement"]>,
  leaf: Node,
  touches: (first: number, last: number) => boolean,
): void {
  const [first, last] = [leaf.startPosition.row + 1, leaf.endPosition.row + 1];
  if (!statement.nested) statement.lastLine = Math.max(statement.lastLine, leaf.text.trim() ? last : 0);
  if (PUNCTUATION.test(leaf.text)) return;
  statement.words.push(leaf.text.replace(/^['`]|['`]$/g, '"').replaceAll("\r", ""));
  if (!statement.changed && touches(first, last)) statement.changed = first;
}
