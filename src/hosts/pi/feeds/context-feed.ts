/** Brings the module notes to one Pi session. What was sent is read from the session, so it follows resumes and compaction. */

import type { ExtensionAPI, ExtensionContext, ToolResultEvent } from "@earendil-works/pi-coding-agent";
import { modeOf } from "../../../context/manifest.ts";
import { type Notes, openNotes } from "../../../context/notes.ts";
import { offerNotes } from "../../../context/offer.ts";
import { isOn } from "../../../proof/trust.ts";
import { errorText } from "../../../system/fault.ts";
import { lazily } from "../../../system/lazily.ts";
import type { Project } from "../../../system/project.ts";
import { toldIn } from "../session/conversation.ts";
import { Touched } from "../session/touched.ts";
import { tell } from "../ui/display.ts";

const CONTEXT_MESSAGE = "belay-context";

interface ContextMessage {
  customType: string;
  content: string;
  display: boolean;
  details: { v: 1; told: string[] };
}

export class ContextFeed {
  readonly #pi: ExtensionAPI;
  readonly #project: Project;
  readonly #touched = new Touched();
  /** As they were at the last prompt. Absent while Belay is off or they cannot be read. */
  #notes: Notes | undefined;
  #lastFault = "";

  constructor(pi: ExtensionAPI, project: Project) {
    this.#pi = pi;
    this.#project = project;
  }

  beginRequest(ctx: ExtensionContext): Promise<ContextMessage | undefined> {
    this.#notes = undefined;
    return this.#offer(ctx, () => {
      if (isOn(this.#project)) this.#notes = openNotes(this.#project);
      return [];
    });
  }

  noteCall(event: ToolResultEvent): undefined {
    if (this.#notes && modeOf(this.#notes.manifest) === "inject") this.#touched.note(event);
  }

  afterTurn(ctx: ExtensionContext): Promise<ContextMessage | undefined> {
    return this.#offer(ctx, () => this.#touched.take(this.#project, ctx));
  }

  async #offer(ctx: ExtensionContext, look: () => string[]): Promise<ContextMessage | undefined> {
    try {
      const touched = look();
      const notes = this.#notes;
      if (!notes) return undefined;
      const stale = async (): Promise<string[]> =>
        (await lazily(() => import("../../../context/staleness.ts"))).staleModules(this.#project, notes);
      const offer = await offerNotes(notes, { told: toldIn<string>(ctx, CONTEXT_MESSAGE), touched, stale });
      return (
        offer && {
          customType: CONTEXT_MESSAGE,
          content: offer.text,
          display: false,
          details: { v: 1, told: offer.told },
        }
      );
    } catch (fault) {
      const text = errorText(fault);
      if (text !== this.#lastFault) tell(this.#pi, ctx, `The module notes do not reach the model. ${text}`, "warning");
      this.#lastFault = text;
      return undefined;
    }
  }
}
