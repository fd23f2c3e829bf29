/** Python environments that lie beyond the project's folder, and may still lead into it. */
import { execFile } from "node:child_process";
import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { promisify } from "node:util";
import { realPath } from "../../system/paths.ts";
import { listFolder } from "../../system/storage/files.ts";
import { isVirtualEnvironment } from "./ignored.ts";
import { namesPaths } from "./installed-paths.ts";
import type { Relocation } from "./relocation.ts";
import type { Tracked } from "./source.ts";

type Variables = Readonly<Record<string, string | undefined>>;

const MANIFEST = /(?:^|\/)(?:pyproject\.toml|setup\.py|setup\.cfg|requirements[\w.-]*\.txt|Pipfile)$/;
const SITES = "import site; print(*site.getsitepackages(), site.getusersitepackages(), sep=chr(10))";

export function usesPython({ files }: Tracked): boolean {
  return [...files].some((path) => MANIFEST.test(path));
}

/** The virtual environments that the user's shell has chosen. */
export function activeEnvironments(env: Variables): string[] {
  const named = [env.VIRTUAL_ENV, env.UV_PROJECT_ENVIRONMENT];
  return [...new Set(named.flatMap((path) => (path && isAbsolute(path) && isVirtualEnvironment(path) ? path : [])))];
}

export interface Editables {
  /** The checkout's own folders, which must come before the user's on Python's path. */
  path: string[];
  /** Installs for which there is no such folder. */
  fixed: string[];
}

/** Editable installs of the project in the Python on the PATH, where that is one that is not copied, such as conda's. */
export async function sharedEditables(cwd: string, env: Variables, relocation: Relocation): Promise<Editables> {
  const editables: Editables = { path: [], fixed: [] };
  const python = process.platform === "win32" ? "python" : "python3";
  const listing = await promisify(execFile)(python, ["-B", "-c", SITES], { cwd, env, timeout: 10_000 }).then(
    ({ stdout }) => stdout,
    // With no Python that starts, nothing is imported from anywhere.
    () => "",
  );
  for (const site of listing.split(/\r?\n/).filter((path) => path && !relocation.path(realPath(path)))) {
    for (const name of listFolder(site)) {
      const file = join(site, name);
      if (!namesPaths(`site-packages/${name}`) || name.endsWith(".egg-link") || !existsSync(file)) continue;
      const text = statSync(file).isFile() ? readFileSync(file, "utf8") : "";
      if (relocation.text(text) === text) continue;
      const folders = importFolders(name, text);
      if (folders) editables.path.push(...folders.flatMap((folder) => relocation.path(folder) ?? []));
      else editables.fixed.push(file);
    }
  }
  return editables;
}

/** The folders that an editable install imports from. Undefined if putting them on the path would not do the same. */
export function importFolders(name: string, text: string): string[] | undefined {
  if (name.endsWith(".pth")) {
    const folders = text.split(/\r?\n/).filter((line) => isAbsolute(line));
    return folders.length > 0 ? folders : undefined;
  }
  // setuptools' finder comes after the path, and maps each package to its folder.
  const mapping = name.startsWith("__editable__") ? /^MAPPING\b.*= *\{(.*)\}$/m.exec(text)?.[1] : undefined;
  const pairs = [...(mapping ?? "").matchAll(/'([^']+)': *'([^']+)'/g)].map(([, key, path = ""]) => ({ key, path }));
  if (pairs.length === 0 || pairs.some(({ key, path }) => basename(path) !== key)) return undefined;
  return pairs.map(({ path }) => dirname(path.replaceAll("\\\\", "\\")));
}
