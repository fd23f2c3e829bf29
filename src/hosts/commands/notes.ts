import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { type Catalogue, type Note, readCatalogue } from "../../memory/catalogue.ts";
import type { NoteInput } from "../../memory/note-schema.ts";
import { noteInFull, noteLine, recordsOf, refsIn, searchNotes } from "../../memory/search.ts";
import { Fault } from "../../system/fault.ts";
import { lazily } from "../../system/lazily.ts";
import { inModelShell } from "../../system/package.ts";
import { shorten } from "../../system/text/wording.ts";
import { type Answer, type Console, countOption, type Invocation } from "./console.ts";

const LISTED = 50;

export async function log({ words, options }: Invocation, io: Console): Promise<Answer> {
  const limit = countOption("--limit", options.limit, LISTED);
  const catalogue = readCatalogue(await io.project());
  const found = searchNotes(catalogue, { words, type: options.type, work: options.work });
  const byId = refsIn(words).length > 0;
  const none = catalogue.notes.length > 0 ? "No entry matches." : "The log is empty. `belay note` adds to it.";
  const answer = list(catalogue, found, limit, byId || options.full === true, none);
  return byId && found.length === 0 ? { ...answer, code: 1 } : answer;
}

export async function inbox({ words, options }: Invocation, io: Console): Promise<Answer> {
  const said = words.join(" ").trim();
  if (options.resolve) {
    const ids = options.resolve.filter((word) => refsIn([word]).length > 0);
    const how = [said, ...options.resolve.filter((word) => !ids.includes(word))].join(" ").trim();
    if (ids.length === 0) throw new Fault("--resolve takes the id of an item, such as LOOP-002.");
    return write(io, { ...titled(how || `Resolved ${ids.join(", ")}`), type: "DISCOVERY", supersedes: ids });
  }
  if (said) return write(io, { ...titled(said), type: "INBOX" });
  const catalogue = readCatalogue(await io.project());
  const open = catalogue.notes.filter(({ type, closed }) => type === "INBOX" && !closed);
  return list(catalogue, open, Number.POSITIVE_INFINITY, false, "The inbox is empty. Add words to park an idea.");
}

export function note({ words: [type = "", ...title], options }: Invocation, io: Console): Promise<Answer> {
  const { body = "", links, supersedes } = options;
  const evidence = options.evidence?.map((place) => resolve(realpathSync.native(io.cwd), place));
  return write(io, { type, title: title.join(" "), body, links, supersedes, evidence });
}

/** A long thought keeps all its words in the body. */
function titled(said: string): { title: string; body: string } {
  const title = shorten(said.replace(/\s+/g, " "), 120);
  return { title, body: title === said ? "" : said };
}

async function write(io: Console, input: NoteInput): Promise<Answer> {
  if (inModelShell()) throw new Fault("In the agent's shell this was refused. The agent calls belay_note instead.");
  const { text, written } = await (await lazily(() => import("../../session/tools/note.ts"))).note(
    await io.project(),
    io.actor,
    input,
  );
  return { code: 0, text, json: { ok: true, ...written } };
}

function list(catalogue: Catalogue, found: readonly Note[], limit: number, full: boolean, none: string): Answer {
  const entries = recordsOf(catalogue, found.slice(-limit));
  const { problems } = catalogue;
  const earlier = found.length - entries.length;
  const shown = full
    ? entries.map((entry) => noteInFull(entry, catalogue)).join("\n\n\n")
    : entries.map(noteLine).join("\n");
  const lines = [
    earlier > 0 && `(${earlier} earlier; raise --limit to see them)`,
    shown || none,
    ...problems.map((problem) => `Not read: ${problem}`),
  ];
  return { code: 0, text: lines.filter(Boolean).join("\n"), json: { entries, total: found.length, problems } };
}
