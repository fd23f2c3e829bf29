/** Takes over SpecPi's wishlist, from the agent's folder. It belongs to the user, and not to one project. */
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { digest } from "../system/digest.ts";
import { Fault, unlessFault } from "../system/fault.ts";
import type { Project } from "../system/project.ts";
import { readOptional } from "../system/storage/files.ts";
import { plural } from "../system/text/wording.ts";
import { FILES, isCollecting, wishlistFolder } from "../wishlist/places.ts";
import {
  cleanReport,
  type Decision,
  type GapEvent,
  isDecision,
  isEvent,
  NOTE_CHARS,
  OUTCOMES,
} from "../wishlist/records.ts";
import { sanitise } from "../wishlist/sanitise.ts";
import {
  appendLocked,
  assertRoom,
  LIMITS,
  linesOf,
  readLog,
  readSalt,
  readWishlist,
  replaceFile,
  withWishlist,
} from "../wishlist/store.ts";
import { refreshSummary } from "../wishlist/summary.ts";
import type { Change } from "./changes.ts";

const THEIRS = {
  events: "tool-wishlist-events.jsonl",
  decisions: "tool-wishlist-decisions.jsonl",
  salt: ".tool-wishlist-salt",
  archives: "tool-wishlist-archives",
};

interface Taken {
  found: boolean;
  changes: Change[];
  remarks: string[];
  problems: string[];
}

export async function importSpecPi(project: Project, dryRun: boolean): Promise<Taken> {
  const from = join(dirname(dirname(project.userSettings)), "specpi");
  const to = wishlistFolder(project);
  const found = [THEIRS.events, THEIRS.decisions, THEIRS.salt].some((name) => existsSync(join(from, name)));
  const nothing = { found, changes: [], remarks: [], problems: [] };
  if (!found) return nothing;
  const taken = await unlessFault(async () => {
    const preview = takeOver(from, to, false);
    return dryRun || preview.changes.length === 0 ? preview : withWishlist(to, () => takeOver(from, to, true));
  });
  return taken instanceof Fault ? { ...nothing, problems: [taken.message] } : taken;
}

const NAME = /^[\p{L}\p{N}_-]{1,200}$/u;
const areNames = (...values: (string | undefined)[]): boolean => values.every((value) => !value || NAME.test(value));

const isTheirEvent = (line: unknown): line is GapEvent =>
  isEvent(line) &&
  !Number.isNaN(Date.parse(line.timestamp)) &&
  areNames(line.canonicalKey, line.observedKey, line.sessionHash, line.runHash, line.projectHash);
const isTheirDecision = (line: unknown): line is Decision =>
  isDecision(line) &&
  !Number.isNaN(Date.parse(line.timestamp)) &&
  areNames(line.id, line.canonicalKey, line.targetKey, line.reverses);

/** What identifies a line is stored in the record, and so is part of its format. */
const markOf = (line: GapEvent | Decision): string =>
  digest("runHash" in line ? [line.timestamp, line.runHash, line.observedKey] : [line.timestamp, line.id]);

function takeOver(from: string, to: string, write: boolean): Taken {
  const theirEvents = readLog(join(from, THEIRS.events), isTheirEvent);
  const theirDecisions = readLog(join(from, THEIRS.decisions), isTheirDecision);
  const ours = readWishlist(to);
  // The record outlives an archive. The logs themselves cover an import that was cut short before writing it.
  const record = readOptional(join(to, FILES.imported), LIMITS.events);
  const recorded = record?.match(/\b[\da-f]{20}\b/g) ?? [];
  const known = new Set([...recorded, ...[...ours.events, ...ours.decisions].map(markOf)]);
  const isNew = (line: GapEvent | Decision): boolean => !known.has(markOf(line)) && !!known.add(markOf(line));
  const all = { events: theirEvents.lines.map(ourEvent), decisions: theirDecisions.lines.map(ourDecision) };
  const [events, decisions] = [all.events.filter(isNew), all.decisions.filter(isNew)];
  assertRoom(to, "events", linesOf(events));
  assertRoom(to, "decisions", linesOf(decisions));

  const [salt, ourSalt] = [readSalt(join(from, THEIRS.salt)), readSalt(join(to, FILES.salt))];
  const differs = salt !== undefined && salt !== ourSalt;
  const takesSalt = differs && record === undefined && (!ourSalt || ours.events.length === 0);
  const changes = [
    ...(takesSalt ? [{ path: join(to, FILES.salt), what: "SpecPi's salt" }] : []),
    ...(events.length > 0 ? [{ path: join(to, FILES.events), what: plural(events.length, "event") }] : []),
    ...(decisions.length > 0 ? [{ path: join(to, FILES.decisions), what: plural(decisions.length, "decision") }] : []),
  ];
  if (write) {
    if (takesSalt) replaceFile(to, FILES.salt, `${salt}\n`);
    appendLocked(to, "events", events);
    appendLocked(to, "decisions", decisions);
    const lines = [...new Set([...recorded, ...[...all.events, ...all.decisions].map(markOf)])];
    replaceFile(to, FILES.imported, linesOf([{ schema: 1, lines }]));
    refreshSummary(to);
  }
  const damaged = theirEvents.damaged + theirDecisions.damaged;
  const remarks = [
    damaged > 0 && `Skipped ${plural(damaged, "damaged line")} in SpecPi's wishlist.`,
    events.length > 0 &&
      !takesSalt &&
      (differs || !salt) &&
      `${salt ? "The wishlist keeps its own salt" : "SpecPi's salt is missing or damaged"}, so a project seen by both tools counts as two.`,
    changes.length > 0 && existsSync(join(from, THEIRS.archives)) && "SpecPi's archives stay where they are.",
    changes.length > 0 && !isCollecting(to) && "The wishlist records nothing new until `belay wishlist on`.",
  ].filter((remark) => remark !== false);
  return { found: true, changes, remarks, problems: [] };
}

/** Keys and hashes stay as they are. The words pass our own filter too. */
function ourEvent(event: GapEvent): GapEvent {
  const { canonicalKey, sessionHash, runHash, projectHash } = event;
  const keys = { observedKey: event.observedKey || canonicalKey, canonicalKey, sessionHash, runHash, projectHash };
  const timestamp = new Date(event.timestamp).toISOString();
  return { schema: 1, timestamp, ...keys, ...cleanReport(event), regression: event.regression ? true : undefined };
}

/** A retirement's `journal` names files, so it stays behind. */
function ourDecision({ id, timestamp, action, canonicalKey, targetKey, reverses, note, outcome }: Decision): Decision {
  return {
    ...{ schema: 1, id, timestamp: new Date(timestamp).toISOString(), action, canonicalKey },
    // An outcome's target is the id of a retirement, and no gap.
    targetKey: (action !== "outcome" && targetKey) || undefined,
    reverses: reverses || undefined,
    note: sanitise(note ?? "", NOTE_CHARS),
    outcome: action === "outcome" ? OUTCOMES.find((one) => one === outcome) : undefined,
  };
}
