import { readBranch } from "../../publish/pull-request.ts";
import { describeBranch } from "../../publish/pull-request-text.ts";
import { Fault } from "../../system/fault.ts";
import { redactorFor } from "../../system/secrets/redact.ts";
import { inertLine } from "../../system/text/markdown.ts";
import { bullets } from "../../system/text/wording.ts";
import { traceTable } from "../../trace/describe.ts";
import { testsNow } from "../../trace/now.ts";
import { type TracedWork, traceWorks } from "../../trace/trace.ts";
import { archiveWorks } from "../../work/records/archive.ts";
import type { Answer, Console, Invocation } from "./console.ts";

export async function pr({ words: [work], options }: Invocation, io: Console): Promise<Answer> {
  if (work !== undefined && /[\\/]|^\.+$/.test(work))
    throw new Fault("Give the work's id, which is its folder's name in .belay/work.");
  const project = await io.project();
  const branch = await readBranch(project, { work, base: options.base });
  const traces = await traceWorks(project, branch.works, await testsNow(project));
  const unproven = ({ criteria }: TracedWork): Map<string, string> =>
    new Map(criteria.flatMap(({ id, state, reason }) => (state === "proven" ? [] : [[id, reason ?? state]])));
  const described = describeBranch(
    branch,
    new Map(traces.map((one) => [one.id, { table: traceTable(one), unproven: unproven(one) }])),
  );
  const redact = await redactorFor(project);
  const [title, body] = [redact(described.title), redact(described.body)];
  const json = { title, body, base: branch.base ?? null, works: branch.works.map(({ id }) => id) };
  if (title) return { code: 0, text: `# ${inertLine(title)}\n\n${body}`, json };
  const why = branch.base
    ? `This branch has nothing that ${branch.base} lacks.`
    : "No plan was found here. Name the branch to compare with: --base <ref>.";
  return { code: 1, text: `There is nothing to describe. ${why}`, json };
}

export async function archive({ words, options: { dryRun = false } }: Invocation, io: Console): Promise<Answer> {
  const archived = await archiveWorks(await io.project(), words, dryRun);
  const list = bullets(
    archived.map(({ title, state, path }) => `${title} (${state}): ${path}`),
    100,
  );
  const text = dryRun
    ? `Would move:\n${list}`
    : `Moved, and added to .belay/HISTORY.md:\n${list}\nCommit this, or it goes into Belay's next commit.`;
  return {
    code: 0,
    text: archived.length > 0 ? text : "No finished work is left to archive.",
    json: { archived, dryRun },
  };
}
