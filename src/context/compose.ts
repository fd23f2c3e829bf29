/** Turns drafts into the text of the notes, the index and the manifest. */
import { posix } from "node:path";
import { prompt } from "../system/prompts.ts";
import { handLines, markOf, oneLine, rewrite } from "./authorship.ts";
import { type Draft, sectionsOf, summaryOf } from "./draft.ts";
import { type Manifest, type Module, renderManifest, type Stamp, stampsOf } from "./manifest.ts";
import type { Notes } from "./notes.ts";
import { manifestPath } from "./places.ts";
import type { Standing } from "./staleness.ts";

export interface Material {
  notes: Notes;
  standing: Standing;
  drafts: ReadonlyMap<string, Draft>;
  uses: ReadonlyMap<string, string[]>;
  /** Modules whose note is due and was not drafted. */
  owed: ReadonlySet<string>;
  /** A file's present text, unless it is to be written afresh. */
  read(path: string): string | undefined;
  now: Date;
}

/** The manifest comes last, so that it never names a note that is not there yet. */
export function compose(material: Material): Map<string, string> {
  const { notes, standing, drafts, uses, owed, read, now } = material;
  const files = new Map<string, string>();
  const stamps = stampsOf(notes.manifest);
  const states = new Map(standing.modules.map((one) => [one.name, one]));

  const modules = notes.manifest.modules.map((module): Module => {
    const { name } = module;
    const [draft, stamp, state, doc] = [drafts.get(name), stamps.get(name), states.get(name), notes.docs.get(name)];
    if (!draft || !state || !doc) {
      if (state?.state === "fresh") stamps.set(name, { ...stamp, name, content: owed.has(name) ? "" : state.content });
      return module;
    }
    const old = files.get(doc) ?? read(doc);
    const start = old?.trim()
      ? { text: old, marks: stamp?.lines ?? "" }
      : { text: `# Module: ${oneLine(name)}\n`, marks: "" };
    const { text, marks } = rewrite(start, sectionsOf(draft, uses.get(name) ?? []));
    files.set(doc, text);
    const summary = summaryOf(draft);
    const written: Stamp = {
      name,
      content: state.content,
      lines: marks,
      summary: markOf(summary),
      uses: uses.get(name),
    };
    stamps.set(name, { ...stamp, ...written });
    return module.summary && markOf(module.summary) !== stamp?.summary ? module : { ...module, summary };
  });

  const index = indexOf(
    material,
    modules.filter(({ name }) => states.get(name)?.state !== "empty"),
  );
  files.set(notes.indexPath, index.text);
  const manifest: Manifest = {
    ...notes.manifest,
    modules,
    ...(drafts.size > 0 && { generatedAt: now.toISOString().replace(/\.\d+/, "") }),
    // EDC reads this as "every note is fresh".
    ...(drafts.size > 0 && owed.size === 0 && standing.head && { sourceCommit: standing.head }),
    coverage: { ...notes.manifest.coverage, ...standing.counts },
    belay: {
      ...notes.manifest.belay,
      v: 1,
      index: index.marks,
      modules: modules.flatMap(({ name }) => stamps.get(name) ?? []),
    },
  };
  return files.set(manifestPath(notes.folder), renderManifest(manifest));
}

/** A module that a person's own lines already link to gets no second line. */
function indexOf({ notes, read }: Material, modules: readonly Module[]): { text: string; marks: string } {
  const text = read(notes.indexPath);
  const old = text?.trim()
    ? { text, marks: notes.manifest.belay?.index ?? "" }
    : { text: `${prompt("context/index-page")}\n`, marks: "" };
  const theirs = handLines(old.text, old.marks).join("\n");
  const lines = modules.flatMap(({ name, summary, match }) => {
    const link = posix.relative(`/${posix.dirname(notes.indexPath)}`, `/${notes.docs.get(name)}`);
    const rules = [match?.prefixes, match?.globs, match?.exactFiles].flatMap((list) => list ?? []);
    const where =
      rules
        .slice(0, 3)
        .map((rule) => `\`${rule}\``)
        .join(", ") + (rules.length > 3 ? ", …" : "");
    const line = `- [${name.replace(/[[\]]/g, "\\$&")}](${link.replace(/[ ()]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`)}) (${where}): ${summary ?? "No note yet."}`;
    return theirs.includes(link) ? [] : oneLine(line);
  });
  return rewrite(old, [["Modules", lines]]);
}
