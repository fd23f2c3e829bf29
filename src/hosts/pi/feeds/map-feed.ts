/** Brings the map to one Pi session. A prompt never waits for the index: a map that is late follows after a later turn. */
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { BackgroundIndex } from "../../../map/background.ts";
import { lookUp } from "../../../map/look-up.ts";
import { mapTokens, offerMap } from "../../../map/offer.ts";
import type { Project } from "../../../system/project.ts";
import { conversationOf, MAP_MESSAGE, type MapDetails, projectPaths } from "../session/conversation.ts";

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
    if (mapTokens(this.#project) > 0) await this.#index.refreshWithin(PLAN_WAIT_MS);
  }

  lookUp(ctx: ExtensionContext, input: { query?: string; paths?: string[] }): Promise<string> {
    const project = this.#project;
    const paths = projectPaths(project, ctx, input.paths ?? []);
    const { focus } = conversationOf(project, ctx);
    return lookUp(project, this.#index, { task: input.query ?? "", paths, focus }, ctx.signal);
  }

  close(): Promise<void> {
    return this.#index.close();
  }
}
