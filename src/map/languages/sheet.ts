import type { Node } from "web-tree-sitter";
import type { Definition, Outline } from "../outline.ts";
import { docAbove, oneLine } from "./doc.ts";

const MAX_SYMBOLS = 5000;
const MAX_IMPORTS = 1000;
const MAX_NAMES = 200;
const MAX_NAME_LENGTH = 300;
const MAX_HEAD_LENGTH = 2000;
const MAX_DEPTH = 40;

/** How one language is read. */
export interface Reader {
  /** The text less what an outline does not need, with every line where it was. Parsing is paid by the token. */
  shorten(text: string, sheet: Sheet): string;
  /** Rewrites syntax that is newer than the grammar. The length stays, so signatures still come from the real text. */
  respell?(text: string): string;
  read(root: Node, sheet: Sheet): void;
}

export interface Found extends Pick<Definition, "kind" | "exported"> {
  name: string | undefined;
  owner?: string | undefined;
  /** Where the signature stops. The node's `body` field by default. */
  body?: Node | null | undefined;
  doc?: string | undefined;
}

export function field(node: Node | null | undefined, name: string): string | undefined {
  return node?.childForFieldName(name)?.text;
}

/** An outline in the making. Every limit on its size is kept here. */
export class Sheet {
  readonly symbols: Definition[] = [];
  readonly text: string;
  /** The text that was parsed, to which the nodes' offsets refer. */
  parsed = "";
  readonly #lines: string[];
  readonly #imports = new Map<string, Set<string>>();
  readonly #declares = new Set<string>();
  #depth = 0;
  #cut = false;

  constructor(text: string) {
    this.text = text;
    this.#lines = text.split("\n");
  }

  /** Visits the named children, and those inside any part that did not parse. */
  each(parent: Node | null | undefined, visit: (node: Node) => void): void {
    if (!parent || !this.#fits(this.#depth, MAX_DEPTH)) return;
    this.#depth++;
    for (const node of parent.namedChildren) {
      if (node.type === "ERROR") this.each(node, visit);
      else visit(node);
    }
    this.#depth--;
  }

  define(node: Node, found: Found): void {
    if (!found.name) return;
    const end = (found.body ?? node.childForFieldName("body"))?.startIndex ?? node.endIndex;
    const head = this.parsed.slice(node.startIndex, Math.min(end, node.startIndex + MAX_HEAD_LENGTH));
    const last = node.endPosition;
    this.defineAt(node.startPosition.row + 1, last.column === 0 ? last.row : last.row + 1, head, found);
  }

  defineAt(line: number, endLine: number, head: string, found: Found): void {
    const { name, kind, owner, exported } = found;
    if (!name || name.length > MAX_NAME_LENGTH || !this.#fits(this.symbols.length, MAX_SYMBOLS)) return;
    const doc = found.doc ?? docAbove(this.#lines, line - 1);
    this.symbols.push({
      name,
      kind,
      ...(owner ? { owner: owner.slice(0, MAX_NAME_LENGTH) } : {}),
      line,
      endLine: Math.max(line, endLine),
      signature: signatureOf(head),
      ...(doc ? { doc } : {}),
      exported,
    });
  }

  import(from: string | undefined, names: Iterable<string> = ["*"]): void {
    if (!from || from.length > MAX_NAME_LENGTH || !this.#fits(this.#imports.size, MAX_IMPORTS)) return;
    const known = this.#imports.get(from) ?? new Set();
    // Past the limit it counts as taken whole, so that no name looks unused.
    for (const name of names) known.add(known.size < MAX_NAMES && name.length <= MAX_NAME_LENGTH ? name : "*");
    this.#imports.set(from, known);
  }

  declare(name: string): void {
    if (name && name.length <= MAX_NAME_LENGTH && this.#fits(this.#declares.size, MAX_SYMBOLS)) {
      this.#declares.add(name);
    }
  }

  outline(partial: boolean): Outline {
    return {
      symbols: this.symbols.sort((a, b) => a.line - b.line),
      imports: [...this.#imports].map(([from, names]) => ({ from, names: [...names] })),
      declares: [...this.#declares],
      partial: partial || this.#cut,
    };
  }

  #fits(count: number, limit: number): boolean {
    if (count >= limit) this.#cut = true;
    return count < limit;
  }
}

const ANNOTATIONS =
  /^(?:(?:@(?!interface\b)[\w.]+(?:\((?:[^()]|\([^()]*\))*\))?|#?\[(?![\w.]+\] ?[(:])[^\]]*\]) ?)+(?=\w)/;

function signatureOf(head: string): string {
  const flat = head.replace(/\s+/g, " ").replace(ANNOTATIONS, "");
  return oneLine(flat.replace(/([([]) |,? ([)\]])/g, "$1$2").replace(/(?: ?(?:=>|\{ ?\}|[{;:=]))* ?$/, ""));
}
