/** A review in a process of its own, one for each repository. */
import { join } from "node:path";
import { errorText, Fault } from "../system/fault.ts";
import { resolveCommit } from "../system/git/git.ts";
import { type JobStatus, type Program, readJob, startJob, timestamp, updateJob } from "../system/process/jobs.ts";
import { type Project, relativePosix } from "../system/project.ts";
import { readCache, writeCache } from "../system/storage/cache-file.ts";
import { headlineOf } from "./describe.ts";
import { reviewFolder } from "./reports.ts";
import { type Order, OrderSchema, type Review } from "./review.ts";

/** Tells a process that it is that run, and is to carry out the saved order. */
const RUN_VARIABLE = "BELAY_REVIEW_RUN";

const HINTS = {
  died: "Look at the log, and start the review again.",
  stopped: "Start it again when you want it.",
  credentials: "Sign in (to Pi, with /login), or choose another --model.",
  "rate-limit": "Wait, or name fallbacks for Pi in `readers.fallback`.",
  limit: "Raise that limit under `readers` in the settings.",
  model: "Start it again, or choose another --model.",
  fault: "Put that right, and start it again.",
};

/** `program` runs `belay review` in the foreground. */
export async function startInBackground(
  project: Project,
  order: Order,
  args: string,
  program: Program,
): Promise<{ started: boolean; job: JobStatus }> {
  const folder = reviewFolder(project);
  const log = join(folder, "review.log");
  const started_head = (await resolveCommit(project.repo, "HEAD")) ?? undefined;
  return startJob({
    folder,
    log,
    kind: "review",
    cwd: project.root,
    fields: { args, log: relativePosix(project.root, log), started_head, target: order.subject.description },
    prepare(id) {
      writeCache(join(folder, "order.json"), order);
      return { ...program, env: { ...program.env, [RUN_VARIABLE]: id } };
    },
  });
}

export interface BackgroundRun {
  order: Order;
  /** Aborted by `review stop`, so that the run can remove its checkout. */
  signal: AbortSignal;
  end(result: { review: Review; report: string | undefined; code: number } | { fault: unknown }): Promise<void>;
}

/** Set only in the process that `startInBackground` started. */
export function takeBackgroundRun(project: Project): BackgroundRun | undefined {
  const id = process.env[RUN_VARIABLE];
  delete process.env[RUN_VARIABLE];
  if (!id) return undefined;
  const folder = reviewFolder(project);
  const order = readCache(join(folder, "order.json"), OrderSchema);
  if (!order) throw new Fault("The review's order is lost. Start it again.");
  const stop = new AbortController();
  // The listeners stay: Pi's libraries end the process at a signal that nobody else is listening for.
  for (const name of ["SIGTERM", "SIGINT"]) process.on(name, () => stop.abort());
  return {
    order,
    signal: stop.signal,
    async end(result) {
      const finished_head = (await resolveCommit(project.repo, "HEAD")) ?? undefined;
      const cause = stop.signal.aborted ? "stopped" : "fault";
      const ending = "fault" in result ? failure(errorText(result.fault), cause) : endingOf(result.review);
      const outcome =
        "fault" in result ? { exit_code: "2" } : { exit_code: String(result.code), final_review: result.report };
      await updateJob(folder, id, { ...ending, ...outcome, finished_at: timestamp(), finished_head });
    },
  };
}

/** A review that rejects has succeeded. One that left a part unread has not. */
function endingOf(review: Review): JobStatus {
  const missed = review.unreviewed.find(({ failed }) => failed);
  const told = {
    verdict: review.verdict,
    summary: review.verdict === "empty" ? "Nothing to review" : headlineOf(review),
  };
  return { ...told, ...(missed ? failure(missed.reason, "model", `${missed.path}: `) : { status: "success" }) };
}

function failure(reason: string, otherwise: keyof typeof HINTS, place = ""): JobStatus {
  const kinds: [keyof typeof HINTS, RegExp][] = [
    ["credentials", /\b40[13]\b|no credentials|api key|unauthori[sz]ed|no model is available/i],
    ["rate-limit", /\b(?:429|529)\b|rate.?limit|quota|overloaded/i],
    ["limit", /\((?:maxTurns|maxDollars|timeoutSeconds)\)/],
  ];
  const kind = kinds.find(([, pattern]) => pattern.test(reason))?.[0] ?? otherwise;
  return { status: "failed", failure_kind: kind, failure_reason: place + reason, failure_hint: HINTS[kind] };
}

export function reviewStatus(project: Project): JobStatus | undefined {
  const job = readJob(reviewFolder(project));
  const hint = job?.failure_kind === "died" || job?.failure_kind === "stopped" ? HINTS[job.failure_kind] : undefined;
  return job && { ...job, failure_hint: job.failure_hint ?? hint };
}

export function describeStatus(job: JobStatus | undefined): string {
  if (!job) return "No review has run in the background here.";
  const { status, target = job.args, started_at, pid, summary, final_review, failure_reason, failure_hint, log } = job;
  const state = { running: `is running since ${started_at}, as process ${pid}`, success: "is done" }[status ?? ""];
  return [
    `The review of ${target} ${state ?? "failed"}.`,
    summary,
    failure_reason,
    failure_hint,
    final_review && `Report: ${final_review}`,
    status !== "success" && `Log: ${log}`,
  ]
    .filter(Boolean)
    .join("\n");
}
