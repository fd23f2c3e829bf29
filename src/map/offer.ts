/** When a conversation is sent a map unasked, and what it says. */
import { settingsIfOn } from "../proof/trust.ts";
import { digest } from "../system/digest.ts";
import type { Project } from "../system/project.ts";
import { prompt } from "../system/prompts.ts";
import { tokensOf } from "../system/text/wording.ts";
import { withIndexAsIs } from "./access.ts";
import { readTask } from "./ranking/task.ts";
import { wordsOf } from "./ranking/words.ts";
import { renderSurvey } from "./render.ts";
import { DEFAULT_LIMIT, type MappedFile, survey } from "./survey.ts";

/** Files by path, each with a digest of its outline. */
export type Shown = Readonly<Record<string, string>>;

export interface Conversation {
  /** What it has read, edited or mentioned, the latest last. */
  focus: readonly string[];
  /** The files in the maps that the model can still see. */
  shown: Shown;
}

/** Zero when no map is wanted. */
export function mapTokens(project: Project): number {
  return settingsIfOn(project)?.map.tokens ?? 0;
}

const LEADING = 3;
/** What people say to steer an agent. Any repository holds these words, and they name no task. */
const STEERING = new Set(
  wordsOf(`actually another approach check commit diff explain fail go help instead merge mean pass push ready retry
    revert run ship show start status summarise summarize test tell undo verify wait worked`),
);

export interface Offer {
  text: string;
  files: Shown;
}

/**
 * Undefined when the task has not changed: its words found nothing, or they lead where the model has already been led.
 * When `correcting` a map that came from an index that was behind, a file whose symbols have changed is news too.
 */
export function offerMap(project: Project, task: string, talk: Conversation, correcting = false): Offer | undefined {
  const tokens = mapTokens(project);
  const request = { task, focus: talk.focus, limit: Math.max(DEFAULT_LIMIT, Math.round(tokens / 100)) };
  const found = tokens > 0 ? withIndexAsIs(project, (db) => survey(project, db, request)) : undefined;
  const [best] = found?.files ?? [];
  if (!found?.matched || !best || !namesTask(task, best, Object.keys(talk.shown).length > 0)) return undefined;

  const outlines = new Map(found.files.map((file) => [file.path, outlineDigest(file)]));
  const current = new Set([...outlines].flatMap(([path, outline]) => (talk.shown[path] === outline ? path : [])));
  const leading = found.files.slice(0, LEADING).map(({ path }) => path);
  const unseen = leading.filter((path) => !Object.hasOwn(talk.shown, path));
  const outdated = correcting && leading.some((path) => !current.has(path) && !unseen.includes(path));
  if (!outdated && !unseen.includes(best.path) && unseen.length < 2) return undefined;
  const { text, paths } = renderSurvey(found, tokens - tokensOf(prompt("map/map", { files: "" })), current);
  const files = Object.fromEntries(paths.map((path) => [path, outlines.get(path) ?? ""]));
  return paths.length > 0 ? { text: prompt("map/map", { files: text }), files } : undefined;
}

/** Within a conversation one word makes a new task only when the best file, or something in it, is named by it. */
function namesTask(text: string, best: MappedFile, underWay: boolean): boolean {
  const { words, paths, symbols } = readTask(text);
  const telling = words.filter(({ word, weak }) => !weak && !STEERING.has(word));
  if (paths.length > 0 || telling.length >= (underWay ? 2 : 1)) return true;
  const names = [best.path, ...best.definitions.map(({ name }) => name)];
  const named = new Set(names.flatMap(wordsOf));
  return telling.some(({ word }) => named.has(word)) || (text.includes("`") && symbols.length > 0);
}

function outlineDigest({ definitions }: MappedFile): string {
  return digest(definitions.map(({ signature }) => signature).sort()).slice(0, 8);
}
