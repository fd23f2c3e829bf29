/** Every entry of the project, each once, with what supersedes it. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Project } from "../system/project.ts";
import { listFolder } from "../system/storage/files.ts";
import { bodyOf, type Entry, entriesOf } from "./entries.ts";
import { assertKnownFormat } from "./format.ts";
import {
  ARCHIVE_FOLDER,
  BRANCHES_FOLDER,
  DECISIONS_FILE,
  INBOX_FILE,
  isDecisionsFile,
  logPath,
  WORK_FOLDER,
} from "./places.ts";
import { readSources, type Source } from "./reading.ts";

export interface Note extends Entry {
  /** Its id, with a letter added when another branch gave an earlier entry the same one. */
  ref: string;
  /** The work in whose log it is. */
  work: string | undefined;
  /** Its other appearances, such as the one in DECISIONS.md. */
  copies: Entry[];
  order: [at: string, number: number];
}

export interface Catalogue {
  /** Oldest first. */
  notes: Note[];
  byRef: Map<string, Note>;
  problems: string[];
}

/** `archived` limits the archive to its latest works. */
export function readCatalogue(project: Project, { archived = Number.POSITIVE_INFINITY } = {}): Catalogue {
  assertKnownFormat(project);
  const logsIn = (folder: string): string[] =>
    listFolder(join(project.root, folder)).map((work) => `${folder}/${work}/LOG.md`);
  const branches = listFolder(join(project.root, BRANCHES_FOLDER));
  const ofBranches = (name: string): string[] =>
    branches
      .map((branch) => `${BRANCHES_FOLDER}/${branch}/${name}`)
      .filter((path) => existsSync(join(project.root, path)));
  const logs = [
    logPath(),
    ...ofBranches("LOG.md"),
    ...logsIn(ARCHIVE_FOLDER)
      .filter((path) => existsSync(join(project.root, path)))
      .slice(-archived),
    ...logsIn(WORK_FOLDER),
  ];
  const others = [DECISIONS_FILE, ...ofBranches("DECISIONS.md"), INBOX_FILE, ...ofBranches("INBOX.md")];
  const { sources, problems } = readSources(project, [...logs, ...others]);
  return { ...catalogueOf(sources), problems };
}

export function catalogueOf(sources: readonly Source[]): Omit<Catalogue, "problems"> {
  const notes: Note[] = [];
  const byId = new Map<string, Note[]>();
  for (const source of sources) {
    const work = /^\.belay\/(?:work|archive)\/([^/]+)\//.exec(source.path)?.[1];
    // An entry with no date or number was written after the one above it.
    let at = "";
    let number = 0;
    for (const entry of entriesOf(source)) {
      const twins = byId.get(entry.id);
      const same = twins?.find((twin) => isSame(twin, entry));
      at = entry.at || at;
      number = entry.id ? Number(entry.id.slice(entry.id.indexOf("-") + 1)) : number;
      if (same) {
        // Where a merge left one heading twice, the fields and the body are under the second.
        const bare = same.source === source && same.at === "" && bodyOf(same) === "";
        if (bare) Object.assign(same, { ...entry, closed: same.closed, order: [at, number] });
        else same.copies.push(entry);
        same.closed ??= entry.closed;
        continue;
      }
      // Each field is named, since spreading ten thousand entries takes longer than reading them.
      const { id, type, title, task, key, links, supersedes, closed, start, bodyStart, end } = entry;
      const note: Note = {
        id,
        type,
        title,
        task,
        at: entry.at,
        key,
        links,
        supersedes,
        closed,
        source,
        start,
        bodyStart,
        end,
        ref: id,
        work,
        copies: [],
        order: [at, number],
      };
      notes.push(note);
      if (!twins && id) byId.set(id, [note]);
      else if (twins && twins.length < MAX_TWINS) twins.push(note);
    }
  }
  notes.sort(({ order: a }, { order: b }) => (a[0] === b[0] ? a[1] - b[1] : a[0] < b[0] ? -1 : 1));

  const byRef = new Map<string, Note>();
  for (const note of notes) {
    for (let twin = 1; twin < MAX_TWINS && byRef.has(note.ref); twin++) note.ref = note.id + (10 + twin).toString(36);
    if (note.id) byRef.set(note.ref, note);
  }
  for (const note of notes) {
    for (const ref of note.supersedes) {
      const old = byRef.get(ref);
      // Among twins, only the tag on the old entry's own heading says which one was meant.
      if (old && old !== note && !byRef.has(`${old.id}b`)) old.closed ??= { by: note.ref };
    }
  }
  return { notes, byRef };
}

const MAX_TWINS = 26;

/** A merge may also leave one heading twice, when both branches tagged it. */
function isSame(one: Entry, other: Entry): boolean {
  if (one.key && other.key) return one.key === other.key;
  const copied = isDecisionsFile(other.source.path) && one.source !== other.source;
  return one.title === other.title || (copied && one.at !== "" && one.at === other.at);
}

export const isDecision = ({ type }: { type: string }): boolean => type === "DECISION" || type === "PIVOT";

/** People edit a decision in DECISIONS.md, so that wording stands. */
export function asEdited(note: Note): Entry {
  return note.copies.find(({ source }) => isDecisionsFile(source.path)) ?? note;
}
