/** Brings the map to one Pi session. A prompt never waits for the index: a map that is late follows after a later turn. */
import { setTimeout as sleep } from "node:timers/promises";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { withIndexAsIs } from "../../map/access.ts";
import { BackgroundIndex } from "../../map/background.ts";
import { mapTokens, offerMap } from "../../map/offer.ts";
import { renderSurvey } from "../../map/render.ts";
import { DEFAULT_LIMIT, survey } from "../../map/survey.ts";
import { Fault } from "../../system/fault.ts";
import type { Project } from "../../system/project.ts";
import { DEFAULT_SETTINGS } from "../../system/settings-schema.ts";
import { conversationOf, MAP_MESSAGE, type MapDetails, projectPaths } from "./conversation.ts";

const TOOL_WAIT_MS = 20_000;
const PLAN_WAIT_MS = 3_000;
const STORED_TASK_CHARS = 2_000;

export interface MapMessage {
  customType: string;
  content: string;
  display: boolean;
  details: MapDetails;
}

export class MapFeed {
  readonly #project: Project;
  readonly #index: BackgroundIndex;
  /** The index as it was when a map was last considered. */
  #considered = 0;

  constructor(project: Project) {
    this.#project = project;
    this.#index = new BackgroundIndex(project);
  }

  freshen(): void {
    if (mapTokens(this.#project) > 0) void this.#index.refresh();
  }

  offer(ctx: ExtensionContext, task: string, late = false): MapMessage | undefined {
    this.#considered = this.#index.generation;
    const conversation = conversationOf(this.#project, ctx);
    // After compaction, "go on" means the task that the lost map was for.
    const tasks =
      Object.keys(conversation.shown).length === 0 && conversation.lastTask ? [task, conversation.lastTask] : [task];
    for (const one of tasks) {
      const map = offerMap(this.#project, one, conversation, late);
      if (!map) continue;
      const details = { task: one.slice(0, STORED_TASK_CHARS), files: map.files };
      return { customType: MAP_MESSAGE, content: map.text, display: false, details };
    }
    return undefined;
  }

  get hasNews(): boolean {
    return this.#index.generation !== this.#considered;
  }

  /** A plan is compared with the history, which is worth a short wait. */
  async beforePlan(): Promise<void> {
    if (mapTokens(this.#project) > 0) await this.#waitForIndex(PLAN_WAIT_MS);
  }

  async lookUp(ctx: ExtensionContext, input: { query?: string; paths?: string[] }): Promise<string> {
    const project = this.#project;
    await this.#waitForIndex(TOOL_WAIT_MS, ctx.signal);
    const { fault } = this.#index;
    const request = {
      task: input.query ?? "",
      paths: projectPaths(project, ctx, input.paths ?? []),
      focus: conversationOf(project, ctx).focus,
      limit: DEFAULT_LIMIT,
    };
    const found = withIndexAsIs(project, (db) => survey(project, db, request));
    if (!found) throw new Fault(`There is no map. ${fault ?? "It is still being built."} Search with \`git grep\`.`);
    // The answer about a symbol is at the top, and a long list of files would only bury it.
    if (found.symbol && request.paths.length === 0) found.files.splice(3);
    if (fault) found.notes.push(`It may be out of date: ${fault}`);
    const tokens = Math.max(mapTokens(project), DEFAULT_SETTINGS.map.tokens);
    return renderSurvey(found, request.paths.length > 0 ? 2 * tokens : tokens).text;
  }

  async #waitForIndex(ms: number, signal?: AbortSignal): Promise<void> {
    const timeUp = sleep(ms, undefined, { ref: false, signal }).catch(() => {});
    await Promise.race([this.#index.refresh(), timeUp]);
  }

  close(): Promise<void> {
    return this.#index.close();
  }
}
