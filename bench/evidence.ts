/**
 * `npm run bench -- evidence <repository> <check> [commits] [node_modules]`: makes the last commits that change source and
 * tests again, as uncommitted changes on their parents, and gathers the evidence. A commit whose check fails here is left out.
 */
import { execFileSync } from "node:child_process";
import { appendFileSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { describeFinding, evidenceJson, evidenceLine, openLines } from "../src/evidence/describe.ts";
import { type Gathered, reminds } from "../src/evidence/engine.ts";
import { isSource } from "../src/map/languages/names.ts";
import { runCheck } from "../src/proof/checks/run.ts";
import { isTestFile } from "../src/proof/file-kinds.ts";
import { recordTrust } from "../src/proof/trust.ts";
import { findProject, type Project } from "../src/system/project.ts";
import type { Check } from "../src/system/settings/schema.ts";
import { writeWhole } from "../src/system/storage/whole-writes.ts";
import { verify } from "../src/work/finish/verify.ts";
import { syncAndLoad } from "../src/work/status/work-state.ts";
import { scratchEnvironment } from "../test/support/environment.ts";
import { atMost, type Figure, figure, median, type Suite, under } from "./figures.ts";

const USAGE = "npm run bench -- evidence <repository> <check> [commits] [node_modules]";
const SHALLOW = { "fails-before": "off", mutants: "off", "test-edited": "off" };

interface Replay {
  commit: string;
  plainMs: number;
  watchedMs: number;
  deepMs: number;
  againMs: number;
  evidence: Gathered[];
}

export const measure: Suite = async ([repository, run, count = "20", dependencies]) => {
  if (!repository || !run) return [{ name: "Skipped", measured: USAGE }];
  const root = realpathSync.native(mkdtempSync(join(tmpdir(), "belay-bench-")));
  const { env, agentDir } = scratchEnvironment(root);
  Object.assign(process.env, env);
  const cwd = join(root, "project");
  const git = (...args: string[]): string =>
    execFileSync("git", args, { cwd, encoding: "utf8", maxBuffer: 2 ** 28 }).trim();
  const replays: Replay[] = [];
  let failing = 0;
  try {
    mkdirSync(cwd);
    git("clone", "--quiet", "--shared", resolve(repository), ".");
    appendFileSync(join(cwd, ".git", "info", "exclude"), "node_modules\n__pycache__\n");
    if (dependencies) symlinkSync(resolve(dependencies), join(cwd, "node_modules"));
    const project = await findProject(cwd, agentDir);
    for (const commit of git("rev-list", "--no-merges", "--min-parents=1", "HEAD").split("\n")) {
      if (replays.length >= Number(count) || failing >= 2 * Number(count)) break;
      const code = git("diff-tree", "-r", "--name-only", "--no-commit-id", commit).split("\n").filter(isSource);
      if (!code.some(isTestFile) || code.every(isTestFile)) continue;
      git("checkout", "--quiet", "--force", "-B", "replay", commit);
      git("clean", "-qfd");
      git("reset", "--quiet", `${commit}^`);
      const done = await replay(project, { name: "test", run }, commit.slice(0, 7), replays.length % 2 === 1);
      if (done) replays.push(done);
      else failing++;
    }
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
  return [figure("Left out, since the check fails here", failing), ...figuresOf(replays)];
};

async function replay(
  project: Project,
  check: Check,
  commit: string,
  watchedFirst: boolean,
): Promise<Replay | undefined> {
  for (const name of ["journals", "results", "restore"])
    rmSync(join(project.local, name), { recursive: true, force: true });
  await recordTrust(project, { type: "checks-confirmed", checks: [check], by: "person" });
  const timed = async (evidence: object): Promise<number> => {
    writeWhole(project.userSettings, JSON.stringify({ checks: [check], evidence }));
    const began = performance.now();
    await verify(project, { kind: "person" });
    return performance.now() - began;
  };
  // Whichever run comes first fills the runner's caches for the other, so they take turns.
  if (watchedFirst) await timed(SHALLOW);
  const { status, ms: plainMs } = (await runCheck(project, check, project.root, "", {})).result;
  if (status !== "passed") return undefined;
  if (!watchedFirst) await timed(SHALLOW);
  const [deepMs, againMs] = [await timed({}), await timed({})];
  const { evidence, checks } = await syncAndLoad(project);
  return { commit, plainMs, watchedMs: checks[0]?.result?.ms ?? Number.NaN, deepMs, againMs, evidence };
}

function figuresOf(replays: readonly Replay[]): Figure[] {
  const refusals = ({ evidence }: Replay): string[] => openLines(evidence.filter(({ kind }) => kind.advice));
  const reminders = ({ evidence }: Replay): string[] =>
    evidence.filter(reminds).flatMap(({ kind, reported }) => reported.map((finding) => describeFinding(kind, finding)));
  const bent = ({ evidence }: Replay): string[] =>
    openLines(evidence).filter((line) => line.includes("without this edit"));
  const having = (lines: (replay: Replay) => string[]): number => replays.filter((one) => lines(one).length > 0).length;
  const lacking = replays.filter(({ evidence }) => evidence.some(({ result }) => result === "unavailable"));
  const plainMs = median(replays.map((one) => one.plainMs));
  return [
    ...replays.flatMap((one) => [
      {
        name: `${one.commit} ${evidenceLine(evidenceJson(one.evidence))}`,
        measured: `${(one.deepMs / 1000).toFixed(1)} s`,
      },
      ...[...refusals(one), ...reminders(one), ...bent(one)]
        .slice(0, 4)
        .map((line) => ({ name: `  ${line}`, measured: "" })),
    ]),
    figure("Commits", replays.length),
    atMost("Refused by evidence", having(refusals), 0),
    atMost("Drew a reminder", having(reminders), replays.length / 10),
    figure("Flagged, since an old test fails on the new source", having(bent)),
    figure("With some evidence unavailable", lacking.length),
    figure("The check alone, median", plainMs, "ms"),
    atMost(
      "Added by coverage, median",
      median(replays.map((one) => one.watchedMs)) - plainMs,
      Math.max(1_000, 0.15 * plainMs),
      "ms",
    ),
    under("The deep stage, median", median(replays.map(({ deepMs }) => deepMs)), 10_000, "ms"),
    figure("The deep stage, longest", Math.max(...replays.map(({ deepMs }) => deepMs)), "ms"),
    figure("Again on the same content, median", median(replays.map(({ againMs }) => againMs)), "ms"),
  ];
}
