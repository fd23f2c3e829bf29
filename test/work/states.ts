/** The state of a work, made up from a few facts, so that rules are tested with no git and no Pi. */

import { judged } from "../../src/evidence/engine.ts";
import { evidenceOf } from "../../src/evidence/kind.ts";
import { KINDS } from "../../src/evidence/kinds.ts";
import { normalisePlan } from "../../src/plan/validate.ts";
import { judgeChecks } from "../../src/proof/checks/due.ts";
import { checkKey } from "../../src/proof/checks/results.ts";
import { DEFAULT_SETTINGS } from "../../src/system/settings/schema.ts";
import { migrate } from "../../src/work/journal/released-events.ts";
import { applyEvent, openSlice, startWork } from "../../src/work/journal/work.ts";
import { checksOwedBy, historyOfChecks } from "../../src/work/status/owed.ts";
import { waivedFindings } from "../../src/work/status/waivers.ts";

export const [OLD, NOW, HEAD] = ["0", "1", "2"].map((digit) => digit.repeat(40));
export const TEST = { name: "test", run: "npm test" };
export const KEY = checkKey(TEST);
export const FLAG = { kind: "test-removed", path: "a.test.js", detail: "it is gone", key: "flag" };
export const FINDING = { severity: "high", path: "a.js", line: 1, quote: "a", title: "Wrong", why: "It is." };

export const PLAN = normalisePlan({
  title: "Tea",
  goal: "Make tea.",
  criteria: [{ id: "C1", text: "It is hot" }],
  slices: ["S1", "S2"].map((id) => ({ id, title: id, files: ["a.js"], criteria: ["C1"] })),
});
export const accepted = (by = "person") => ({ type: "plan-accepted", plan: PLAN, markdown: "", by });
export const finished = (slice) => ({
  type: "finished",
  slice,
  tree: OLD,
  commit: HEAD,
  label: "exact",
  changed: [],
  detected: [],
});
export const reviewed = (...findings) => ({
  type: "consulted",
  role: "verifier",
  outcome: "completed",
  of: NOW,
  after: 0,
  findings,
});

const AT = "2026-01-01T00:00:00.000Z";
const PLACE = { prefix: "", worktree: "", branch: "main", head: HEAD, baseline: OLD, dirt: [] };

export function workOf(events = []) {
  const opened = { type: "opened", ...PLACE, detected: [], spent: { files: 0, lines: 0 }, at: AT };
  // Through the migration, so that the tables may use the events of 0.1.0 too.
  return events.flatMap((event) => migrate({ ...event, at: AT })).reduce(applyEvent, startWork("tea", opened));
}

/** A status, or a status and the mark that tells one failure from another. */
function resultsOf(said) {
  const [status, mark = "old"] = said?.split(" ") ?? [];
  const failure = status === "passed" ? { excerpt: "", marks: [] } : { excerpt: `Error: ${mark}`, marks: [mark] };
  return status
    ? { [KEY]: { status, exitCode: status === "passed" ? 0 : 1, ms: 5, log: "log", flaky: false, ...failure } }
    : {};
}

/** By default the agent has changed a.js, and the project's one check has passed. Other facts go in as they are. */
export function stateWith({
  events = [],
  changed = ["a.js"],
  check = "passed",
  baseline = undefined,
  projectChecks = [TEST],
  settings = {},
  snapshot = {},
  flags = [],
  secrets = [],
  ...rest
} = {}) {
  const work = events ? workOf(events) : undefined;
  const slice = work && openSlice(work);
  const waivers = [];
  const findings = { secrets, [FLAG.kind]: flags.map(({ path, detail, key }) => ({ path, message: detail, key })) };
  const isWaived = waivedFindings(waivers, work, slice);
  const seen = { head: HEAD, branch: "main", dirty: new Map(), own: [], opaque: [], conflicted: [], ...snapshot };
  return {
    project: { root: "/shop", prefix: "", hasGit: true, local: "/dev/null", repo: { top: "/shop", env: {} } },
    content: { tree: NOW, snapshot: seen },
    work,
    slice,
    changes: changed.map((path) => ({ path, kind: "modified", added: 1, deleted: 1, entry: "" })),
    on: true,
    settings: { ...DEFAULT_SETTINGS, ...settings },
    size: { files: changed.length, lines: 2 },
    planWaits: false,
    resting: [],
    unproven: [],
    problems: [],
    drift: [],
    strayed: [],
    shared: [],
    evidence: KINDS.map((kind) =>
      judged(kind, evidenceOf(findings[kind.id] ?? [], ""), { settings: { ...settings.evidence }, isWaived }),
    ),
    uncommitted: changed,
    confirmedChecks: projectChecks,
    waivers,
    projectChecks,
    checks: judgeChecks(
      checksOwedBy({ work, slice }, projectChecks, changed),
      resultsOf(check),
      resultsOf(baseline),
      historyOfChecks({ work, slice }, waivers, false),
    ),
    tests: { faults: [], provingTests: [], flags: [] },
    ...rest,
  };
}
