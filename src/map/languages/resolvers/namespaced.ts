import { type Language, languageOf } from "../names.ts";
import { closest, folderOf, join, memo, type Resolve, type Tree, upFrom } from "./tree.ts";

/** An import names one type, or a namespace with the types that the file mentions. */
function byDeclaration(tree: Tree, language: Language, separator: string): Resolve {
  const declaring = memo((name: string) => tree.declaring(name).filter((file) => languageOf(file) === language));
  const lastOf = (qualified: string): string => qualified.slice(qualified.lastIndexOf(separator) + 1);

  const membersOf = memo((namespace: string) => new Set(declaring(`${namespace}${separator}*`)));
  const filesOf = memo((type: string) => declaring(type).filter((file) => !membersOf(type).has(file)));

  /** Only C# has types in several files. Elsewhere these are copies in separate builds. */
  function typeFrom(path: string, type: string): string[] {
    const files = filesOf(type);
    return language === "csharp" || files.length < 2 ? files : [closest(files, path) ?? ""];
  }

  return (path, { from, names }) => {
    const opened = membersOf(from).size > 0 ? names.flatMap((name) => typeFrom(path, from + separator + name)) : [];
    if (opened.length > 0 || names.length !== 1 || (names[0] !== "*" && names[0] !== lastOf(from))) return opened;
    // Java imports members and nested types, which are in the file of the first name with a capital.
    const outermost = language === "java" ? /^.*?\.\p{Lu}[^.]*/u.exec(from)?.[0] : undefined;
    const exact = typeFrom(path, from);
    return exact.length > 0 || !outermost ? exact : typeFrom(path, outermost);
  };
}

export const java = (tree: Tree): Resolve => byDeclaration(tree, "java", ".");
export const csharp = (tree: Tree): Resolve => byDeclaration(tree, "csharp", ".");

export function php(tree: Tree): Resolve {
  const declared = byDeclaration(tree, "php", "\\");
  return (path, imported) => {
    if (!/[./]/.test(imported.from)) return declared(path, imported);
    const folders = imported.from.startsWith(".") ? [folderOf(path)] : upFrom(folderOf(path));
    const file = tree.first(folders.map((folder) => join(folder, imported.from)));
    return file ? [file] : [];
  };
}
