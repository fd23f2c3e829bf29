/** Runs the use case behind each tool, and words its result. */

import { resolve } from "node:path";
import { type CallToolResult, ErrorCode, McpError, type Tool } from "@modelcontextprotocol/sdk/types.js";
import { type Static, type TObject, Type } from "typebox";
import { BackgroundIndex } from "../../map/background.ts";
import { lookUp } from "../../map/look-up.ts";
import { settingsIfOn } from "../../proof/trust.ts";
import type { RoleAgents } from "../../roles/role-agents.ts";
import { locate } from "../../scope/locate.ts";
import { nothingHeard, withMemoryAndNotes } from "../../session/briefing/news.ts";
import type { Call } from "../../session/guards/admit-call.ts";
import { guidanceFor } from "../../session/guards/pairing.ts";
import { GATED, TOOLS, type ToolSpec, toolSpec } from "../../session/tools/specs.ts";
import { errorText } from "../../system/fault.ts";
import { lazily } from "../../system/lazily.ts";
import { prompt } from "../../system/prompts.ts";
import { firstProblem } from "../../system/schema.ts";
import { type Actor, done, type Outcome, refused } from "../../work/actor.ts";
import { admitByApproval } from "../../work/finish/open-slice.ts";
import { footer } from "../../work/status/describe.ts";
import type { Report } from "../../work/status/status.ts";
import { syncAndLoad } from "../../work/status/work-state.ts";
import type { McpSession } from "./mcp-session.ts";

const STATUS = toolSpec(
  "Status",
  Type.Object({
    request: Type.Optional(
      Type.String({
        description: "The user's new message. Give it only before you edit: what has changed until then is theirs",
      }),
    ),
  }),
);
const READ_ONLY = [STATUS.name, TOOLS.map.name];

interface Entry {
  spec: ToolSpec;
  run(actor: Actor, input: unknown): Promise<Outcome>;
}

function entry<P extends TObject>(spec: ToolSpec<P>, run: (actor: Actor, input: Static<P>) => Promise<Outcome>): Entry {
  return { spec, run: (actor, input) => run(actor, input as Static<P>) };
}

export function listTools(withRoles: boolean): Tool[] {
  const specs: ToolSpec[] = [...Object.values(TOOLS), STATUS];
  return specs
    .filter((spec) => withRoles || spec !== TOOLS.delegate)
    .map(({ name, label, description, parameters }) => ({
      name,
      title: label,
      description,
      inputSchema: { ...parameters },
      annotations: { readOnlyHint: READ_ONLY.includes(name), destructiveHint: false, openWorldHint: false },
      // Claude Code would otherwise keep the tool from the model until it searches for it.
      _meta: { "anthropic/alwaysLoad": true },
    }));
}

export class ToolRuns {
  readonly #session: McpSession;
  readonly #index: BackgroundIndex;
  readonly #entries: Entry[];
  #roleAgents: Promise<RoleAgents & { close(): Promise<void> }> | undefined;

  constructor(session: McpSession) {
    const { project } = session;
    this.#session = session;
    this.#index = new BackgroundIndex(project);
    this.#entries = [
      entry(TOOLS.plan, (actor, input) => session.plan(actor, input)),
      entry(TOOLS.verify, (actor) => session.verify(actor)),
      entry(TOOLS.finish, (actor, input) => session.finish(actor, input)),
      entry(TOOLS.ask, (actor, input) => session.ask(actor, input)),
      entry(TOOLS.note, (actor, input) => session.note(actor, input, settingsIfOn(project)?.style === "pair")),
      entry(TOOLS.map, (actor, input) => this.#map(actor, input)),
      entry(TOOLS.delegate, (actor, input) => session.delegate(actor, input)),
      entry(STATUS, (actor, { request = "" }) => this.#status(actor, request)),
    ];
  }

  /** One call at a time. */
  async run(id: string, name: string, input: unknown, caller: Actor): Promise<CallToolResult> {
    const session = this.#session;
    const found = this.#entries.find(({ spec }) => spec.name === name);
    if (!found) throw new McpError(ErrorCode.InvalidParams, `There is no tool ${name}.`);
    const problem = firstProblem(found.spec.parameters, input);
    if (problem) return failure(`Nothing was done: ${problem.cause}. Correct that and call ${name} again.`);

    const actor: Actor = {
      ...caller,
      guest: true,
      roleAgents: () => this.#hire(),
      admit: admitByApproval(session.project, caller),
    };
    const call: Call = GATED.includes(name) ? { id, kind: "workflow", tool: name } : { id, kind: "unknown" };
    const { request } = (found.spec === STATUS ? input : {}) as { request?: string };
    const notes = request ? await session.hearRequest(actor, request).catch((cause) => [errorText(cause)]) : [];
    const refusal = await session.begin(actor, call);
    if (refusal) return failure(refusal);
    const outcome = await found.run(actor, input).catch((cause) => refused(errorText(cause)));
    const report = await session.end(call);
    // A briefing ends with the state already.
    const last =
      found.spec === STATUS && report.status.state !== "idle" && outcome.ok ? "" : footer(report, outcome.covers);
    const text = `${[...notes, outcome.text, last].filter(Boolean).join("\n\n")}${this.#wayBack(report)}`;
    return { content: [{ type: "text", text }], isError: !outcome.ok };
  }

  /** Here the person has no status line, and hears of their move only from the model. */
  #wayBack({ status, blockers }: Report): string {
    if (blockers.some(({ clearedBy }) => clearedBy === "reply"))
      return this.#session.hooked ? "" : `\n${prompt("hosts/guests/resume")}`;
    return status.state === "waiting" ? `\n${prompt("hosts/guests/waits", { next: status.next })}` : "";
  }

  /** One server outlives many conversations, so it tells all. */
  async #status(actor: Actor, task: string): Promise<Outcome> {
    const session = this.#session;
    const [state, heard] = [await syncAndLoad(session.project), nothingHeard()];
    const pairs = state.on && state.settings.style === "pair" && !session.hooked;
    const pairing = guidanceFor({ pairing: pairs, discussing: false, confirmed: false });
    const news = await session.brief(state, actor, heard, { present: false, pairing });
    return done((await withMemoryAndNotes(state, heard, { task, resumed: false }, news)).filter(Boolean).join("\n\n"));
  }

  async #map({ signal }: Actor, { query = "", paths = [] }: { query?: string; paths?: string[] }): Promise<Outcome> {
    const { project } = this.#session;
    const inside = paths.map((path) => {
      const place = locate(project, resolve(project.root, path));
      return place.kind === "project" ? place.path : path;
    });
    return done(await lookUp(project, this.#index, { task: query, paths: inside, focus: [] }, signal));
  }

  #hire(): Promise<RoleAgents> {
    this.#roleAgents ??= lazily(() => import("./role-agents.ts")).then(({ standaloneRoleAgents }) =>
      standaloneRoleAgents(this.#session.project),
    );
    return this.#roleAgents;
  }

  async close(): Promise<void> {
    await this.#index.close();
    await (await this.#roleAgents)?.close();
    await this.#session.tracker.rest({ leaving: true });
  }
}

export function failure(text: string): CallToolResult {
  return { content: [{ type: "text", text }], isError: true };
}
