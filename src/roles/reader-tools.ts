/** All that a reader can do to a project. */

import { setTimeout as sleep } from "node:timers/promises";
import { Type } from "typebox";
import type { BackgroundIndex } from "../map/background.ts";
import type { Survey } from "../map/survey.ts";
import { Fault } from "../system/fault.ts";
import { lazily } from "../system/lazily.ts";
import type { Project } from "../system/project.ts";
import { prompt } from "../system/prompts.ts";
import { type Redact, redactorFor } from "../system/secrets/redact.ts";
import { DEFAULT_SETTINGS } from "../system/settings/schema.ts";
import { confine, leaves } from "./confine.ts";
import type { Tool } from "./models.ts";
import { type Documents, listTool, type Redactor, readTool } from "./reader-files.ts";
import { searchTool } from "./reader-search.ts";

const MAP_WAIT_MS = 20_000;
const MAX_MAP_PATHS = 20;

export interface Sight {
  /** What it reads in place of the working tree. The map stays that of the working tree. */
  checkout?: Project | undefined;
  /** Texts that it may read and cite though they are in neither. */
  documents?: Documents | undefined;
}

export class ReaderTools {
  readonly #project: Project;
  #index: Promise<BackgroundIndex> | undefined;

  constructor(project: Project) {
    this.#project = project;
  }

  /** For one reader. It knows the env files of the working tree, which a checkout may lack. */
  redactor(): Redactor {
    let made: Promise<Redact> | undefined;
    return () => (made ??= redactorFor(this.#project));
  }

  with({ documents, checkout: project = this.#project }: Sight = {}, redactor = this.redactor()): Tool[] {
    const map: Tool = {
      name: "belay_map",
      description: prompt("session/tools/map"),
      parameters: Type.Object({
        query: Type.Optional(Type.String()),
        paths: Type.Optional(Type.Array(Type.String(), { maxItems: MAX_MAP_PATHS })),
      }),
      run: (input, signal) => this.#map(input, signal),
    };
    return [readTool(project, redactor, documents), listTool(project), searchTool(project, redactor), map];
  }

  async #map(input: { query?: string; paths?: string[] }, signal: AbortSignal): Promise<string> {
    const project = this.#project;
    const paths = await Promise.all((input.paths ?? []).map(async (path) => (await confine(project, path)) || "."));
    this.#index ??= lazily(() => import("../map/background.ts")).then((map) => new map.BackgroundIndex(project));
    const index = await this.#index;
    const { withIndexAsIs } = await lazily(() => import("../map/access.ts"));
    const { DEFAULT_LIMIT, survey } = await lazily(() => import("../map/survey.ts"));
    const { renderSurvey } = await lazily(() => import("../map/render.ts"));
    await Promise.race([index.refresh(), sleep(MAP_WAIT_MS, undefined, { ref: false, signal }).catch(() => {})]);
    const request = { task: input.query ?? "", paths, limit: DEFAULT_LIMIT };
    const found = withIndexAsIs(project, (db) => survey(project, db, request));
    if (!found) throw new Fault(`There is no map. ${index.fault ?? "It is still being built."} Use search.`);
    if (index.fault) found.notes.push(`It may be out of date: ${index.fault}`);
    return renderSurvey(withinProject(found), 2 * DEFAULT_SETTINGS.map.tokens).text;
  }

  async close(): Promise<void> {
    await (await this.#index)?.close();
  }
}

/** The index covers the whole repository, of which the project may be one folder. */
function withinProject({ files, symbol, ...rest }: Survey): Survey {
  const inside = (paths: string[]): string[] => paths.filter((path) => !leaves(path));
  return {
    ...rest,
    symbol:
      symbol && inside(symbol.definedAt).length > 0
        ? { ...symbol, definedAt: inside(symbol.definedAt), usedBy: inside(symbol.usedBy) }
        : undefined,
    files: files
      .filter(({ path }) => !leaves(path))
      .map(({ tests, links, ...file }) => ({
        ...file,
        tests: inside(tests),
        links: links && {
          imports: inside(links.imports),
          importedBy: inside(links.importedBy),
          changesWith: inside(links.changesWith),
        },
      })),
  };
}
