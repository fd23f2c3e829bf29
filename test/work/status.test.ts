import { expect, test } from "vitest";
import { shouldVerifyOnStop } from "../../src/session/stop.ts";
import { mergeRoles } from "../../src/system/settings/roles.ts";
import { DEFAULT_SETTINGS } from "../../src/system/settings/schema.ts";
import { headline } from "../../src/work/status/describe.ts";
import { assess } from "../../src/work/status/status.ts";
import { accepted, FINDING, FLAG, finished, KEY, NOW, OLD, PLAN, reviewed, stateWith, TEST, workOf } from "./states.ts";

const VERIFIER = { roles: mergeRoles({ enabled: true }) };
const FILE = { ok: true, path: "PLAN.md", text: "", plan: PLAN, ticked: [], abandoned: false };
const LOST = { type: "lost", files: ["diary.txt"], staged: [], stashes: [], unsaved: [] };
const SECRET = { path: ".env", line: 1, message: "a private key", key: "secret" };
const CLEAN = { changed: [], check: null };
const refused = (more = {}) => ({ type: "commit-refused", tree: NOW, reason: "No.", ...more });
const waivedCheck = (mark) => ({ type: "check-waived", check: KEY, status: "failed", marks: [mark] });
const byHand = (tree) => ({ type: "checked-by-hand", tree });

test.each([
  // The facts; then the blockers, the state, the proof's label and the exit code.
  ["nothing is open", { ...CLEAN, events: null }, "", "idle", null, 0],
  ["a change that passed", {}, "", "proven", "exact", 0],
  ["one beside a file of the user's", { uncommitted: ["a.js", "diary.txt"] }, "", "proven", "local", 0],
  ["one beside a submodule's edits", { snapshot: { opaque: ["lib"] } }, "", "proven", "local", 0],
  ["one that no check covers", { projectChecks: [{ ...TEST, paths: ["src"] }] }, "", "working", "unchecked", 0],
  ["one that is not verified", { check: null }, "unproven", "unproven", "unproven", 1],
  ["one that failed", { check: "failed" }, "failed", "failed", "failed", 1],
  ["one that timed out", { check: "timed-out" }, "failed", "failed", "failed", 1],
  ["one whose check is not found", { check: "not-found" }, "failed", "failed", "failed", 1],
  ["the baseline failed alike", { check: "failed", baseline: "failed" }, "inherited", "waiting", "failed", 3],
  ["the baseline failed otherwise", { check: "failed new", baseline: "failed" }, "failed", "failed", "failed", 1],
  [
    "an old failure that the agent was given",
    { check: "failed", baseline: "failed", events: [{ type: "check-assigned", check: KEY }] },
    "failed",
    "failed",
    "failed",
    1,
  ],
  ["a waived failure", { check: "failed", events: [waivedCheck("old")] }, "", "working", "waived", 0],
  [
    "another than the waived one",
    { check: "failed new", events: [waivedCheck("old")] },
    "failed",
    "failed",
    "failed",
    1,
  ],
  [
    "a waiver of the last slice",
    { check: "failed", events: [accepted(), waivedCheck("old"), finished("S1")] },
    "failed",
    "failed",
    "failed",
    1,
  ],
  ["no checks", { projectChecks: [] }, "no-checks", "waiting", "unproven", 3],
  ["no checks, and a person's word", { projectChecks: [], events: [byHand(NOW)] }, "", "working", "manual", 0],
  ["their word on other content", { projectChecks: [], events: [byHand(OLD)] }, "no-checks", "waiting", "unproven", 3],
  [
    "unconfirmed checks",
    { check: null, confirmedChecks: undefined, proposedChecks: [TEST] },
    "untrusted unproven",
    "waiting",
    "unproven",
    3,
  ],
  ["a file that does not parse", { problems: ["settings.json:1: no"] }, "problem", "failed", "exact", 2],
  ["Belay is off", { on: false, check: "failed" }, "off failed", "failed", "failed", 0],
  ["lost work", { ...CLEAN, events: [LOST] }, "lost", "waiting", null, 3],
  ["work on another branch", { ...CLEAN, events: null, away: workOf() }, "away", "parked", null, 1],
  ["a commit under way", { events: [{ type: "finishing" }] }, "finishing", "proven", "exact", 1],
  ["an open merge", { operation: "merge" }, "conflict", "working", "exact", 1],
  ["a conflict and no change", { ...CLEAN, snapshot: { conflicted: ["b.js"] } }, "conflict", "working", null, 1],
  ["out of attempts", { check: "failed", events: [{ type: "parked" }] }, "parked failed", "parked", "failed", 1],
  ["resumed", { check: "failed", events: [{ type: "parked" }, { type: "resumed" }] }, "failed", "failed", "failed", 1],
  ["a question", { ...CLEAN, events: [{ type: "asked", question: "Milk?" }] }, "question", "waiting", null, 3],
  [
    "a pause while pairing",
    { ...CLEAN, events: [accepted(), { type: "paused" }], settings: { style: "pair" } },
    "paused",
    "waiting",
    null,
    3,
  ],
  ["a pause after pairing has ended", { ...CLEAN, events: [accepted(), { type: "paused" }] }, "", "working", null, 1],
  ["a plan that waits", { ...CLEAN, planWaits: true, planFile: FILE }, "plan-waits", "waiting", null, 3],
  ["strict", { settings: { strict: true } }, "strict", "proven", "exact", 1],
  [
    "strict, and trivial",
    { settings: { strict: true }, events: [{ type: "requested", trivial: true }] },
    "",
    "proven",
    "exact",
    0,
  ],
  ["a change at the limit", { size: DEFAULT_SETTINGS.smallChange }, "", "proven", "exact", 0],
  ["too many files", { size: { files: 99, lines: 1 } }, "needs-plan", "proven", "exact", 1],
  ["too many lines", { size: { files: 1, lines: 999 } }, "needs-plan", "proven", "exact", 1],
  ["a slice, with another to come", { events: [accepted()] }, "", "proven", "exact", 1],
  ["the last slice", { events: [accepted(), finished("S1")] }, "", "proven", "exact", 0],
  ["the last slice, not begun", { ...CLEAN, events: [accepted(), finished("S1")] }, "", "working", null, 1],
  ["drift", { events: [accepted()], drift: ["b.js"] }, "drift", "proven", "exact", 1],
  ["a change outside the scope", { strayed: ["a.js"] }, "scope", "proven", "exact", 1],
  [
    "an uncertain scope",
    { events: [{ type: "scoped", strayed: [], uncertain: "git failed" }] },
    "uncertain",
    "waiting",
    "exact",
    3,
  ],
  ["a huge file", { snapshot: { dirty: new Map([["a.js", { kind: "huge" }]]) } }, "huge", "proven", "exact", 1],
  ["a secret", { secrets: [SECRET] }, "secrets", "working", "exact", 1],
  ["a secret where nothing is committed", { secrets: [SECRET], settings: { commit: "off" } }, "", "proven", "exact", 0],
  [
    "a criterion's test is missing",
    { tests: { faults: ["C1: missing"], provingTests: [], flags: [] } },
    "criteria",
    "failed",
    "failed",
    1,
  ],
  ["a hook's refusal", { events: [refused()] }, "refused", "failed", "exact", 1],
  ["its refusal of other content", { events: [refused({ tree: OLD })] }, "", "proven", "exact", 0],
  ["a signature that failed", { events: [refused({ waits: true })] }, "refused", "waiting", "exact", 3],
  ["findings", { settings: VERIFIER, events: [reviewed(FINDING)] }, "findings", "working", "exact", 1],
  [
    "findings of the last round",
    { settings: VERIFIER, events: [reviewed(FINDING), reviewed(FINDING)] },
    "findings",
    "waiting",
    "exact",
    3,
  ],
  [
    "waived findings",
    { settings: VERIFIER, events: [reviewed(FINDING), { type: "review-waived", round: 1, tree: NOW }] },
    "",
    "proven",
    "exact",
    0,
  ],
  ["a flag", { flags: [FLAG] }, "flags", "waiting", "exact", 3],
  ["a waived flag", { flags: [FLAG], events: [{ type: "flags-cleared", keys: [FLAG.key] }] }, "", "proven", "exact", 0],
  [
    "a flag that is only reported",
    { flags: [FLAG], settings: { evidence: { "test-removed": "report" } } },
    "",
    "proven",
    "exact",
    0,
  ],
  ["a flag and a failure", { flags: [FLAG], check: "failed" }, "failed flags", "failed", "failed", 1],
  ["a file that both changed", { shared: ["a.js"] }, "shared", "waiting", "exact", 3],
  [
    "the same, once answered",
    { shared: ["a.js"], events: [{ type: "dirt-answered", paths: ["a.js"], commit: true }] },
    "",
    "proven",
    "exact",
    0,
  ],
  ["a commit that waits for a yes", { events: [{ type: "finish-requested", tree: NOW }] }, "", "waiting", "exact", 3],
])("%s", (_name, facts, ...expected) => {
  const { status, exitCode, move } = assess(stateWith(facts));
  const codes = status.obstacles.map(({ code }) => code).join(" ");
  expect([codes, status.state, status.proof?.label ?? null, exitCode]).toEqual(expected);
  for (const words of [move, status.next, headline(status)]) expect(words).toMatch(/^(?!.*undefined)\w/s);
});

test.each([
  ["unverified, headless", { check: null }, false, true],
  ["failed, headless", { check: "failed" }, false, true],
  ["unconfirmed checks", { check: null, confirmedChecks: undefined, proposedChecks: [TEST] }, false, true],
  ["proven", {}, false, false],
  ["failing as on the baseline", { check: "failed", baseline: "failed" }, false, false],
  ["nothing changed", CLEAN, false, false],
  ["parked", { check: "failed", events: [{ type: "parked" }] }, false, false],
  ["a question waits", { check: null, events: [{ type: "asked", question: "Milk?" }] }, false, false],
  ["a plan waits", { check: null, planWaits: true }, false, false],
  ["a merge is open", { check: null, operation: "merge" }, false, false],
  ["set to never", { check: null, settings: { verifyOnStop: "never" } }, false, false],
  ["set to always, with a person", { check: null, settings: { verifyOnStop: "always" } }, true, true],
  ["pairing, with a person", { check: null, settings: { style: "pair" } }, true, false],
])("whether the checks run when the model stops: %s", (_name, facts, personPresent, expected) => {
  expect(shouldVerifyOnStop(stateWith(facts), personPresent)).toBe(expected);
});
