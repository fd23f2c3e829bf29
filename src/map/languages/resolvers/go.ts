import { folderOf, join, memo, type Resolve, type Tree } from "./tree.ts";

const MODULE = /^[ \t]*module[ \t]+"?([^\s"]+)/m;
const LOCAL_REPLACE = /^[ \t]*(?:replace[ \t]+)?"?([^\s"/][^\s"]*)"?(?:[ \t]+v\S+)?[ \t]+=>[ \t]+"?(\.[^\s"]*)/gm;

interface Module {
  name: string;
  folder: string;
}

export function go(tree: Tree): Resolve {
  /** The module in a folder, and those that it replaces with local ones. */
  const modulesAt = memo((folder: string): { own: Module[]; replaced: Module[] } => {
    const text = tree.read(join(folder, "go.mod")) ?? "";
    const name = MODULE.exec(text)?.[1];
    return {
      own: name ? [{ name, folder }] : [],
      replaced: [...text.matchAll(LOCAL_REPLACE)].map(([, name = "", to = ""]) => ({ name, folder: join(folder, to) })),
    };
  });

  /** The longest name first, since a nested module takes its folder out of the one around it. */
  const visibleFrom = memo((home: string): Module[] => {
    const { own, replaced } = modulesAt(home);
    const others = tree.named("go.mod").flatMap((file) => modulesAt(folderOf(file)).own);
    return [...replaced, ...own, ...others].sort((a, b) => b.name.length - a.name.length);
  });

  const sources = memo((folder: string) =>
    tree.filesIn(folder).filter((file) => file.endsWith(".go") && !file.endsWith("_test.go")),
  );

  return (path, { from }) => {
    if (from.startsWith(".")) return sources(join(folderOf(path), from));
    const [home = ""] = tree.holding("go.mod", folderOf(path));
    const module = visibleFrom(home).find(({ name }) => from === name || from.startsWith(`${name}/`));
    return module ? sources(join(module.folder, `.${from.slice(module.name.length)}`)) : [];
  };
}
