/** Lets a tool call through, or says why not. Belay's own faults never stop one. */

import { isOwnFile } from "../../proof/snapshot/own-files.ts";
import { isOn } from "../../proof/trust.ts";
import { outside } from "../../scope/bounds.ts";
import { widened } from "../../scope/declared.ts";
import { locate } from "../../scope/locate.ts";
import { lazily } from "../../system/lazily.ts";
import { isScopedWorker } from "../../system/package.ts";
import { isIgnored, isSliceWorktree } from "../../system/project.ts";
import { prompt } from "../../system/prompts.ts";
import { listOf, shorten } from "../../system/text/wording.ts";
import type { Actor } from "../../work/actor.ts";
import { confirmByPolicy } from "../../work/approval/confirm-checks.ts";
import { passOver } from "../../work/approval/take-up.ts";
import { isUnclaimedPlan } from "../../work/journal/work.ts";
import { findBlocker } from "../../work/status/blockers.ts";
import { strictNeed } from "../../work/status/strict.ts";
import type { WorkState } from "../../work/status/work-state.ts";
import type { ChangeTracker } from "../change-tracker.ts";
import { type AtRisk, altersSharedRepository, describeRisk, usersWorkAtRisk } from "./discards.ts";
import { judgeCommand } from "./judge-command.ts";
import { judgeWrite, STATE_REFUSAL, shellRefusal } from "./rules.ts";
import { readsSource } from "./source-reads.ts";

export type Call = { id: string } & (
  | { kind: "write"; path: string; text?: () => string }
  | { kind: "shell"; command: string; cwd: string }
  /** One of Belay's own tools that changes state. */
  | { kind: "workflow"; tool: string }
  /** A tool of another extension, which may or may not write. */
  | { kind: "unknown" }
);

/** Returns the reason for refusing the call, if any. A fault in tracking it is thrown, and the call may go ahead. */
export async function admitCall(tracker: ChangeTracker, actor: Actor, call: Call): Promise<string | undefined> {
  const { project } = tracker;
  const verdict = call.kind === "shell" ? judgeCommand(project, call.command, call.cwd) : undefined;
  const target = call.kind === "write" ? locate(project, call.path) : undefined;
  const unexplored =
    call.kind === "shell"
      ? await refuseRead(
          tracker,
          () => readsSource(project, call.command, call.cwd),
          "This command was not run, since it could show source.",
        )
      : undefined;
  if (unexplored) return unexplored;
  const scoped = actor.scoping?.scope || isScopedWorker();
  if (target?.kind === "elsewhere" && call.kind === "write" && scoped && isOn(project)) {
    return `${call.path} is outside the project, and the user has set a scope, so it was not written. Stay within the scope, or ask with belay_ask.`;
  }
  if (verdict?.kind === "read" || target?.kind === "elsewhere") return undefined;
  const forbidden = target?.kind === "belay-state" ? STATE_REFUSAL : verdict && shellRefusal(verdict);
  if ((forbidden || !tracker.writing) && !isOn(project)) return undefined;
  if (forbidden) return forbidden;

  const only = target?.kind === "project" ? [target.path] : call.kind === "workflow" ? [] : undefined;
  let state = await tracker.enter({ only });
  while ("rival" in state) {
    if (call.kind === "unknown") return undefined;
    const { rival } = state;
    const answer = await actor.dialog?.choose({
      title: `Another agent (process ${rival.pid}) is writing in this worktree.`,
      options: { read: "Only read here", take: "Take over its work" },
    });
    if (answer !== "take") {
      return `Another agent (process ${rival.pid}) is writing in this worktree, so you may only read. Tell the user: they can ${actor.guest ? "close it, or use another worktree" : "close it, use another worktree, or run `/belay takeover` here"}.`;
    }
    state = await tracker.enter({ takeOver: true });
  }

  if (!state.on) return undefined;
  const edits = call.kind === "shell" || (target?.kind === "project" && !isOwnFile(target.path));
  const pause = edits && state.work?.paused && findBlocker(state, "paused");
  if (pause) return `Not done. ${pause.reason}\nNext: ${pause.model}`;
  await confirmByPolicy(state, actor);
  const refusal = target?.kind === "project" ? await refuseWrite(state, actor, target.path) : undefined;
  if (refusal) return refusal;
  const discards = (verdict?.kind === "run" && verdict.discards) || [];
  if (isSliceWorktree(project) && altersSharedRepository(project, discards)) return prompt("runner/shared");
  const risk = discards.length > 0 ? await usersWorkAtRisk(state, discards) : undefined;
  if (risk && call.kind === "shell") {
    const objection = await refuseDiscard(actor, call.command, risk);
    if (objection) return objection;
    // They may have saved a file while the question was open.
    await tracker.enter();
  }
  const plansAnew = call.kind === "workflow" && call.tool === "belay_plan" && isUnclaimedPlan(state.work);
  if (plansAnew) await passOver(project).then(() => tracker.refresh());
  tracker.beginCall(call.id, call.kind !== "write", {
    only,
    discards: risk && [...risk.files, ...risk.repositories, ...risk.stashes],
  });
  return undefined;
}

async function refuseDiscard({ dialog }: Actor, command: string, risk: AtRisk): Promise<string | undefined> {
  const names = listOf(describeRisk(risk), 20);
  const back =
    risk.ignored.length + risk.repositories.length > 0
      ? "Ignored files and whole repositories are in no restore point, and cannot be brought back."
      : "`belay rewind` can bring it back.";
  const answer = await dialog?.choose({
    title: `The agent's command would discard your uncommitted work in ${names}. Let it?`,
    body: `${shorten(command, 500)}\n\n${back}`,
    options: { no: "No, keep my work", yes: "Yes, discard it" },
  });
  return answer === "yes"
    ? undefined
    : prompt("session/guards/discard-refused", {
        names,
        why: dialog ? "They did not allow it." : "Nobody is here to allow that.",
      });
}

/** Under `strict`, source is read only after the explorer has been. */
export async function refuseRead(
  tracker: ChangeTracker,
  isSource: () => boolean,
  opening = "Not read.",
): Promise<string | undefined> {
  if (!tracker.request.strict || tracker.request.trivial || tracker.request.explored || !isSource()) return undefined;
  const need = strictNeed(await tracker.refresh());
  tracker.request.explored = need?.kind !== "explorer";
  return need?.kind === "explorer"
    ? `${opening} ${need.reason} Markdown and .belay/ are readable.\nNext: ${need.move}`
    : undefined;
}

/** For a host that has no dialog and asks in a way of its own: the path of an admitted write that will be drift. */
export async function straysFromSlice(
  tracker: ChangeTracker,
  call: Call & { kind: "write" },
): Promise<string | undefined> {
  const target = locate(tracker.project, call.path);
  if (target.kind !== "project" || !tracker.isWatching(call.id)) return undefined;
  const strays = judgeWrite(await tracker.current(), target.path).kind === "outside";
  return strays && !(await isIgnored(tracker.project, target.path)) ? target.path : undefined;
}

/** One question covers the slice and the declared scope. */
async function refuseWrite(state: WorkState, actor: Actor, path: string): Promise<string | undefined> {
  const { project, slice } = state;
  const { dialog, scoping } = actor;
  let verdict = judgeWrite(state, path);
  if (verdict.kind === "outside" && !dialog) return undefined;
  if (verdict.kind !== "allow" && (await isIgnored(project, path))) verdict = { kind: "allow" };
  if (verdict.kind === "refuse") return verdict.reason;
  const scope = scoping?.scope;
  // A finding may be in the middle of being restored.
  const strays =
    scope && !isOwnFile(path) && !state.strayed.includes(path) && outside(scope.patterns, [path]).length > 0;
  if (!dialog || (verdict.kind === "allow" && !strays)) return undefined;

  const bounds = [verdict.kind === "outside" && `slice ${slice?.id}`, strays && "your scope"]
    .filter(Boolean)
    .join(" and ");
  const answer = await dialog.choose({
    title: `${path} is outside ${bounds}. Let the agent change it?`,
    options: {
      add: `Allow, and add it to the ${verdict.kind === "outside" ? "slice" : "scope"}`,
      once: "Allow once, as drift",
      deny: "Deny",
    },
  });
  if (answer === "add" && verdict.kind === "outside")
    await (await lazily(() => import("../../work/approval/accept-plan.ts"))).widenSlice(state, [path]);
  if (answer === "add" && strays) await scoping?.change(widened(scope, [path]));
  if (answer === "add" || answer === "once") return undefined;
  const allowed = listOf((strays ? scope.patterns : slice?.files) ?? [], 30);
  return `The user did not allow a change to ${path}, which is outside ${bounds.replace("your", "their")}. Stay within ${allowed}, or say why it is needed with belay_ask.`;
}
