/** The rows of the Work view, as plain data. */

import { firstLine } from "../chat/loose.ts";
import type { Board, BoardPlan, BoardSlice, FileList, ListedFile, Status } from "./data.ts";
import { count } from "./words.ts";

export interface Look {
  icon: string;
  /** A colour of the theme. */
  colour?: string;
}

/** A slice that is finished, or with no slice the change that is under way. */
export type Which = { work: string; slice: string } | "open";

export interface Row extends Look {
  id: string;
  label: string;
  description?: string;
  tooltip?: string;
  /** Chooses the row's menu in package.json. */
  kind?: "plan" | "waitingPlan" | "open" | "done" | "file";
  /** What Enter does. It is given the row. */
  command?: string;
  children?: Row[];
  changes?: Which;
  file?: { list: FileList; entry: ListedFile; live: boolean };
  /** A project path, or a full one. */
  opens?: string;
}

const GOOD: Look = { icon: "pass-filled", colour: "testing.iconPassed" };
const BAD: Look = { icon: "error", colour: "testing.iconFailed" };
const WARN: Look = { icon: "warning", colour: "list.warningForeground" };
const WAITS: Look = { icon: "bell-dot", colour: "list.warningForeground" };
const LATER: Look = { icon: "circle-large-outline" };

const LOOKS: Record<string, Look> = {
  ...{ proven: GOOD, exact: GOOD, local: GOOD, passed: GOOD, failed: BAD, "timed-out": BAD, blocked: BAD },
  ...{ idle: LATER, todo: LATER, pending: LATER, deferred: LATER, due: LATER, waiting: WAITS },
  ...{ working: { icon: "edit" }, unproven: { icon: "circle-large-filled" }, parked: { icon: "debug-pause" } },
  ...{ recovered: { icon: "pass" }, reviewed: { icon: "eye" } },
};

/** Any word that is not known to be good, such as `waived`, looks like a warning. */
export const lookOf = (word: string): Look => LOOKS[word] ?? WARN;

/** These have rows of their own. */
const SHOWN_ELSEWHERE = ["plan-waits", "unproven", "failed", "flags"];

const joined = (...parts: unknown[]): string => parts.filter(Boolean).join(" · ");

export function rowsOf(board: Board): Row[] {
  const { status, plan } = board;
  if (!status) return [];
  const slices = plan?.slices.map((slice) => sliceRow(slice, plan, board, status)) ?? [];
  const loose = status.proof && !plan?.slices.some(({ state }) => state === "open");
  const rows: Row[] = [
    ...(plan ? [planRow(plan)] : []),
    ...slices,
    ...(loose ? [openRow("change", "Change", board, status)] : []),
    ...status.obstacles
      .filter(
        ({ code }) =>
          !SHOWN_ELSEWHERE.includes(code) && !(status.proof && status.evidence?.some(({ id }) => id === code)),
      )
      .map(({ code, reason }): Row => {
        return {
          id: `obstacle/${code}`,
          label: firstLine(reason),
          tooltip: reason,
          ...(code === "problem" ? BAD : WARN),
        };
      }),
  ];
  if (rows.length === 0) return [];
  return [...rows, { id: "next", label: "Next", description: status.next, tooltip: status.next, icon: "arrow-right" }];
}

function planRow({ work, title, slices, waiting }: BoardPlan): Row {
  const done = slices.filter(({ state }) => state === "done").length;
  return {
    id: `plan/${work}`,
    label: title,
    description: waiting ? "waits for approval" : `${done} of ${slices.length} done`,
    kind: waiting ? "waitingPlan" : "plan",
    command: "belay.showPlan",
    ...(waiting ? WAITS : { icon: "checklist" }),
  };
}

function sliceRow(slice: BoardSlice, { work }: BoardPlan, board: Board, status: Status): Row {
  // The state is part of the id, so that a slice opens expanded and folds when it is done.
  const id = `slice/${work}/${slice.id}/${slice.state}`;
  const label = `${slice.id} ${slice.title}`;
  const held = status.work?.held.find((one) => one.slice === slice.id);
  if (held && !(slice.state === "open" && status.proof))
    return { id: `${id}/held`, label, description: held.state, tooltip: held.account, ...lookOf(held.state) };
  if (slice.state === "open") return openRow(id, label, board, status);
  if (slice.state === "todo") return { id, label, description: "to do", ...LATER };
  const description = joined(slice.proof, slice.commit?.slice(0, 7) ?? "not committed");
  return { id, label, description, kind: "done", changes: { work, slice: slice.id }, ...lookOf(slice.proof ?? "") };
}

function openRow(id: string, label: string, { change, review }: Board, status: Status): Row {
  const { state, proof, drift, flags } = status;
  const children: Row[] = [
    ...(proof?.checks ?? []).map((check, index): Row => {
      const { name, run, result, flaky, regressionOnly, log } = check;
      return {
        id: `${id}/check/${index}`,
        // A slice's own check has only a number for a name.
        label: firstLine(/#\d+$/.test(name) ? run : name),
        description: joined(result, flaky && "flaky", regressionOnly && "regression only"),
        tooltip: run,
        ...(log && { opens: log, command: "belay.openFile" }),
        ...lookOf(result),
      };
    }),
    ...flags.map(({ kind, path, detail }, index): Row => {
      const text = {
        label: `Flag: ${kind}`,
        description: joined(path, firstLine(detail)),
        tooltip: `${path}: ${detail}`,
      };
      const entry = change?.files.find((file) => file.path === path || file.oldPath === path);
      const diff = change && entry && { file: { list: change, entry, live: true }, command: "belay.openDiff" };
      return { id: `${id}/flag/${index}`, ...text, ...diff, ...WARN, icon: "flag" };
    }),
    ...evidenceRows(id, status),
    ...(status.review && review ? [reviewRow(id, status.review.state, review)] : []),
    ...(change ? fileRows(id, change, true, drift) : []),
  ];
  return {
    id,
    label,
    description: joined(
      state,
      proof?.label !== state && proof?.label,
      drift.length > 0 && `${drift.length} drift`,
      flags.length > 0 && count(flags.length, "flag"),
    ),
    kind: "open",
    changes: "open",
    children,
    ...lookOf(state),
  };
}

/** A flag that waits has a row of its own. */
function evidenceRows(parent: string, { evidence = [], flags }: Status): Row[] {
  return evidence.flatMap(({ id, findings }) =>
    findings.flatMap(({ path, line, message, state }, index): Row[] => {
      if (state === "waived" || (state === "open" && flags.some(({ kind }) => kind === id))) return [];
      const description = `${path}${line ? `:${line}` : ""} ${message}`;
      const opens = path && { opens: path, command: "belay.openFile" };
      const look = state === "open" ? BAD : WARN;
      return [
        { id: `${parent}/evidence/${id}/${index}`, label: id, description, tooltip: description, ...opens, ...look },
      ];
    }),
  );
}

function reviewRow(parent: string, state: string, words: string): Row {
  const command = "workbench.actions.view.problems";
  return { id: `${parent}/review`, label: "Verifier", description: words, command, ...lookOf(state) };
}

export function fileRows(parent: string, list: FileList, live: boolean, drift: readonly string[] = []): Row[] {
  return list.files.map((entry) => {
    const { path, oldPath, kind, added, deleted, opaque } = entry;
    const drifts = drift.includes(path) || drift.includes(oldPath);
    return {
      id: `${parent}/file/${path}`,
      label: path,
      description: joined(
        drifts && "drift",
        kind === "renamed" ? `renamed from ${oldPath}` : kind !== "modified" && kind,
        opaque ?? (added + deleted > 0 && `+${added} −${deleted}`),
      ),
      kind: "file",
      command: "belay.openDiff",
      file: { list, entry, live },
      opens: path,
      ...(drifts ? WARN : { icon: `diff-${kind === "deleted" ? "removed" : kind}` }),
    };
  });
}
