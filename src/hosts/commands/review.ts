import { resolve } from "node:path";
import { changedPaths } from "../../proof/snapshot/trees.ts";
import { describeStatus, reviewStatus, startInBackground, takeBackgroundRun } from "../../review/background.ts";
import { describeAllEvidence, describeEmpty, describeReview, evidenceJson, reviewJson } from "../../review/describe.ts";
import { FAIL_ON, fails } from "../../review/findings.ts";
import { assertSarifPlace, reviewFolder, saveReport, saveSarif } from "../../review/reports.ts";
import { evidenceFor, type Order, type Review, runReview, wantsRefresh } from "../../review/review.ts";
import { reviewSarif } from "../../review/sarif.ts";
import { findSubject, leftUncommitted, UNCOMMITTED } from "../../review/subject.ts";
import { Fault } from "../../system/fault.ts";
import { type JobStatus, stopJob } from "../../system/process/jobs.ts";
import type { Project } from "../../system/project.ts";
import { type Answer, type Console, type Invocation, jobJson } from "./console.ts";
import { readerChoice } from "./reader-choice.ts";

export async function review(invocation: Invocation, io: Console): Promise<Answer> {
  const { words, options } = invocation;
  const project = await io.project();
  const run = takeBackgroundRun(project);
  if (run) {
    const logging = {
      ...io,
      actor: { ...io.actor, signal: run.signal, progress: (line: string) => void process.stderr.write(`${line}\n`) },
    };
    const done = await carryOut(project, run.order, logging).catch(async (fault) => {
      await run.end({ fault });
      throw fault;
    });
    await run.end(done);
    return done;
  }
  if (words[0] === "status") return statusAnswer(reviewStatus(project));
  if (words[0] === "stop") {
    const stopped = await stopJob(reviewFolder(project));
    return { code: 0, text: stopped ? "Stopped the review." : "No review is running.", json: { stopped } };
  }

  const order = await orderOf(project, invocation, io);
  const { subject } = order;
  const isOfThisBranch = words[0] === undefined && !options.pr && !options.json;
  const aside = isOfThisBranch ? await leftUncommitted(project, subject) : undefined;
  const withAside = (answer: Answer): Answer => ({ ...answer, text: [answer.text, aside].filter(Boolean).join("\n") });
  if (options.evidenceOnly) {
    const evidence = await evidenceFor(project, order, io.actor);
    return withAside({ code: 0, text: describeAllEvidence(subject, evidence), json: evidenceJson(subject, evidence) });
  }
  const isEmpty = (await changedPaths(project, subject.from, subject.to)).length === 0;
  if (!isEmpty && order.notes === "use" && options.contextRefresh === undefined) {
    if (await wantsRefresh(project, subject, io.actor.dialog)) order.notes = "refresh";
  }
  const background = options.background || (io.name === "/belay" && !options.wait && options.sarif !== true);
  if (background && !isEmpty) return withAside(await detach(project, order, invocation, io));
  const answer = await carryOut(project, order, io);
  if (options.sarif !== true) return withAside(answer);
  const sarif = reviewSarif(project, answer.review);
  return { code: answer.code, text: JSON.stringify(sarif, null, 2), json: sarif };
}

async function orderOf(project: Project, { words, options }: Invocation, io: Console): Promise<Order> {
  const { base, pr, sarif, ignore = [] } = options;
  const reader = readerChoice(options, "EDC_REVIEW_MODEL");
  const failOn = FAIL_ON.find((level) => level === (options.failOn ?? "high").toLowerCase().replace(/^none$/, "never"));
  if (!failOn) throw new Fault(`--fail-on takes one of ${FAIL_ON.join(", ")}.`);
  if (sarif === true && options.background) throw new Fault("A background review has no stdout. Give --sarif a file.");
  if (options.uncommitted && words[0]) throw new Fault("Give a target or --uncommitted, and not both.");
  if (typeof sarif === "string") await assertSarifPlace(project, sarif, io.cwd);
  const target = options.uncommitted ? UNCOMMITTED : words[0];
  return {
    subject: await findSubject(project, { target, base, pr, cwd: io.cwd, dialog: io.actor.dialog }),
    notes: options.ignoreContext ? "ignore" : options.contextRefresh ? "refresh" : "use",
    sarif: typeof sarif === "string" ? resolve(io.cwd, sarif) : undefined,
    ...{ ignore, failOn, ...reader },
  };
}

async function carryOut(
  project: Project,
  order: Order,
  io: Console,
): Promise<Answer & { review: Review; report: string | undefined }> {
  const review = await runReview(project, order, () => io.readers(order.model, order.agent), io.actor);
  const isEmpty = review.verdict === "empty";
  const report = isEmpty ? undefined : saveReport(project, review);
  if (order.sarif) saveSarif(project, review, order.sarif);
  const text = isEmpty ? describeEmpty(review.subject, review.ignored) : describeReview(review, report);
  return { code: fails(review, order.failOn) ? 1 : 0, text, json: reviewJson(review, report), review, report };
}

async function detach(project: Project, order: Order, { words, options }: Invocation, io: Console): Promise<Answer> {
  // A missing model is better reported now than found in a log.
  await io.readers(order.model, order.agent);
  const args = [
    options.pr ? `--pr ${options.pr}` : (words[0] ?? order.subject.name),
    options.base && `--base ${options.base}`,
  ];
  const program = await io.relaunch(["review", "--wait"]);
  const { started, job } = await startInBackground(project, order, args.filter(Boolean).join(" "), program);
  if (!started) throw new Fault(`${describeStatus(job)}\nWait for it, or run \`belay review stop\`.`);
  io.follow?.(() => {
    const now = reviewStatus(project);
    return now?.status === "running" && now.run_id === job.run_id ? undefined : statusAnswer(now);
  });
  const text = `Reviewing ${order.subject.description} in the background. See \`belay review status\`.`;
  return { code: 0, text, json: jobJson(job) };
}

function statusAnswer(job: JobStatus | undefined): Answer {
  const bad = job?.status === "failed" || Number(job?.exit_code) > 0;
  return { code: bad ? 1 : 0, text: describeStatus(job), json: job ? jobJson(job) : { status: "none" } };
}
