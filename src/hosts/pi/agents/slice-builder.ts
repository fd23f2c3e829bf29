/** The agent of an unattended run: a fresh Pi in a slice's worktree. Pi itself is loaded here only when something needs it. */
import type { ChildProcess } from "node:child_process";
import { cpSync, existsSync, mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { AssistantMessage, Usage } from "@earendil-works/pi-ai";
import type { JsonAgentSessionEvent } from "@earendil-works/pi-coding-agent";
import { withFreshIndex } from "../../../map/access.ts";
import { indexPath } from "../../../map/database.ts";
import { mapTokens } from "../../../map/offer.ts";
import { activity } from "../../../roles/reader.ts";
import { type AgentTask, type Breakdown, type Builder, queue } from "../../../runner/context.ts";
import { removedCopyOf } from "../../../skills/local.ts";
import { consentPath } from "../../../standards/places.ts";
import { lazily } from "../../../system/lazily.ts";
import type { Project } from "../../../system/project.ts";
import { type Job, runPi, startSpare } from "./worker-process.ts";

/** Those that every finish needs, and that are slow to load. */
const LIBRARIES = ["execa", "mdast-util-from-markdown", "proper-lockfile", "picomatch", "jsonc-parser", "unbash"];

/** `ownPi` says that `startPi` starts the Pi that is installed with Belay, whose code can then be loaded ahead. */
export function piBuilder(project: Project, startPi: readonly string[], ownPi: boolean): Builder & { close(): void } {
  const spares: ChildProcess[] = [];
  // Loading code is much of what a slice costs beyond its model, and can be done while the last slice lands.
  const prepare = (): void => {
    if (!ownPi || spares.length > 0) return;
    const pi = new URL("bundle/index.js", import.meta.resolve("@earendil-works/pi-coding-agent"));
    spares.push(startSpare([pi.href, ...LIBRARIES.map((name) => import.meta.resolve(name))]));
  };
  const inTurn = queue();
  let trust: Promise<string[]> | undefined;
  return {
    async equip(worktree) {
      prepare();
      const skillsOf = (place: Project): string => dirname(removedCopyOf(place, ""));
      for (const pathOf of [consentPath, skillsOf])
        if (existsSync(pathOf(project))) cpSync(pathOf(project), pathOf(worktree), { recursive: true });
      // The map is a help and never a need.
      if (mapTokens(project) > 0) await inTurn(() => copyIndex(project, worktree)).catch(() => {});
    },
    async work(task) {
      trust ??= trustFlags(project);
      const model = task.model ? ["--model", task.model] : [];
      const args = [...startPi, ...(await trust), ...model, "--session", task.session];
      return work(task, { args, spare: spares.pop() }, prepare);
    },
    close() {
      for (const spare of spares.splice(0)) if (spare.connected) spare.disconnect();
    },
  };
}

async function copyIndex(project: Project, worktree: Project): Promise<void> {
  const copy = indexPath(worktree);
  await withFreshIndex(project, {}, (db) => {
    rmSync(dirname(copy), { recursive: true, force: true });
    mkdirSync(dirname(copy), { recursive: true });
    db.run("VACUUM INTO ?", copy);
  });
  // Or Pi would start a process just to find that nothing has changed.
  await withFreshIndex(worktree, {}, () => {});
}

/** Pi knows trust by folder, and a slice's worktree is the same project in another one. */
async function trustFlags({ root, userSettings }: Project): Promise<string[]> {
  const agentDir = dirname(dirname(userSettings));
  if (!existsSync(join(agentDir, "trust.json"))) return [];
  const { ProjectTrustStore } = await lazily(() => import("@earendil-works/pi-coding-agent"));
  const trusted = new ProjectTrustStore(agentDir).get(root);
  return typeof trusted === "boolean" ? [trusted ? "--approve" : "--no-approve"] : [];
}

async function work(
  task: AgentTask,
  start: Pick<Job, "args" | "spare">,
  onFinish: () => void,
): Promise<Breakdown | undefined> {
  let last: AssistantMessage | undefined;
  let settled = false;
  const charge = (usage: Usage | undefined, by: { provider: string; model: string } | undefined = last): void => {
    if (!usage || !by || (usage.totalTokens === 0 && usage.cost.total === 0)) return;
    const { input, output, cacheRead, cacheWrite, cost } = usage;
    task.used(`${by.provider}/${by.model}`, { input, output, cacheRead, cacheWrite, dollars: cost.total });
  };
  const onEvent = (event: JsonAgentSessionEvent): void => {
    if (event.type === "tool_execution_start" && event.toolName === "belay_finish") onFinish();
    if (event.type === "turn_start" && task.mayGoOn()) task.doing("thinking");
    else if (event.type === "tool_execution_start") task.doing(activity(event.toolName, event.args ?? {}));
    else if (event.type === "compaction_end") charge(event.result?.usage);
    else if (event.type === "entry_appended" && event.entry.type === "usage") charge(event.entry.usage, event.entry);
    else if (event.type === "agent_settled") settled = true;
    else if (event.type === "message_end") {
      if (event.message.role === "assistant") last = event.message;
      if (event.message.role === "assistant" || event.message.role === "toolResult") charge(event.message.usage);
    }
  };
  const { worktree, prompt, signal } = task;
  const env = { ...worktree.commandEnv, BELAY_RUN: worktree.root };
  const exit = await runPi({ ...start, cwd: worktree.root, env, prompt, signal, onEvent });
  if (!settled || !last) return { reason: exit, transient: last !== undefined };
  if (last.stopReason !== "error") return undefined;
  const { isRetryableAssistantError } = await lazily(() => import("@earendil-works/pi-ai"));
  return { reason: last.errorMessage ?? "the provider failed", transient: isRetryableAssistantError(last) };
}
