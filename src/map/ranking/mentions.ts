/** The files that a task names outright, by path, by name or by a symbol that they define. */
import { isSource } from "../languages/names.ts";
import type { Corpus, FileFacts } from "./corpus.ts";
import { squeeze } from "./spelling.ts";
import type { Task } from "./task.ts";

export interface Mention extends FileFacts {
  by: "path" | "symbol";
}

/** A name that more files answer to names none of them. */
const MAX_BEARERS = 3;

export function findMentions(corpus: Corpus, task: Task, prefix: string): Mention[] {
  const narrowed = (files: FileFacts[]): FileFacts[] => {
    const inside = files.filter(({ path }) => path.startsWith(prefix));
    const bearers = inside.length > 0 ? inside : files;
    return bearers.length > MAX_BEARERS ? [] : bearers.filter(({ kind }) => kind !== "binary");
  };
  const byPath = task.paths.flatMap((written) => narrowed(filesAtEnd(corpus, written, prefix)));
  const bySymbol = task.symbols.flatMap((symbol) => {
    const letterCase = /^\p{Lu}/u.test(symbol) ? 2 : 1;
    const ids = corpus.postings("n", squeeze(symbol)).flatMap(({ level, ids }) => (level & letterCase ? ids : []));
    return ids.length > 10 * MAX_BEARERS ? [] : narrowed(corpus.files(ids).filter(({ path }) => isSource(path)));
  });
  return [
    ...bySymbol.map((file): Mention => ({ ...file, by: "symbol" })),
    ...byPath.map((file): Mention => ({ ...file, by: "path" })),
  ];
}

/** What is written may be the end of a path, or a path from another machine that ends in one. */
function filesAtEnd(corpus: Corpus, written: string, prefix: string): FileFacts[] {
  const name = written.slice(written.lastIndexOf("/") + 1);
  const names = name.endsWith(".js") ? [name, name.replace(/js$/, "ts")] : [name];
  for (const real of names) {
    const wanted = written.slice(0, -name.length) + real;
    const files = corpus.filesNamed(real);
    const exact = [prefix + wanted, wanted].flatMap((whole) => files.filter(({ path }) => path === whole));
    if (exact.length > 0) return exact.slice(0, 1);
    const longer = files.filter(({ path }) => path.endsWith(`/${wanted}`));
    if (longer.length > 0) return longer;
    // A frame of a stack trace that lies in a dependency is not the project's file of that name.
    const own = wanted.replace(/.*\/(?:node_modules|site-packages)\/.*/, "");
    const shorter = files.filter(({ path }) =>
      own.endsWith(`/${path.startsWith(prefix) ? path.slice(prefix.length) : path}`),
    );
    if (shorter.length > 0) return shorter.sort((a, b) => b.path.length - a.path.length).slice(0, 1);
  }
  return [];
}
