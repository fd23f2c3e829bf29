/** Follows one agent between its project and the other worktrees of that repository. */
import { existsSync } from "node:fs";
import type { Guest } from "../../session/guests.ts";
import { WORKTREE_ARGUMENT } from "../../session/tools/specs.ts";
import { findProject, type Project } from "../../system/project.ts";
import { isOwnTool } from "./calls.ts";
import type { HookEvent, HookHost } from "./events.ts";
import { HookSession } from "./hook-session.ts";
import type { Reply } from "./reply.ts";

export class HookSessions {
  readonly #open: (project: Project) => HookSession;
  readonly #home: HookSession;
  /** By the folders that the agent has stood in. */
  readonly #sessions = new Map<string, HookSession>();

  constructor(home: Project, host: HookHost, self: Guest, id: string) {
    this.#open = (project) => new HookSession(project, host, self, id);
    this.#home = this.#open(home);
  }

  get gone(): boolean {
    return !existsSync(this.#home.project.root);
  }

  async hear(event: HookEvent, signal: AbortSignal): Promise<Reply> {
    const session = await this.#at(event.cwd);
    // A subagent in a worktree of its own ends unannounced.
    if (["UserPromptSubmit", "SessionEnd"].includes(event.hook_event_name)) await this.leave(session);
    const reply = await session.hear(event, signal);
    // The agent's server was started in its project, and cannot know that it has moved.
    const redirects = session !== this.#home && event.hook_event_name === "PreToolUse" && isOwnTool(event);
    return redirects ? { ...reply, input: { ...event.tool_input, [WORKTREE_ARGUMENT]: session.project.root } } : reply;
  }

  /** If this fails, the lock is recovered once this process is gone. */
  async leave(except?: HookSession): Promise<void> {
    for (const session of this.#live()) if (session !== except) await session.leave().catch(() => {});
  }

  #live(): HookSession[] {
    return [...new Set([this.#home, ...this.#sessions.values()])].filter(({ project }) => existsSync(project.root));
  }

  /** A folder of any other repository is only somewhere that the agent looks. */
  async #at(cwd: string): Promise<HookSession> {
    const known = this.#sessions.get(cwd);
    if (known) return known;
    const home = this.#home.project;
    const found = cwd === home.root ? home : await findProject(cwd).catch(() => home);
    const project = found.commonDir === home.commonDir && found.worktree !== home.worktree ? found : home;
    const session = this.#live().find((other) => other.project.root === project.root) ?? this.#open(project);
    this.#sessions.set(cwd, session);
    return session;
  }
}
