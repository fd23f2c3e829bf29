/** Which checks a change owes, and how each stands. These rules are pure. */
import { pathMatcher } from "../../system/globs.ts";
import type { Check } from "../../system/settings/schema.ts";
import type { Waiver } from "../waiver.ts";
import { checkKey, isSameFailure, type Result } from "./results.ts";
import { isSilentFailure } from "./silent-failure.ts";

export interface OwedCheck {
  check: Check;
  /** A check that the slice names is the slice's, even if the project has it too. An earlier slice's is the plan's. */
  owner: "project" | "slice" | "plan";
  deferred: boolean;
}

export interface Debt {
  projectChecks: readonly Check[];
  /** Undefined owes every check, whatever its `paths` say. */
  changed: readonly string[] | undefined;
  slice?: { id: string; checks: readonly string[] } | undefined;
  /** The finished slices, whose checks a plan's last slice owes too. */
  earlier?: readonly { id: string; checks: readonly string[] }[] | undefined;
  /** For checks marked `"when": "end"`: what the whole work has changed, and whether this is its end. */
  end: { changed: readonly string[] | undefined; reached: boolean };
}

export function owedChecks({ projectChecks, changed, slice, earlier = [], end }: Debt): OwedCheck[] {
  const named = new Set(slice?.checks);
  const ofProject = projectChecks.flatMap((check): OwedCheck[] => {
    if (named.has(check.run)) return [{ check, owner: "slice", deferred: false }];
    const atEnd = check.when === "end";
    const paths = changed && (atEnd ? end.changed : changed);
    const owed = !paths || paths.some(check.paths ? pathMatcher(check.paths) : () => true);
    return owed ? [{ check, owner: "project", deferred: atEnd && !end.reached }] : [];
  });
  const extra = [...named].filter((run) => !projectChecks.some((check) => check.run === run));
  const own = extra.map((run, at): OwedCheck => {
    return { check: { name: `${slice?.id}#${at + 1}`, run }, owner: "slice", deferred: false };
  });
  const owed = [...ofProject, ...own];
  for (const { id, checks } of earlier)
    for (const [at, run] of checks.entries()) {
      const check = projectChecks.find((one) => one.run === run) ?? { name: `${id}#${at + 1}`, run };
      if (!owed.some((one) => one.check.run === run)) owed.push({ check, owner: "plan", deferred: false });
    }
  return owed;
}

export type CheckState = Result["status"] | "pending" | "deferred" | "waived" | "no-tests";

export interface DueCheck extends Omit<OwedCheck, "deferred"> {
  key: string;
  state: CheckState;
  result: Result | undefined;
  baseline: Result | undefined;
  /** It fails just as it did before the first edit, so it is not the model's to chase. */
  inherited: boolean;
  flaky: boolean;
  regressionOnly: boolean;
}

export interface RememberedWaiver extends Waiver {
  /** Then it no longer covers a silent failure, which looks the same whatever its cause. */
  servedOtherWork?: boolean;
}

/** What has been decided or seen that bears on a result. Checks are named by their keys. */
export interface History {
  /** Given for this change, and for good. */
  waivers?: readonly Waiver[] | undefined;
  remembered?: readonly RememberedWaiver[];
  /** Old failures that the agent was asked to fix. */
  assigned?: readonly string[] | undefined;
  flaky?: readonly string[] | undefined;
  /** Whether each of a slice's commands passed before its first edit. */
  passedBefore?: ReadonlyMap<string, boolean>;
  /** The change removes or skips a test, and is flagged for that. */
  removesTests?: boolean;
}

export type Results = Readonly<Record<string, Result>>;

export function judgeChecks(owed: readonly OwedCheck[], now: Results, before: Results, history: History): DueCheck[] {
  return owed.map(({ check, owner, deferred }) => {
    const key = checkKey(check);
    const [result, baseline] = [now[key], before[key]];
    const excusable = owner === "project" && !history.assigned?.includes(key);
    const waived = result !== undefined && isWaivedFailure(key, result, excusable, history);
    const isEmpty = excusable && !waived && findsNoTests(result) && findsNoTests(baseline);
    return {
      check,
      key,
      owner,
      state: waived ? "waived" : isEmpty ? "no-tests" : (result?.status ?? (deferred ? "deferred" : "pending")),
      result,
      baseline,
      inherited: !waived && !isEmpty && excusable && !!result && !!baseline && isSameFailure(result, baseline),
      flaky: !!result?.flaky || !!history.flaky?.includes(key),
      regressionOnly: owner === "slice" && (history.passedBefore?.get(check.run) ?? baseline?.status === "passed"),
    };
  });
}

/** Python's runners exit with 5 then, and Jest and Vitest with 1. */
function findsNoTests(result: Result | undefined): boolean {
  if (result?.ran !== 0 || result.status !== "failed") return false;
  return result.exitCode === 0 || result.exitCode === 5 || /^No tests? (?:files )?found/m.test(result.excerpt);
}

function isWaivedFailure(key: string, result: Result, excusable: boolean, history: History): boolean {
  if (result.status === "passed") return false;
  // Whether the last test may go is the flag's question. Either way, what is left proves nothing.
  if (history.removesTests && result.exitCode === 0 && result.ran === 0) return true;
  const covers = (waiver: Waiver): boolean =>
    waiver.key === key && !!waiver.failure && isSameFailure(result, waiver.failure);
  const holds = (waiver: RememberedWaiver): boolean => !(waiver.servedOtherWork && isSilentFailure(result.excerpt));
  return !!history.waivers?.some(covers) || (excusable && !!history.remembered?.filter(holds).some(covers));
}

export function isFailing({ state }: DueCheck): boolean {
  return state === "failed" || state === "timed-out" || state === "not-found";
}

export function describeCheck(due: DueCheck): string {
  const state = due.state === "no-tests" ? "found no tests" : due.state.replace("-", " ");
  const notes = [due.flaky && "flaky", due.regressionOnly && "regression-only", due.inherited && "as on the baseline"];
  const shown = notes.filter(Boolean).join(", ");
  return `${due.check.name} ${state}${shown && ` (${shown})`}`;
}

export function describeResults(checks: readonly DueCheck[]): string {
  const failing = checks.filter(isFailing);
  const others = checks.filter((due) => !isFailing(due)).map(describeCheck);
  return [others.length > 0 && `Checks: ${others.join(", ")}.`, ...failing.map(describeFailure)]
    .filter(Boolean)
    .join("\n\n");
}

function describeFailure(due: DueCheck): string {
  const { check, result, baseline } = due;
  const code = result?.status === "failed" && result.exitCode !== 0 ? `, exit ${result.exitCode ?? "by signal"}` : "";
  const differently = due.owner === "project" && !due.inherited && baseline && baseline.status !== "passed";
  return [
    `Check ${describeCheck(due)} (\`${check.run}\`${code}):`,
    result?.excerpt.trim() || "(no output)",
    `Full log: ${result?.log}`,
    differently && `It also failed before the first edit, in another way: ${baseline.log}`,
  ]
    .filter(Boolean)
    .join("\n");
}
