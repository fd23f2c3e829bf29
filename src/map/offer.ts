/** When a conversation is sent a map unasked, and what it says. */
import { join } from "node:path";
import { readTrust } from "../proof/trust.ts";
import { Fault } from "../system/fault.ts";
import { type Project, SETTINGS_PATH } from "../system/project.ts";
import { prompt } from "../system/prompts.ts";
import { mergeSettings, readSettingsFile } from "../system/settings.ts";
import { DEFAULT_SETTINGS } from "../system/settings-schema.ts";
import { withIndexAsIs } from "./access.ts";
import { type Rendering, renderSurvey, tokensOf } from "./render.ts";
import { DEFAULT_LIMIT, survey } from "./survey.ts";

export interface Conversation {
  /** What it has read, edited or mentioned, the latest last. */
  focus: readonly string[];
  /** The files in the maps that the model can still see. */
  shown: ReadonlySet<string>;
}

/** Zero when no map is wanted. A file that does not parse is reported by the workflow, and not again here. */
export function mapTokens(project: Project): number {
  try {
    if (!readTrust(project).on) return 0;
    const own = readSettingsFile(join(project.root, SETTINGS_PATH));
    return mergeSettings(readSettingsFile(project.userSettings), own).map.tokens;
  } catch (cause) {
    if (cause instanceof Fault) return DEFAULT_SETTINGS.map.tokens;
    throw cause;
  }
}

const LEADING = 3;

/** Undefined when the task has not changed: its words found nothing, or they lead where the model has already been led. */
export function offerMap(project: Project, task: string, { focus, shown }: Conversation): Rendering | undefined {
  const tokens = mapTokens(project);
  const limit = Math.max(DEFAULT_LIMIT, Math.round(tokens / 100));
  const found = tokens > 0 ? withIndexAsIs(project, (db) => survey(project, db, { task, focus, limit })) : undefined;
  if (!found?.matched) return undefined;
  const news = found.files.slice(0, LEADING).map(({ path }) => !shown.has(path));
  if (!news[0] && news.filter(Boolean).length < 2) return undefined;
  const { text, paths } = renderSurvey(found, tokens - tokensOf(prompt("map", { files: "" })), shown);
  return paths.length > 0 ? { text: prompt("map", { files: text }), paths } : undefined;
}
