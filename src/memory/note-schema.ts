import { type Static, Type } from "typebox";

/** GSD-Lite's types, and the two that are Belay's own. */
export const NOTE_TYPES =
  "DECISION PIVOT DISCOVERY BLOCKER BUG VISION PLAN EXEC BREAKTHROUGH RESEARCH OUTREACH CHECKPOINT INBOX".split(" ");

const strings = (description: string) => Type.Optional(Type.Array(Type.String(), { description }));

/** The parameters of `belay_note`. They go out with every request. */
export const NoteInputSchema = Type.Object({
  type: Type.String({ description: NOTE_TYPES.join(" ") }),
  title: Type.String(),
  body: Type.String({ description: "Why, and what was rejected" }),
  links: strings("Ids, as LOG-003"),
  supersedes: strings("Ids that this replaces or resolves"),
  evidence: strings("path:line"),
});

export type NoteInput = Static<typeof NoteInputSchema>;
