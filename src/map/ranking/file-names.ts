/** What a file's name says it is about. */
import { squeeze, stem } from "./spelling.ts";

const STANDS_FOR_FOLDER = /^(?:index|main|mod|lib|__init__|tests?|spec)$/;
const TEST_AFFIX = /^tests?[-_]|^Test(?=[A-Z])|[-_](?:tests?|spec|unittest)$|(?<=.)(?:Tests?|TestCase|Spec)$/;

export function folderOf(path: string): string {
  return path.slice(0, path.lastIndexOf("/") + 1);
}

/** The name without its extension and the marks of a test. A name such as `index` gives way to its folder's. */
export function titleOf(path: string): string {
  const parts = path.split("/");
  const name = (parts.pop() ?? "").replace(/(?<=.)(?:\.(?:test-d|test|spec|d))?\.[^.]*$/, "").replace(TEST_AFFIX, "");
  if (!STANDS_FOR_FOLDER.test(name)) return name;
  return parts.findLast((folder) => !/^(?:src|lib|_*tests?_*)$/.test(folder)) ?? name;
}

/** The same for a source file, its header and its test. */
export function pairKey(path: string): string {
  return stem(squeeze(titleOf(path)));
}
