import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { errorText } from "../../system/fault.ts";
import { lazily } from "../../system/lazily.ts";
import { inModelShell } from "../../system/package.ts";
import { type Project, relativePosix } from "../../system/project.ts";
import type { Actor, Outcome } from "../../work/actor.ts";
import { abandon, approve, init, switchBelay, trust, type Unconfirmed } from "../../work/approval/acts.ts";
import { waive } from "../../work/approval/waive.ts";
import { type Finish, finish } from "../../work/finish/finish.ts";
import { undo } from "../../work/finish/undo.ts";
import { verify } from "../../work/finish/verify.ts";
import { describeStatus } from "../../work/status/describe.ts";
import { assess, type ExitCode, faultReport, type Report } from "../../work/status/status.ts";
import { syncAndLoad } from "../../work/status/work-state.ts";
import type { CommandName } from "./catalogue.ts";
import type { Answer, Console, Invocation } from "./console.ts";

type WorkflowCommand = Extract<
  CommandName,
  "status" | "verify" | "finish" | "approve" | "waive" | "undo" | "abandon" | "init" | "trust" | "on" | "off"
>;
type Result = Finish & Unconfirmed & { unconfirmed?: true };

export async function runWorkflow(name: WorkflowCommand, invocation: Invocation, io: Console): Promise<Answer> {
  const report = async (): Promise<Report> => {
    try {
      return assess(await syncAndLoad(await io.project(), { all: invocation.options.all }));
    } catch (cause) {
      return faultReport(errorText(cause));
    }
  };
  if (invocation.options.board) return (await lazily(() => import("./editor-board.ts"))).board(await io.project());
  if (name === "status") {
    const { status, exitCode } = await report();
    return { code: exitCode, text: describeStatus(status), json: status };
  }

  const { json, yes } = invocation.options;
  // From the model's shell, `belay verify` has only the model's rights.
  const actor: Actor = inModelShell()
    ? { ...io.actor, kind: "model", dialog: undefined }
    : { ...io.actor, dialog: json || yes ? undefined : io.actor.dialog };
  const outcome: Result = await act(name, await io.project(), actor, invocation, io.cwd);
  const { status, exitCode } = await report();
  const quiet = status.state === "idle" || !status.on;
  const { finished, proposed } = outcome;
  return {
    code: codeOf(name, outcome, exitCode),
    text: quiet ? outcome.text : `${outcome.text}\n\n${describeStatus(status, outcome.covers)}`,
    json: {
      ok: outcome.ok,
      message: outcome.text,
      ...(proposed && { proposed }),
      ...(finished && {
        finished: {
          slice: finished.slice,
          commit: finished.commit,
          files: finished.files,
          proof: finished.proof,
          review: finished.review ?? null,
        },
      }),
      ...status,
    },
  };
}

/** An act that was carried out succeeded, whatever remains to be done. Verifying and finishing report the work. */
function codeOf(name: WorkflowCommand, { ok, waits, unconfirmed }: Result, ofWork: ExitCode): ExitCode {
  if (waits || unconfirmed) return 3;
  if (!ok) return ofWork === 0 ? 1 : ofWork;
  return name === "verify" || name === "finish" ? ofWork : 0;
}

async function act(
  name: Exclude<WorkflowCommand, "status">,
  project: Project,
  actor: Actor,
  { words, options }: Invocation,
  cwd: string,
): Promise<Outcome> {
  switch (name) {
    case "verify":
      return verify(project, actor, options);
    case "finish":
      return finish(project, actor, options);
    case "approve":
      return approve(project, actor, options.reject?.join(" "), words[0], options.contract);
    case "waive": {
      const pathOf = (word: string): string => relativePosix(project.root, resolve(realpathSync.native(cwd), word));
      return waive(
        project,
        words.map((word) => ({ word, path: pathOf(word) })),
      );
    }
    case "undo":
      return undo(project);
    case "abandon":
      return abandon(project);
    case "init":
      return init(project, actor, options.yes ?? false);
    case "trust":
      return trust(project, actor, options.yes ?? false);
    case "on":
    case "off":
      return switchBelay(project, name === "on");
  }
}
