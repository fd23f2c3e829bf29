/** TypeScript with JSX has a grammar of its own. C is read with the grammar of C++. */
const EXTENSIONS = {
  typescript: "ts mts cts",
  tsx: "tsx",
  javascript: "js jsx mjs cjs",
  python: "py pyi",
  go: "go",
  rust: "rs",
  java: "java",
  csharp: "cs",
  cpp: "c h cc cpp cxx c++ hh hpp hxx h++ inl ipp tpp",
  ruby: "rb rake gemspec ru",
  php: "php",
};

export type Language = keyof typeof EXTENSIONS;

export const LANGUAGES = Object.keys(EXTENSIONS) as Language[];

const PARSED = new Map(
  LANGUAGES.flatMap((language) => EXTENSIONS[language].split(" ").map((extension) => [extension, language] as const)),
);

const UNPARSED = new Set(
  `kt kts swift scala groovy clj cljs cljc vue svelte astro sh bash zsh fish ps1 psm1 bat lua ex exs erl hrl gleam
   hs ml mli fs fsx vb dart m mm pl pm r jl zig nim cr d elm sol sql tf cu cuh pyx coffee el lisp scm rkt tcl
   f90 asm s v sv vhd gd`.split(/\s+/),
);

const CONFIGURATION =
  /(?:^|\/)(?:[tj]sconfig[^/]*\.json|package\.json|pnpm-workspace\.yaml|lerna\.json|go\.mod|Cargo\.toml|pyproject\.toml|setup\.py)$/;

function extensionOf(path: string): string {
  const dot = path.lastIndexOf(".");
  return dot > path.lastIndexOf("/") + 1 ? path.slice(dot + 1).toLowerCase() : "";
}

/** The grammar that reads this file, if there is one. */
export function languageOf(path: string): Language | undefined {
  return PARSED.get(extensionOf(path));
}

/** Whether the file is in a programming language, parsed or not. */
export function isSource(path: string): boolean {
  const extension = extensionOf(path);
  return PARSED.has(extension) || UNPARSED.has(extension);
}

/** Whether a change to this file's text can change where other files' imports lead. */
export function affectsResolution(path: string): boolean {
  return CONFIGURATION.test(path);
}
