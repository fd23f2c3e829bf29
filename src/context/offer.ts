/** Decides what of the module notes an agent lacks, and words it within a budget. It knows no host. */
import { digest } from "../system/digest.ts";
import { prompt } from "../system/prompts.ts";
import { bullets, shorten, tokensOf } from "../system/text/wording.ts";
import { modeOf } from "./manifest.ts";
import type { Notes } from "./notes.ts";
import { ownersOf } from "./routing.ts";

const MAX_CHARS = 10_000;
const MESSAGE_TOKENS = 6_000;

export interface Occasion {
  /** The `told` of the offers that are still in the conversation. */
  told: readonly string[];
  /** Files and folders, from the project's root. */
  touched?: readonly string[];
  /** The room for notes in one message. The first note goes whatever its size. */
  tokens?: number;
  /** Asked only when a note is about to be sent. */
  stale(): Promise<readonly string[]>;
}

export interface Offer {
  text: string;
  told: string[];
}

/** Each text goes once, and again only when it has been rewritten. */
export async function offerNotes(notes: Notes, occasion: Occasion): Promise<Offer | undefined> {
  const has = new Set(occasion.told);
  const told: string[] = [];
  const isNew = (...what: string[]): boolean => !has.has(digest(what)) && told.push(digest(what)) > 0;
  const index = notes.index();
  if (modeOf(notes.manifest) === "advisory")
    return index && isNew(notes.indexPath)
      ? { text: prompt("context/pointer", { index: notes.indexPath }), told }
      : undefined;

  const parts =
    index && isNew(notes.indexPath, index) ? [prompt("context/index"), blockOf(notes.indexPath, index)] : [];
  const owners = (occasion.touched ?? []).flatMap((path) => {
    const asFile = notes.route(path);
    // A prefix ends in a slash, and the name of a folder does not.
    const asFolder = notes.route(`${path}/`);
    const isFolder = asFolder.kind !== "unmapped" && asFolder.claims[0]?.pattern === `${path}/`;
    return ownersOf(isFolder ? asFolder : asFile);
  });
  const due = [...new Set(owners)].flatMap((name) => {
    const [path = "", text] = [notes.docs.get(name), notes.noteOf(name)];
    return text && !has.has(digest([path, text])) ? { name, path, text } : [];
  });
  if (due.length === 0) return parts.length > 0 ? { text: parts.join("\n\n"), told } : undefined;

  const stale = new Set(await occasion.stale());
  const leftOut: string[] = [];
  const { tokens = MESSAGE_TOKENS } = occasion;
  let room = tokens;
  parts.push(prompt("context/touched"));
  for (const { name, path, text } of due) {
    const block = blockOf(path, text, stale.has(name) ? prompt("context/stale") : "");
    // What finds no room is not counted as told, so it comes when its module is touched again.
    if (tokensOf(block) > room && room < tokens) leftOut.push(path);
    else if (isNew(path, text)) {
      room -= tokensOf(block);
      parts.push(block);
    }
  }
  if (leftOut.length > 0) parts.push(prompt("context/left-out", { paths: bullets(leftOut) }));
  return { text: parts.join("\n\n"), told };
}

/** A note's own text cannot end its block. */
function blockOf(path: string, text: string, warning = ""): string {
  const body = shorten(text, MAX_CHARS).replace(/<(?=\/note\s*>)/gi, "<\\");
  const rest = text.length > MAX_CHARS ? `[Cut short. The rest is in ${path}.]` : "";
  return [`<note file=${JSON.stringify(path)}>`, warning, body, rest, "</note>"].filter(Boolean).join("\n");
}
