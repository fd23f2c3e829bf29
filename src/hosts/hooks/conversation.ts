/** What is kept of each conversation, so that one that is resumed is neither briefed twice nor asked to confirm again. */
import { join } from "node:path";
import { type Static, Type } from "typebox";
import { HeardSchema, nothingHeard } from "../../session/briefing/news.ts";
import { digest } from "../../system/digest.ts";
import type { Project } from "../../system/project.ts";
import { readCache, writeCache } from "../../system/storage/cache-file.ts";
import { CONVERSATIONS } from "../../work/journal/tidy.ts";
import type { HookEvent } from "./events.ts";

const TalkSchema = Type.Object({
  heard: HeardSchema,
  greeted: Type.Boolean(),
  pairing: Type.Boolean(),
  /** While pairing: the model's account of the project, and whether the user has confirmed it. */
  echo: Type.String(),
  confirmed: Type.Boolean(),
});

export type Talk = Static<typeof TalkSchema>;

/** Keeps what the job changes. */
export async function withTalk<T>(
  project: Project,
  { session_id, agent_id }: Pick<HookEvent, "session_id" | "agent_id">,
  job: (talk: Talk) => Promise<T>,
): Promise<T> {
  const path = join(project.local, CONVERSATIONS, `${digest([session_id, agent_id ?? ""])}.json`);
  const blank: Talk = { heard: nothingHeard(), greeted: false, pairing: false, echo: "", confirmed: false };
  const talk = readCache(path, TalkSchema) ?? blank;
  const before = JSON.stringify(talk);
  const result = await job(talk);
  if (JSON.stringify(talk) !== before) writeCache(path, talk);
  return result;
}
