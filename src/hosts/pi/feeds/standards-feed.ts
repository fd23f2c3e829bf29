/** Brings the kept rules to one Pi session. What was sent is read from the session, so it follows resumes, branches and compaction. */

import type {
  BeforeAgentStartEvent,
  ExtensionAPI,
  ExtensionContext,
  ToolResultEvent,
} from "@earendil-works/pi-coding-agent";
import { readTrust } from "../../../proof/trust.ts";
import { askAboutRules } from "../../../standards/decide.ts";
import { type Found, findNested } from "../../../standards/find.ts";
import { type Occasion, offerRules, type Told } from "../../../standards/offer.ts";
import type { Rule } from "../../../standards/rule.ts";
import { type Survey, surveyStandards } from "../../../standards/survey.ts";
import { errorText } from "../../../system/fault.ts";
import type { Project } from "../../../system/project.ts";
import { bullets, listOf } from "../../../system/text/wording.ts";
import { toldIn } from "../session/conversation.ts";
import { Touched } from "../session/touched.ts";
import { dialogOf } from "../ui/dialog.ts";
import { tell } from "../ui/display.ts";

const STANDARDS_MESSAGE = "belay-standards";

interface StandardsMessage {
  customType: string;
  content: string;
  display: boolean;
  details: { v: 1; told: Told[] };
}

export class StandardsFeed {
  readonly #pi: ExtensionAPI;
  readonly #project: Project;
  readonly #asked = new Set<string>();
  readonly #warned = new Set<string>();
  #nested: Found | undefined;
  /** As they were at the last prompt. Absent while Belay is off or they cannot be read. */
  #rules: Rule[] | undefined;
  readonly #touched = new Touched();

  constructor(pi: ExtensionAPI, project: Project) {
    this.#pi = pi;
    this.#project = project;
  }

  async beginRequest(event: BeforeAgentStartEvent, ctx: ExtensionContext): Promise<StandardsMessage | undefined> {
    const project = this.#project;
    this.#rules = undefined;
    try {
      if (!readTrust(project).on) return undefined;
      const dialog = event.messageType === "user" ? dialogOf(this.#pi, ctx, undefined) : undefined;
      if (dialog) this.#nested ??= await findNested(project);
      const surroundings = { cwd: ctx.cwd, loaded: event.systemPromptOptions.contextFiles, nested: this.#nested };
      const survey = (): Survey => surveyStandards(project, surroundings);
      const { rules, problems } = dialog ? await askAboutRules(project, dialog, survey, this.#asked) : survey();
      this.#rules = rules;
      this.#warn(ctx, problems);
      return this.#offer(ctx, { words: event.messageType === "user" ? event.prompt : "" });
    } catch (fault) {
      return this.#warn(ctx, [errorText(fault)]);
    }
  }

  noteCall(event: ToolResultEvent): undefined {
    if (this.#rules?.some(({ status }) => status === "kept")) this.#touched.note(event);
  }

  afterTurn(ctx: ExtensionContext): StandardsMessage | undefined {
    if (!this.#rules?.some(({ status }) => status === "kept")) return undefined;
    try {
      return this.#offer(ctx, { touched: this.#touched.take(this.#project, ctx) });
    } catch (fault) {
      return this.#warn(ctx, [errorText(fault)]);
    }
  }

  #offer(ctx: ExtensionContext, occasion: Omit<Occasion, "told">): StandardsMessage | undefined {
    const offer = this.#rules && offerRules(this.#rules, { ...occasion, told: toldIn<Told>(ctx, STANDARDS_MESSAGE) });
    if (!offer) return undefined;
    if (offer.leftOut.length > 0) {
      this.#warn(ctx, [`There was no room for ${listOf(offer.leftOut)}. The model is told to read what was left out.`]);
    }
    return { customType: STANDARDS_MESSAGE, content: offer.text, display: false, details: { v: 1, told: offer.told } };
  }

  #warn(ctx: ExtensionContext, problems: readonly string[]): undefined {
    const fresh = problems.filter((problem) => !this.#warned.has(problem));
    for (const problem of fresh) this.#warned.add(problem);
    if (fresh.length > 0) tell(this.#pi, ctx, `Not every rule reaches the model:\n${bullets(fresh)}`, "warning");
  }
}
