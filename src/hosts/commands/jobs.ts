import { Fault } from "../../system/fault.ts";
import { inModelShell } from "../../system/package.ts";
import { jobCalled, type Listed, listJobs, runJob, tailOf } from "../../system/process/job-board.ts";
import { stopJob } from "../../system/process/jobs.ts";
import { quoteShell } from "../../system/shell/syntax.ts";
import { shorten } from "../../system/text/wording.ts";
import { type Answer, type Console, countOption, type Invocation, jobJson } from "./console.ts";

const USUAL_LINES = 40;

function stateOf({ job: { status, exit_code, failure_kind } }: Listed): string {
  return status === "running"
    ? status
    : status === "success"
      ? "done"
      : (failure_kind ?? `failed${exit_code ? `, exit ${exit_code}` : ""}`);
}

const describe = (one: Listed): string =>
  `${String(one.id).padEnd(3)}  ${stateOf(one).padEnd(16)}${one.job.started_at}  ${shorten(one.job.args ?? "", 80)}`;
const jsonOf = ({ id, job }: Listed): object => ({ id, command: job.args, ...jobJson(job) });

export async function jobs({ words: [action = "list", ...rest], options }: Invocation, io: Console): Promise<Answer> {
  const project = await io.project();
  // It would run beyond the sight of the guards and of the user's permission rules.
  if ((action === "run" || action === "stop") && inModelShell())
    throw new Fault(`\`belay jobs ${action}\` is for a person.`);
  switch (action) {
    case "list": {
      const all = listJobs(project);
      return {
        code: 0,
        text: all.map(describe).join("\n") || "There are no jobs. Start one with `belay jobs run <command>`.",
        json: { jobs: all.map(jsonOf) },
      };
    }
    case "run": {
      const started = await runJob(
        project,
        rest.length === 1 ? (rest[0] ?? "") : rest.map(quoteShell).join(" "),
        io.cwd,
      );
      io.follow?.(() => {
        const now = listJobs(project).find(({ id }) => id === started.id) ?? started;
        if (now.job.status === "running" && now !== started) return undefined;
        return {
          code: now.job.status === "success" ? 0 : 1,
          text: `Job ${now.id} ${stateOf(now)}: ${now.job.args}\n${tailOf(now, 5)}`.trim(),
          json: {},
        };
      });
      return {
        code: 0,
        text: `Started job ${started.id}. See \`belay jobs tail ${started.id}\`.`,
        json: jsonOf(started),
      };
    }
    case "tail": {
      const found = jobCalled(project, rest[0]);
      const output = tailOf(found, countOption("--limit", options.limit, USUAL_LINES));
      return {
        code: 0,
        text: `${describe(found).trim()}\n${output || "(no output)"}`,
        json: { ...jsonOf(found), output },
      };
    }
    case "stop": {
      if (rest[0] === undefined) throw new Fault("Name the job to stop. `belay jobs` lists them.");
      const { id, folder } = jobCalled(project, rest[0]);
      const stopped = await stopJob(folder);
      return { code: 0, text: stopped ? `Stopped job ${id}.` : `Job ${id} had ended already.`, json: { id, stopped } };
    }
    default:
      throw new Fault(`\`belay jobs\` takes list, run, tail or stop, and not ${action}.`);
  }
}
