/** The closing report: commits, proofs, cost, and what waits for a person. */

import { type BelayCommit, belayCommits } from "../proof/commit/trailers.ts";
import { resolveCommit } from "../system/git/git.ts";
import { listOf, plural } from "../system/text/wording.ts";
import { describeUnproven, type UnprovenCriterion } from "../work/criteria/last-plan.ts";
import { concludePlan } from "../work/finish/commit.ts";
import type { EventNamed } from "../work/journal/events.ts";
import { remainingSlices, type Work } from "../work/journal/work.ts";
import type { ExitCode } from "../work/status/status.ts";
import type { Refusal } from "./admission.ts";
import { branchOf } from "./branches.ts";
import type { Kept } from "./clean-up.ts";
import type { Hold, Run } from "./context.ts";
import { describeIgnored } from "./ignored-files.ts";
import { type IgnoredFiles, type Ledger, type Spend, spendOf } from "./ledger.ts";
import { dollarsText, timeText, tokensText } from "./limits.ts";
import { prerequisites } from "./order.ts";

export interface SliceReport {
  id: string;
  title: string;
  state: "done" | "built" | "todo" | Hold["state"];
  commit: string | null;
  /** The commit's `Belay-Checks`. */
  proof: string | null;
  branch: string | null;
  reason: string | null;
  next: string | null;
  folder: string | null;
  attempts: readonly string[];
  spent: Spend;
}

export interface RunReport {
  ok: boolean;
  code: ExitCode;
  work: string;
  title: string;
  complete: boolean;
  /** Once it is complete, the criteria that are not proven. */
  unproven: UnprovenCriterion[];
  /** The slices that this command landed, or left on a branch. */
  delivered: string[];
  slices: SliceReport[];
  /** Why the whole run ended early. */
  stopped: string | null;
  kept: Kept[];
  /** What slices wrote under ignored paths, and so is in no commit. */
  ignored: (Omit<IgnoredFiles, "type"> & { slice: string })[];
  /** Over all runs of this plan. */
  spent: Spend;
  usage: ReturnType<Ledger["usage"]>;
}

interface Ending {
  holds: ReadonlyMap<string, Hold>;
  kept: Kept[];
  stop: Refusal | undefined;
  only: string | undefined;
  delivered: string[];
  builds: boolean;
}

/** For `belay status` in the user's checkout. */
export function accountOf(
  slice: string,
  { state, reason, next, folder, attempts = [] }: Hold,
): EventNamed<"held">["slices"][number] {
  const account = [reason, folder && `Its edits are in ${folder}`, next].filter(Boolean).join("\n");
  return { slice, waits: state === "waiting", account, attempts: [...attempts] };
}

export async function reportRun({ project, ledger }: Run, work: Work, ending: Ending): Promise<RunReport> {
  const { holds, kept, stop, only, delivered } = ending;
  const branch = only && delivered.includes(only) ? branchOf(work.id, only) : undefined;
  const tip = branch ? await resolveCommit(project.repo, `refs/heads/${branch}`) : null;
  const commits = [...(await belayCommits(project, work.head, tip)), ...(await belayCommits(project, null, work.head))];
  const commitOf = (id: string): BelayCommit | undefined =>
    commits.find((one) => one.work === work.id && one.slices.includes(id));
  const before = new Map([...prerequisites(remainingSlices(work))].map(([{ id }, ids]) => [id, ids]));

  const slices = (work.accepted?.plan.slices ?? []).map(({ id, title }): SliceReport => {
    const [hold, made, waitsFor] = [holds.get(id), commitOf(id), before.get(id)];
    const built = id === only && branch;
    return {
      id,
      title,
      state: !waitsFor ? "done" : built ? "built" : (hold?.state ?? "todo"),
      commit: ((!waitsFor || built) && made?.commit) || null,
      proof: ((!waitsFor || built) && made?.checks) || null,
      branch: built || null,
      reason: hold?.reason ?? (waitsFor?.length && !built ? `After ${listOf(waitsFor)}.` : null),
      next: hold?.next ?? null,
      folder: hold?.folder ?? null,
      attempts: hold?.attempts ?? [],
      spent: spendOf(ledger.of(id)),
    };
  });
  const complete = before.size === 0;
  const asked = only
    ? !!branch || !before.has(only)
    : complete || (!ending.builds && delivered.length > 0 && holds.size === 0);
  const waits = [...holds.values()].some(({ state }) => state === "waiting");
  const code = stop?.code ?? (asked ? 0 : waits ? 3 : 1);
  const unbuilt = !ending.builds && !complete && delivered.length + holds.size === 0;
  const nothing = `No slice is ready to land. Fetch the branches ${branchOf(work.id, "S").slice(0, -1)}*, or make one with \`belay run --slice <id>\`.`;
  return {
    ok: code === 0,
    code,
    work: work.id,
    title: work.accepted?.plan.title ?? "",
    complete,
    unproven: complete ? await concludePlan(project, work) : [],
    delivered,
    slices,
    stopped: stop?.reason ?? (unbuilt ? nothing : null),
    kept,
    ignored: slices.flatMap(({ id }) => {
      const events = ledger.of(id).filter((event) => event.type === "ignored-files");
      // A kill may have had a worktree's files saved twice.
      const last = new Map(events.map((event) => [event.folder, event]));
      return [...last.values()].map(({ folder, saved, dropped }) => ({ slice: id, folder, saved, dropped }));
    }),
    spent: spendOf(ledger.all()),
    usage: ledger.usage(),
  };
}

export function describeRun({ title, slices, unproven, stopped, kept, ignored, spent, usage }: RunReport): string {
  const done = slices.filter(({ state }) => state === "done").length;
  const indented = (text: string): string => text.replace(/^(?=.)/gm, "  ");
  const lines = slices.map(({ id, title: name, state, commit, proof, branch, reason, spent: { dollars } }) => {
    const mark = state === "done" ? "[x]" : state === "todo" ? "[ ]" : state === "built" ? "[>]" : "[!]";
    const notes = [
      commit?.slice(0, 7),
      branch && `on ${branch}`,
      proof,
      state === "todo" ? reason : mark === "[!]" && state,
    ];
    return `  ${mark} ${[`${id} ${name}`, ...notes, dollars > 0 && dollarsText(dollars)].filter(Boolean).join("  ")}`;
  });
  const models = [...Map.groupBy(usage, ({ model }) => model)].map(
    ([model, rows]) => `${model} ${dollarsText(rows.reduce((sum, { dollars }) => sum + dollars, 0))}`,
  );
  const held = slices.flatMap(({ id, state, reason, next, folder, attempts }) => {
    if (!next) return [];
    const details = [
      reason,
      ...attempts.map((account, at) => `${at + 1}. ${account}`),
      folder && `Its edits are in ${folder}`,
      `Next: ${next}`,
    ];
    return `${id} ${state === "failed" ? "failed when merged" : `is ${state}`}:\n${indented(details.filter(Boolean).join("\n"))}`;
  });
  const cost = `Spent on this plan: ${dollarsText(spent.dollars)}, ${tokensText(spent.tokens)}, ${timeText(spent.ms)} of agents' time (${models.join(", ")})`;
  return [
    [
      `${title}: ${done} of ${plural(slices.length, "slice")} done`,
      ...lines,
      ...(models.length > 0 ? [cost] : []),
    ].join("\n"),
    ...held,
    ...kept.map(({ slice, folder, reason }) => `The worktree of ${slice} was kept, since ${reason}: ${folder}`),
    ...ignored.map((files) => `${files.slice} ${describeIgnored(files)}`),
    ...(stopped ? [stopped] : []),
    ...(unproven.length > 0 ? [describeUnproven(unproven)] : []),
  ].join("\n\n");
}
