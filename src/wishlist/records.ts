/** The lines of the two logs. Format 1 is SpecPi's, with optional fields added. */
import { sanitise } from "./sanitise.ts";

export const WEIGHTS = { minor: 1, degraded: 2, blocked: 4 };
export const FIXES = ["tool", "skill", "prompt", "config", "bug", "unknown"] as const;
export const OUTCOMES = ["helped", "failed", "not-exercised", "reverted"] as const;
const ACTIONS = ["select", "decline", "retire", "reopen", "merge", "unmerge", "outcome"] as const;
export const NOTE_CHARS = 300;

export interface GapReport {
  capability: string;
  scenario: string;
  limitation: string;
  workaround?: string | undefined;
  impact: keyof typeof WEIGHTS;
  suggestedFix?: (typeof FIXES)[number] | undefined;
}

export interface GapEvent extends GapReport {
  schema: 1;
  timestamp: string;
  observedKey: string;
  canonicalKey: string;
  sessionHash: string;
  runHash: string;
  projectHash: string;
  /** The gap had been retired. */
  regression?: true | undefined;
  /** Absent for a report of the model's. */
  source?: "journal" | undefined;
}

export interface Decision {
  schema: 1;
  id: string;
  timestamp: string;
  action: (typeof ACTIONS)[number];
  canonicalKey: string;
  targetKey?: string | undefined;
  /** The id of the merge that this takes back. */
  reverses?: string | undefined;
  note?: string | undefined;
  outcome?: (typeof OUTCOMES)[number] | undefined;
  /** The improvement that led to it. */
  selection?: string | undefined;
  /** When the work that it judges was finished. */
  judged?: string | undefined;
}

const TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d/;
const isText = (value: unknown): value is string => typeof value === "string";
const isName = (value: unknown): boolean => isText(value) && value !== "";
const isTextOrAbsent = (value: unknown): boolean => value === undefined || value === null || isText(value);

/** Written out, since a schema's checker takes longer than the whole listing may. */
export function isEvent(value: unknown): value is GapEvent {
  const line = Object(value) as GapEvent;
  return (
    line.schema === 1 &&
    isText(line.timestamp) &&
    TIME.test(line.timestamp) &&
    isName(line.canonicalKey) &&
    isTextOrAbsent(line.observedKey) &&
    isName(line.sessionHash) &&
    isName(line.runHash) &&
    isName(line.projectHash) &&
    isText(line.capability) &&
    isText(line.scenario) &&
    isText(line.limitation) &&
    isTextOrAbsent(line.workaround) &&
    Object.hasOwn(WEIGHTS, line.impact)
  );
}

export function isDecision(value: unknown): value is Decision {
  const line = Object(value) as Decision;
  return (
    line.schema === 1 &&
    isName(line.id) &&
    isText(line.timestamp) &&
    TIME.test(line.timestamp) &&
    ACTIONS.includes(line.action) &&
    isName(line.canonicalKey) &&
    [line.targetKey, line.reverses, line.note].every(isTextOrAbsent) &&
    (line.action !== "merge" || isName(line.targetKey))
  );
}

/** Only the known fields, each within SpecPi's length. */
export function cleanReport(report: GapReport): GapReport {
  return {
    capability: sanitise(report.capability, 120),
    scenario: sanitise(report.scenario, 300),
    limitation: sanitise(report.limitation, 300),
    workaround: sanitise(report.workaround ?? "", 240),
    impact: report.impact,
    suggestedFix: FIXES.find((fix) => fix === report.suggestedFix) ?? "unknown",
  };
}
