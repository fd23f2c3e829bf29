/** Gathers what the diff page shows: a change, fixed as it is now, and what Belay knows about it. */

import { evidenceLine } from "../../evidence/describe.ts";
import { belayCommits } from "../../proof/commit/trailers.ts";
import { type FileDiff, readFileDiffs } from "../../proof/snapshot/file-diffs.ts";
import { readTexts } from "../../proof/snapshot/texts.ts";
import { captureContent } from "../../proof/snapshot/trees.ts";
import { lastReview } from "../../review/reports.ts";
import { findSubject, type Subject, UNCOMMITTED, type Wish } from "../../review/subject.ts";
import type { Finding } from "../../roles/findings.ts";
import { Fault, unlessFault } from "../../system/fault.ts";
import { resolveCommit } from "../../system/git/git.ts";
import type { Project } from "../../system/project.ts";
import { type Redact, redactorFor } from "../../system/secrets/redact.ts";
import { redactFile } from "../../system/secrets/redact-diff.ts";
import { listOf } from "../../system/text/wording.ts";
import { pastSliceChange, plannedSliceChange, type SliceChange } from "../../work/records/slice-change.ts";
import { describeReview } from "../../work/status/review.ts";
import { assess } from "../../work/status/status.ts";
import { syncAndLoad, type WorkState } from "../../work/status/work-state.ts";
import { type Row, rowsOf, type Spot, spotOf, unseenChanges } from "./diff-rows.ts";

export type Tone = "good" | "bad" | "warn" | "plain";

/** A line of the summary, such as the proof or a check. */
export interface Fact {
  name: string;
  state: string;
  tone: Tone;
  detail?: string;
}

/** Drift, a flag or a finding. Without a spot it is about the whole file. */
export interface Note {
  path: string;
  label: string;
  tone: Tone;
  title: string;
  source?: string;
  finding?: Finding;
  spot?: Spot | undefined;
}

export interface Lines {
  rows: Row[];
  remarks: string[];
}

export interface DiffSheet {
  description: string;
  files: FileDiff[];
  facts: Fact[];
  notes: Note[];
  linesOf(file: FileDiff): Promise<Lines>;
}

type Compared = SliceChange & Partial<Subject>;

const TONES: Record<string, Tone> = {
  ...{ exact: "good", local: "good", passed: "good", reviewed: "good", approve: "good" },
  ...{ failed: "bad", blocked: "bad", reject: "bad", critical: "bad", high: "bad", low: "plain", gathered: "plain" },
};
const toneOf = (state: string): Tone => TONES[/^\w+/.exec(state)?.[0] ?? ""] ?? "warn";
const fact = (name: string, state: string, detail?: string): Fact => ({ name, state, tone: toneOf(state), detail });

export async function diffSheet(project: Project, wish: Wish): Promise<DiffSheet> {
  // A damaged journal must not keep anybody from reading a diff.
  const looked = await unlessFault(() => syncAndLoad(project));
  const state = looked instanceof Fault ? undefined : looked;
  const change = await compared(project, state, wish);
  const { snapshot, tree } = state?.content ?? (await captureContent(project));
  // The tree holds only a stand-in for a huge file.
  const files = (await readFileDiffs(project, change.from, change.to, 0)).map(
    (file): FileDiff =>
      change.to === tree && snapshot.dirty.get(file.path)?.kind === "huge"
        ? { ...file, opaque: "huge", hunks: [], added: 0, deleted: 0 }
        : file,
  );
  const redact = await redactorFor(project);
  const read = new Map<FileDiff, Promise<Lines>>();
  const linesOf = (file: FileDiff): Promise<Lines> => {
    const lines = read.get(file) ?? readLines(project, change, file, redact);
    read.set(file, lines);
    return lines;
  };
  const place = async (finding: Finding, source: string, seen?: string): Promise<Note> => {
    const { path, severity, title } = finding;
    const file = files.find((one) => one.path === path) ?? files.find(({ oldPath }) => oldPath === path);
    const spot = file && spotOf((await linesOf(file)).rows, finding, seen);
    return { path: file?.path ?? path, label: severity, tone: toneOf(severity), title, source, finding, spot };
  };

  const facts = await recordedFacts(project, change);
  const notes: Note[] = [];
  if (looked instanceof Fault) facts.push(fact("Proof", "unknown", looked.message));
  if (state && change.to === tree && !change.label) {
    const standing = await standingOf(state, place);
    facts.push(...standing.facts);
    notes.push(...standing.notes);
  }
  const last = lastReview(project);
  const reviewed: Note[] = [];
  const seen =
    last &&
    (await readTexts(
      project,
      last.to,
      last.findings.map(({ path }) => path),
    ));
  for (const finding of last?.findings ?? [])
    reviewed.push(await place(finding, `review of ${last?.description}`, seen?.get(finding.path)));
  // A review of some other change says nothing about this one.
  const shown = new Set(files.map(({ path }) => path));
  if (last && reviewed.some(({ path }) => shown.has(path))) {
    facts.push(fact("Last review", last.verdict, last.description));
    notes.push(...reviewed);
  }
  return { description: change.description, files, facts, notes, linesOf };
}

/** A slice of the plan under way comes before a branch of the same name, and one of ended work after it. */
async function compared(project: Project, state: WorkState | undefined, wish: Wish): Promise<Compared> {
  const { target = UNCOMMITTED, base } = wish;
  let slice = state && (await plannedSliceChange(state, target));
  if (!slice && target !== UNCOMMITTED && /^[\w-]+$/.test(target))
    if (!project.hasGit || !(await resolveCommit(project.repo, target))) slice = await pastSliceChange(project, target);
  if (slice && base !== undefined) throw new Fault("A slice has a start of its own, so it takes no --base.");
  if (slice) return slice;
  return findSubject(project, { ...wish, target }).catch((cause) => {
    const unknown = cause instanceof Fault && cause.message.startsWith("There is no branch, commit");
    throw unknown ? new Fault(cause.message.replace("no branch", "no slice, branch")) : cause;
  });
}

async function readLines(project: Project, { from, to }: Compared, file: FileDiff, redact: Redact): Promise<Lines> {
  if (file.opaque) return { rows: [], remarks: [] };
  const text = async (tree: string, path: string) => (await readTexts(project, tree, [path])).get(path);
  const [before, after] =
    file.kind === "added" || file.kind === "deleted"
      ? []
      : await Promise.all([text(from, file.oldPath), text(to, file.path)]);
  const rows = rowsOf(file.hunks, after);
  const whole = rows.map((row) => row.text).join("\n");
  const shown = redactFile(redact, whole, [file.oldPath, file.path]);
  const lines = shown.split("\n");
  return {
    rows: rows.map((row, at) => ({ ...row, text: lines[at] ?? "" })),
    remarks: [...unseenChanges(before, after), ...(shown === whole ? [] : ["What may be secret is withheld."])],
  };
}

async function recordedFacts(project: Project, { label, base, head, binaries }: Compared): Promise<Fact[]> {
  const commits = head && base !== head ? await belayCommits(project, base ?? null, head) : [];
  return [
    ...(label ? [fact("Proof", label, "as recorded when the slice was finished")] : []),
    ...commits.map(({ commit, checks = "", subject }) => fact(`Trailer of ${commit.slice(0, 7)}`, checks, subject)),
    ...(binaries?.length ? [fact("Binary files", "not shown", listOf(binaries))] : []),
  ];
}

async function standingOf(
  state: WorkState,
  place: (finding: Finding, source: string, seen?: string) => Promise<Note>,
): Promise<Pick<DiffSheet, "facts" | "notes">> {
  const { proof, review, drift, flags, evidence, next } = assess(state).status;
  const outside = (path: string): string => (state.drift.includes(path) ? `slice ${state.slice?.id}` : "your scope");
  const notes: Note[] = [
    ...drift.map((path): Note => ({ path, label: "drift", tone: "warn", title: `Changed outside ${outside(path)}` })),
    ...flags.map(({ path, kind, detail }): Note => ({ path, label: kind, tone: "bad", title: detail })),
    ...evidence.flatMap(({ id, findings }) =>
      findings.flatMap(({ path, line, message, state }): Note[] => {
        if (!path || state === "waived" || (state === "open" && flags.some(({ kind }) => kind === id))) return [];
        const spot = line ? ({ side: "new", line } as const) : undefined;
        return [{ path, label: id, tone: state === "open" ? "bad" : "warn", title: message, spot }];
      }),
    ),
  ];
  const round = state.work?.step.reviews.find(({ findings }) => findings === review?.findings);
  const paths = review?.findings.map(({ path }) => path) ?? [];
  const seen = round && (await readTexts(state.project, round.of, paths));
  for (const finding of review?.findings ?? []) notes.push(await place(finding, "verifier", seen?.get(finding.path)));
  const facts = [
    proof
      ? fact("Proof", proof.label, next.replace(/`(belay [^`]*)`/g, "“$1”"))
      : fact("Proof", "unproven", "“belay verify” runs the checks."),
    ...(evidenceLine(evidence)
      ? [
          fact(
            "Evidence",
            evidence.some(({ result }) => result === "failed") ? "failed" : "gathered",
            evidenceLine(evidence),
          ),
        ]
      : []),
    ...(proof?.checks ?? []).map(({ name, run, result, flaky }) =>
      fact(name === run ? "Check" : `Check ${name}`, flaky ? `${result}, flaky` : result, run),
    ),
    ...(proof?.omitted.length ? [fact("Left out", "of the commit", listOf(proof.omitted))] : []),
    ...(review ? [fact("Verifier", review.state, describeReview(review))] : []),
  ];
  return { facts, notes };
}
