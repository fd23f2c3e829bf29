import type { Import, Layout } from "../outline.ts";
import { type Language, languageOf } from "./names.ts";
import { go } from "./resolvers/go.ts";
import { cpp, ruby } from "./resolvers/included.ts";
import { csharp, java, php } from "./resolvers/namespaced.ts";
import { python } from "./resolvers/python.ts";
import { rust } from "./resolvers/rust.ts";
import { script } from "./resolvers/script.ts";
import { memo, type Resolve, Tree } from "./resolvers/tree.ts";

/** The most files that one import leads to. */
export const MAX_TARGETS = 64;

const RESOLVERS: Record<Language, (tree: Tree) => Resolve> = {
  typescript: script,
  tsx: script,
  javascript: script,
  python,
  go,
  rust,
  java,
  csharp,
  cpp,
  ruby,
  php,
};

/**
 * Gives the other files of the repository that an import leads to, and none for an outside package.
 * It remembers what the layout answered, so make a new one once files change.
 */
export function resolverFor(layout: Layout): (path: string, imported: Import) => string[] {
  const tree = new Tree(layout);
  const started = memo((start: (tree: Tree) => Resolve) => start(tree));
  return (path, imported) => {
    const language = languageOf(path);
    if (!language) return [];
    const targets = new Set(started(RESOLVERS[language])(path, imported));
    targets.delete(path);
    return [...targets].slice(0, MAX_TARGETS);
  };
}
