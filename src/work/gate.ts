/** Lets a tool call through, or says why not. Belay's own faults never stop one. */
import { spawnSync } from "node:child_process";
import { pendingOperation } from "../proof/commit.ts";
import { isOwnFile } from "../proof/own-files.ts";
import { judgeShell, type ShellVerdict } from "../proof/shell-guard.ts";
import { readTrust } from "../proof/trust.ts";
import { locate } from "../scope/locate.ts";
import { Fault } from "../system/fault.ts";
import { isIgnored, type Project } from "../system/project.ts";
import type { Actor } from "./actor.ts";
import { confirmChecks } from "./confirm-checks.ts";
import { judgeWrite, STATE_REFUSAL, shellRefusal } from "./guard.ts";
import { firstOf } from "./obstacles.ts";
import { widenSlice } from "./planning.ts";
import { awaitsTrust, type View } from "./view.ts";
import type { Watch } from "./watch.ts";

export type Call = { id: string } & (
  | { kind: "write"; path: string }
  | { kind: "shell"; command: string; cwd: string }
  /** One of Belay's own tools that changes state. */
  | { kind: "workflow"; tool: string }
  /** A tool of another extension, which may or may not write. */
  | { kind: "unknown" }
);

export function judgeCommand(project: Project, command: string, cwd: string): ShellVerdict {
  return judgeShell(command, {
    cwd,
    top: project.hasGit ? project.repo.top : undefined,
    concluding: () => pendingOperation(project) !== undefined,
    alias: (name) =>
      spawnSync("git", ["config", "--get", `alias.${name}`], {
        cwd: project.repo.top,
        encoding: "utf8",
        timeout: 5_000,
      }).stdout?.trim() || undefined,
  });
}

/** Returns the reason for refusing the call, if any. A fault in tracking it is thrown, and the call may go ahead. */
export async function admitCall(watch: Watch, actor: Actor, call: Call): Promise<string | undefined> {
  const { project } = watch;
  const verdict = call.kind === "shell" ? judgeCommand(project, call.command, call.cwd) : undefined;
  const target = call.kind === "write" ? locate(project, call.path) : undefined;
  if (verdict?.kind === "read" || target?.kind === "elsewhere") return undefined;
  const forbidden = target?.kind === "belay-state" ? STATE_REFUSAL : verdict && shellRefusal(verdict);
  if ((forbidden || !watch.writing) && !isOn(project)) return undefined;
  if (forbidden) return forbidden;

  let view = await watch.enter();
  while ("rival" in view) {
    if (call.kind === "unknown") return undefined;
    const { rival } = view;
    const answer = await actor.dialog?.choose({
      title: `Another agent (process ${rival.pid}) is writing in this worktree.`,
      options: { read: "Only read here", take: "Take over its work" },
    });
    if (answer !== "take") {
      return `Another agent (process ${rival.pid}) is writing in this worktree, so you may only read. Tell the user: they can close it, use another worktree, or run \`/belay takeover\` here.`;
    }
    view = await watch.enter({ takeOver: true });
  }

  if (!view.on) return undefined;
  const edits = call.kind === "shell" || (target?.kind === "project" && !isOwnFile(target.path));
  const pause = edits && view.work?.paused && firstOf(view, ["paused"]);
  if (pause) return `Not done. ${pause.reason}\nNext: ${pause.model}`;
  if (actor.auto && awaitsTrust(view) && view.problems.length === 0) await confirmChecks(view, actor);
  const refusal = target?.kind === "project" ? await refuseWrite(view, actor, target.path) : undefined;
  if (!refusal) watch.beginCall(call.id, call.kind !== "write");
  return refusal;
}

/** A damaged record of trust must not switch the guards off. */
function isOn(project: Project): boolean {
  try {
    return readTrust(project).on;
  } catch (cause) {
    if (cause instanceof Fault) return true;
    throw cause;
  }
}

async function refuseWrite(view: View, actor: Actor, path: string): Promise<string | undefined> {
  const verdict = judgeWrite(view, path);
  if (verdict.kind === "allow" || (verdict.kind === "outside" && !actor.dialog)) return undefined;
  const { project, slice } = view;
  if (await isIgnored(project, path)) return undefined;
  if (verdict.kind === "refuse") return verdict.reason;

  const answer = await actor.dialog?.choose({
    title: `${path} is outside slice ${slice?.id}. Let the agent change it?`,
    options: { add: "Allow, and add it to the slice", once: "Allow once, as drift", deny: "Deny" },
  });
  if (answer === "add") await widenSlice(view, [path]);
  if (answer === "add" || answer === "once") return undefined;
  return `The user did not allow a change to ${path}, which is outside slice ${slice?.id}. Stay within ${slice?.files.join(", ")}, or say why it is needed with belay_ask.`;
}
