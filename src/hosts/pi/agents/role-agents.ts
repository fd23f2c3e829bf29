/** The roles' agents in one Pi session. */

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Readers } from "../../../roles/readers.ts";
import type { RoleAgents } from "../../../roles/role-agents.ts";
import { Team } from "../../../roles/team.ts";
import { Fault } from "../../../system/fault.ts";
import type { Program } from "../../../system/process/jobs.ts";
import type { Project } from "../../../system/project.ts";
import { type Bill, nameOf, piModels } from "./reader-models.ts";
import { type ModelSource, piReaders } from "./readers.ts";
import { Worker } from "./worker.ts";
import { launchOf, PI_ENTRY } from "./worker-launch.ts";

export class PiRoleAgents {
  readonly #pi: ExtensionAPI;
  readonly #project: Project;
  readonly #team: Team;
  #closed = false;

  constructor(pi: ExtensionAPI, project: Project) {
    this.#pi = pi;
    this.#project = project;
    this.#team = new Team(project);
  }

  for(ctx: ExtensionContext): RoleAgents {
    const { registry, main, bill } = this.#source(ctx);
    return this.#team.roleAgents(
      piModels(registry, main, bill),
      (assignment) => new Worker(this.#project, assignment, launchOf(this.#pi, ctx), bill),
    );
  }

  readers(ctx: ExtensionContext, model?: string): Readers {
    return piReaders(this.#project, this.#source(ctx), model);
  }

  /** Another Pi, which runs one `/belay` command and ends. */
  async relaunch(ctx: ExtensionContext, words: readonly string[]): Promise<Program> {
    if (process.versions.bun) throw new Fault("A background job needs Pi running on Node. Add --wait.");
    // With no model Pi has a placeholder, which another Pi would refuse. Another agent may be the one that reads.
    const main = ctx.modelRegistry.getAvailable().length > 0 ? this.#source(ctx).main : undefined;
    const args = [...(await launchOf(this.#pi, ctx).args(main)), "--no-session", "-p", `/belay ${words.join(" ")}`];
    return { file: process.execPath, args: [PI_ENTRY], env: { BELAY_WORKER_ARGS: JSON.stringify(args) } };
  }

  #source(ctx: ExtensionContext): Required<ModelSource> {
    const bill: Bill = (note, { provider, model, usage }) => {
      // Pi refuses every call once its session is over.
      if (!this.#closed && (usage.totalTokens > 0 || usage.cost.total > 0))
        this.#pi.appendUsage({ kind: "subagent", provider, model, usage, note });
    };
    const main = ctx.model && { model: nameOf(ctx.model), thinking: this.#pi.getThinkingLevel() };
    return { registry: ctx.modelRegistry, main, bill };
  }

  async close(): Promise<void> {
    await this.#team.close();
    this.#closed = true;
  }
}
