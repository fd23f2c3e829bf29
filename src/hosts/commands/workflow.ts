import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { errorText } from "../../system/fault.ts";
import { lazily } from "../../system/lazily.ts";
import { inModelShell } from "../../system/package.ts";
import { type Project, relativePosix } from "../../system/project.ts";
import type { Actor } from "../../work/actor.ts";
import type { Unconfirmed } from "../../work/approval/acts.ts";
import * as acts from "../../work/approval/acts.ts";
import { waive as waiveTargets } from "../../work/approval/waive.ts";
import { type Finish, finish as finishWork } from "../../work/finish/finish.ts";
import { undo as undoLast } from "../../work/finish/undo.ts";
import { verify as verifyWork } from "../../work/finish/verify.ts";
import { describeStatus } from "../../work/status/describe.ts";
import { assess, faultReport, type Report } from "../../work/status/status.ts";
import { syncAndLoad } from "../../work/status/work-state.ts";
import type { Answer, Console, Invocation } from "./console.ts";

type Result = Finish & Unconfirmed & { unconfirmed?: true };
type Act = (project: Project, actor: Actor, invocation: Invocation, cwd: string) => Promise<Result>;

async function reportOn({ options }: Invocation, io: Console): Promise<Report> {
  try {
    return assess(await syncAndLoad(await io.project(), { all: options.all }));
  } catch (cause) {
    return faultReport(errorText(cause));
  }
}

export async function status(invocation: Invocation, io: Console): Promise<Answer> {
  if (invocation.options.board) return (await lazily(() => import("./editor-board.ts"))).board(await io.project());
  const { status, exitCode } = await reportOn(invocation, io);
  return { code: exitCode, text: describeStatus(status), json: status };
}

/** An act that was carried out succeeded, whatever remains to be done, unless it `reportsWork`. */
function command(act: Act, { reportsWork = false } = {}) {
  return async (invocation: Invocation, io: Console): Promise<Answer> => {
    const { json, yes } = invocation.options;
    // From the model's shell, `belay verify` has only the model's rights.
    const actor: Actor = inModelShell()
      ? { ...io.actor, kind: "model", dialog: undefined }
      : { ...io.actor, dialog: json || yes ? undefined : io.actor.dialog };
    const outcome = await act(await io.project(), actor, invocation, io.cwd);
    const { status, exitCode } = await reportOn(invocation, io);
    const quiet = status.state === "idle" || !status.on;
    const { ok, waits, unconfirmed, finished, proposed } = outcome;
    const { slice, commit, files, proof, review = null } = finished ?? {};
    return {
      code: waits || unconfirmed ? 3 : !ok ? exitCode || 1 : reportsWork ? exitCode : 0,
      text: quiet ? outcome.text : `${outcome.text}\n\n${describeStatus(status, outcome.covers)}`,
      json: {
        ok,
        message: outcome.text,
        ...(proposed && { proposed }),
        ...(finished && { finished: { slice, commit, files, proof, review } }),
        ...status,
        // The status is of what comes next.
        ...(finished && { evidence: finished.evidence, unproven: finished.unproven }),
      },
    };
  };
}

export const verify = command((project, actor, { options }) => verifyWork(project, actor, options), {
  reportsWork: true,
});
export const finish = command((project, actor, { options }) => finishWork(project, actor, options), {
  reportsWork: true,
});
export const approve = command((project, actor, { words, options }) =>
  acts.approve(project, actor, options.reject?.join(" "), words[0], options.contract),
);
export const waive = command((project, _actor, { words }, cwd) => {
  const pathOf = (word: string): string => relativePosix(project.root, resolve(realpathSync.native(cwd), word));
  return waiveTargets(
    project,
    words.map((word) => ({ word, path: pathOf(word) })),
  );
});
export const undo = command(undoLast);
export const abandon = command(acts.abandon);
export const init = command((project, actor, { options }) => acts.init(project, actor, options.yes ?? false));
export const trust = command((project, actor, { options }) => acts.trust(project, actor, options.yes ?? false));
export const on = command((project) => acts.switchBelay(project, true));
export const off = command((project) => acts.switchBelay(project, false));
