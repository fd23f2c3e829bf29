import type { NoteInput } from "../../memory/note-schema.ts";
import { addNote, draftNote, type Written } from "../../memory/notes.ts";
import { Fault, unlessFault } from "../../system/fault.ts";
import type { Project } from "../../system/project.ts";
import { shorten } from "../../system/text/wording.ts";
import { type Actor, done, type Outcome, refused } from "../../work/actor.ts";
import { noteClarified } from "../../work/approval/requests.ts";
import { mayHaveWork } from "../../work/journal/places.ts";
import { syncAndLoad } from "../../work/status/work-state.ts";

export interface Noted extends Outcome {
  written?: Written;
}

/** `belay_note` and `belay note`. With `needsConsent`, a person sees the note first. */
export async function note(project: Project, actor: Actor, input: NoteInput, needsConsent = false): Promise<Noted> {
  if (needsConsent) {
    const { type, title, body, supersedes } = await draftNote(project, input);
    if (!actor.dialog) {
      return refused(
        "Not written: here a note needs the user's consent, and nobody can give it. Offer it in your reply; they can add it with `belay note`.",
      );
    }
    const answer = await actor.dialog.choose({
      title: `Write this ${type} note?`,
      body: [title, shorten(body, 2_000), supersedes.length > 0 && `It supersedes ${supersedes.join(", ")}.`]
        .filter(Boolean)
        .join("\n\n"),
      options: { yes: "Yes, write it", no: "No" },
    });
    if (answer !== "yes") return refused("Not written: the user did not agree to this note. Go on without it.");
  }
  // Memory can always be written, so a fault in the workflow only sends the note to the project's log.
  const state = mayHaveWork(project) ? await unlessFault(() => syncAndLoad(project)) : undefined;
  const planned = state instanceof Fault || !state?.planFile ? undefined : state;
  const written = await addNote(project, input, { work: planned?.work?.id, task: planned?.slice?.id });
  if (written.type === "VISION") await noteClarified(project, "note");
  const closes = written.superseded.length > 0 ? ` It closes ${written.superseded.join(", ")}.` : "";
  return { ...done(`Wrote ${written.id} (${written.type}) to ${written.paths.join(" and ")}.${closes}`), written };
}
