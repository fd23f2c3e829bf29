/** What parsing learns from one file's text. It depends on nothing else, so it is stored by content. */
export interface Outline {
  symbols: Definition[];
  imports: Import[];
  /** The packages or namespaces that the file declares, in languages that import by such names. */
  declares: string[];
  /** Part of the file did not parse. */
  partial: boolean;
}

export interface Definition {
  name: string;
  kind: "function" | "method" | "class" | "type" | "constant" | "module";
  /** The class, type or module that it belongs to. */
  owner?: string;
  line: number;
  endLine: number;
  /** On one line, without the body. */
  signature: string;
  /** The first line of its doc comment. */
  doc?: string;
  exported: boolean;
}

export interface Import {
  /** As written, such as `./x.js` or `crate::net::tcp`. */
  from: string;
  /** The names taken from it; `*` when it is taken whole. */
  names: string[];
}

/** What resolving an import may ask about the repository. Paths are relative to its top. */
export interface Layout {
  has(path: string): boolean;
  /** The files directly in a folder; the top is "". */
  filesIn(folder: string): string[];
  /** The files with this base name, anywhere. */
  named(name: string): string[];
  /** The files whose outline declares this package or namespace. */
  declaring(name: string): string[];
  /** The text of a file such as `tsconfig.json`. */
  read(path: string): string | undefined;
}
