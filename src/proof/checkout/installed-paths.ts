/** Which installed files name the folder that they were installed in, and how each reads in a copy. Pure. */
import { quoteShell } from "../../system/shell/syntax.ts";

const NAMES_PATHS = [
  // Shims and scripts: npm, pnpm, a virtual environment, Bundler and Composer.
  /\/(?:\.bin|bin|Scripts)\/[^/]+$/,
  // Editable installs: setuptools, uv, hatch, pdm, meson and scikit-build.
  /\/site-packages\/(?:[^/]+\.(?:pth|egg-link)|[^/]*(?:editable|_impl_)[^/]*\.py|[^/]+\/direct_url\.json)$/,
  /\/(?:pyvenv\.cfg|\.modules\.yaml|\.pnpm-workspace-state[^/]*|\.package-map\.json|\.yarn-state\.yml|\.pnp\.[^/]+)$/,
  /\/\.prisma\/client\/[^/]+\.js$/,
];

/** What tools remember of the user's own content and paths. */
const CACHE = /\/node_modules\/\.(?:cache|vite|vite-temp|tmp)$|\/__pycache__\/[^/]*(?:editable|_impl_)[^/]*$/;

/** Linux before 5.1 reads no more of a script's first line. */
const LONGEST_SHEBANG = 127;

const slashed = (path: string): string => `/${path.replaceAll("\\", "/")}`;

export function namesPaths(path: string): boolean {
  return NAMES_PATHS.some((pattern) => pattern.test(slashed(path)));
}

export function isEnvFile(path: string): boolean {
  return /\/\.env(?:\.[^/]+)?$/.test(slashed(path));
}

export function isToolCache(path: string): boolean {
  return CACHE.test(slashed(path));
}

const BOOKKEEPING = /\.(?:dist|egg)-info\/|\.pyc$|\/\.lock$|\/node_modules\/\.(?!pnpm\/.+\/node_modules\/|bun\/)[^/]+/;

/** What package managers, test runners and interpreters write among the dependencies just by being run. */
export function isBookkeeping(path: string): boolean {
  return namesPaths(path) || BOOKKEEPING.test(slashed(path));
}

/** A virtual environment's link to the Python that it was made with, which finds its library by where it really is. */
export function isInterpreter(path: string): boolean {
  return /\/bin\/(?:python|pypy|graalpy)[\w.]*$/.test(slashed(path));
}

/** Where the kernel could not read the interpreter's new path, the script starts through `sh`, as pip arranges too. */
export function withUsableShebang(script: string): string {
  return script.replace(/^#!(\/.*\/bin\/(?:python|pypy)[\w.]*)( .*)?$/m, (line, python: string, flags = "", at) =>
    at === 0 && (line.length > LONGEST_SHEBANG || python.includes(" "))
      ? `#!/bin/sh\n'''exec' ${quoteShell(python)}${flags} "$0" "$@"\n' '''`
      : line,
  );
}
