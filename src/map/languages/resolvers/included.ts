/** C and Ruby find files along a search path that only the build knows, so the usual places stand in for it. */
import { closest, folderOf, join, type Resolve, type Tree, upFrom } from "./tree.ts";

/** Of the files that end in this path, the nearest. */
function endingIn(tree: Tree, ending: string, path: string): string | undefined {
  const files = tree.named(ending.slice(ending.lastIndexOf("/") + 1));
  return closest(
    files.filter((file) => `/${file}`.endsWith(`/${ending}`)),
    path,
  );
}

export function cpp(tree: Tree): Resolve {
  return (path, { from }) => {
    const angled = from.startsWith("<");
    const name = join((angled ? from.slice(1, -1) : from).replaceAll("\\", "/"));
    // A bare `<time.h>` is the system's, unless the repository publishes a header of that name.
    const file =
      angled && !name.includes("/")
        ? endingIn(tree, `include/${name}`, path)
        : (tree.first(upFrom(folderOf(path)).map((folder) => join(folder, name))) ?? endingIn(tree, name, path));
    return file ? [file] : [];
  };
}

const LOAD_PATH = ["lib", "spec", "test"];

export function ruby(tree: Tree): Resolve {
  return (path, { from }) => {
    const name = from.endsWith(".rb") ? from : `${from}.rb`;
    const file = from.startsWith(".")
      ? tree.first([join(folderOf(path), name)])
      : (tree.first(upFrom(folderOf(path)).flatMap((folder) => LOAD_PATH.map((inner) => join(folder, inner, name)))) ??
        endingIn(tree, name.includes("/") ? name : `lib/${name}`, path));
    return file ? [file] : [];
  };
}
