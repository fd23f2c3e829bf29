/** What is kept of each conversation, so that one that is resumed is neither briefed twice nor asked to confirm again. */
import { join } from "node:path";
import { type Static, Type } from "typebox";
import { HeardSchema, nothingHeard } from "../../session/briefing/news.ts";
import { digest } from "../../system/digest.ts";
import type { Project } from "../../system/project.ts";
import { readCache, writeCache } from "../../system/storage/cache-file.ts";
import { CONVERSATIONS } from "../../work/journal/tidy.ts";
import type { HookEvent } from "./events.ts";

const ConversationSchema = Type.Object({
  heard: HeardSchema,
  greeted: Type.Boolean(),
  pairing: Type.Boolean(),
  /** While pairing: the model's account of the project, and whether the user has confirmed it. */
  echo: Type.String(),
  confirmed: Type.Boolean(),
});

export type Conversation = Static<typeof ConversationSchema>;

/** Keeps what the job changes. */
export async function withConversation<T>(
  project: Project,
  { session_id, agent_id }: Pick<HookEvent, "session_id" | "agent_id">,
  job: (conversation: Conversation) => Promise<T>,
): Promise<T> {
  const path = join(project.local, CONVERSATIONS, `${digest([session_id, agent_id ?? ""])}.json`);
  const blank: Conversation = { heard: nothingHeard(), greeted: false, pairing: false, echo: "", confirmed: false };
  const conversation = readCache(path, ConversationSchema) ?? blank;
  const before = JSON.stringify(conversation);
  const result = await job(conversation);
  if (JSON.stringify(conversation) !== before) writeCache(path, conversation);
  return result;
}
