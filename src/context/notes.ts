/** A project's module notes, opened for reading. */
import { posix, win32 } from "node:path";
import { isGits, leaves } from "../roles/confine.ts";
import { catchFault, Fault } from "../system/fault.ts";
import type { Project } from "../system/project.ts";
import { readInside } from "./confined.ts";
import { BrokenManifest, type Manifest, parseManifest, slugOf } from "./manifest.ts";
import { manifestPath, notesFolder } from "./places.ts";
import { type Routing, routerOf } from "./routing.ts";

export type { Routing };

/** Every path is from the project's root. */
export interface Notes {
  folder: string;
  manifest: Manifest;
  indexPath: string;
  /** Each module's name, with the path of its note. */
  docs: ReadonlyMap<string, string>;
  route(path: string): Routing;
  /** Undefined when the note is missing, blank or may not be read; `belay doctor` says which. */
  noteOf(module: string): string | undefined;
  index(): string | undefined;
}

/** Undefined when the project has none. Throws for a broken manifest. */
export function openNotes(project: Project): Notes | undefined {
  const folder = notesFolder(project);
  const text = folder && readInside(project, manifestPath(folder));
  return folder && text !== undefined ? notesOf(project, folder, parseManifest(manifestPath(folder), text)) : undefined;
}

export function needNotes(project: Project): Notes {
  const notes = openNotes(project);
  if (!notes) throw new Fault("This project has no module notes. Write them with `belay context build`.");
  return notes;
}

export function notesOf(project: Project, folder: string, manifest: Manifest): Notes {
  const checked = (written: string): string => {
    const path = posix.normalize(written.replaceAll("\\", "/"));
    if (!leaves(path) && !win32.isAbsolute(path) && !isGits(path) && /^\P{Cc}*\.(?:md|markdown)$/iu.test(path))
      return path;
    throw new BrokenManifest(manifestPath(folder), `${JSON.stringify(written)} is not a Markdown file in the project`);
  };
  const indexPath = checked(manifest.repoContextFile ?? `${folder}/index.md`);
  const docs = new Map(manifest.modules.map(({ name, doc }) => [name, checked(doc ?? docPath(folder, name))]));
  const read = (path: string | undefined): string | undefined => {
    const text =
      path &&
      catchFault(
        () => readInside(project, path),
        () => undefined,
      );
    return text?.replace(/\r\n?/g, "\n").trim() || undefined;
  };
  return {
    folder,
    manifest,
    indexPath,
    docs,
    route: routerOf(manifest),
    noteOf: (module) => read(docs.get(module)),
    index: () => read(indexPath),
  };
}

export function docPath(folder: string, module: string): string {
  return `${folder}/modules/${slugOf(module)}.md`;
}
