/** `belay_map`, answered from an index that another process keeps fresh. */
import { Fault } from "../system/fault.ts";
import type { Project } from "../system/project.ts";
import { DEFAULT_SETTINGS } from "../system/settings/schema.ts";
import { withIndexAsIs } from "./access.ts";
import type { BackgroundIndex } from "./background.ts";
import { mapTokens } from "./offer.ts";
import { renderSurvey } from "./render.ts";
import { DEFAULT_LIMIT, survey } from "./survey.ts";

const WAIT_MS = 20_000;

export async function lookUp(
  project: Project,
  index: BackgroundIndex,
  request: { task: string; paths: string[]; focus: readonly string[] },
  signal: AbortSignal | undefined,
): Promise<string> {
  await index.refreshWithin(WAIT_MS, signal);
  const { fault } = index;
  const found = withIndexAsIs(project, (db) => survey(project, db, { ...request, limit: DEFAULT_LIMIT }));
  if (!found) throw new Fault(`There is no map. ${fault ?? "It is still being built."} Search with \`git grep\`.`);
  // The answer about a symbol is at the top, and a long list of files would only bury it.
  if (found.symbol && request.paths.length === 0) found.files.splice(3);
  if (fault) found.notes.push(`It may be out of date: ${fault}`);
  const tokens = Math.max(mapTokens(project), DEFAULT_SETTINGS.map.tokens);
  return renderSurvey(found, request.paths.length > 0 ? 2 * tokens : tokens).text;
}
