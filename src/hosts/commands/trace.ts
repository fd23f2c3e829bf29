import { appendFileSync } from "node:fs";
import { readBranch } from "../../publish/pull-request.ts";
import { Fault } from "../../system/fault.ts";
import { counterProof } from "../../trace/counter.ts";
import { describeCounter, describeTrace, tally } from "../../trace/describe.ts";
import { describeGate, gateJson, gateSummary } from "../../trace/describe-gate.ts";
import { runGate } from "../../trace/gate.ts";
import { testsNow } from "../../trace/now.ts";
import { readWorks, traceWorks, workCalled } from "../../trace/trace.ts";
import { syncAndLoad } from "../../work/status/work-state.ts";
import type { Answer, Console, Invocation } from "./console.ts";

export async function trace({ words: [word], options }: Invocation, io: Console): Promise<Answer> {
  if (options.base !== undefined && !options.counter) throw new Fault("--base goes with --counter.");
  const project = await io.project();
  const { works: all, problems } = await readWorks(project);
  const chosen = word === undefined ? undefined : workCalled(all, word);
  if (options.counter) {
    const state = await syncAndLoad(project);
    const isSmallChange = state.changes.length > 0 && !state.planFile;
    const work = chosen ?? (isSmallChange ? undefined : (await readBranch(project, {})).works.at(-1));
    const counter = await counterProof(project, { work, base: options.base }, io.actor);
    return { code: 0, text: describeCounter(counter), json: { work: work?.id ?? null, ...counter } };
  }
  const run = all.length > 0 ? ({ when: options.run ? "always" : "short", watcher: io.actor } as const) : undefined;
  const works = await traceWorks(project, chosen ? [chosen] : all, await testsNow(project, run));
  const broken = works.some(({ criteria }) => criteria.some((criterion) => criterion.broken));
  const closing = works.length > 0 ? `Criteria: ${tally(works)}.` : "There is no plan here, so there are no criteria.";
  const text = [...works.map(describeTrace), ...problems, closing].join("\n\n");
  return { code: broken ? 1 : problems.length > 0 && !chosen ? 2 : 0, text, json: { works, problems } };
}

export async function ci({ options }: Invocation, io: Console): Promise<Answer> {
  const gate = await runGate(await io.project(), options, io.actor);
  const summary = process.env.GITHUB_STEP_SUMMARY;
  if (summary) appendFileSync(summary, gateSummary(gate));
  return { code: gate.code, text: describeGate(gate), json: gateJson(gate) };
}
