/** What a person has decided for the whole project on this machine. A clone never carries it. */
import { join } from "node:path";
import { Type } from "typebox";
import { digest } from "../system/digest.ts";
import { Fault } from "../system/fault.ts";
import { appendToJournal, type EventOf, readJournal } from "../system/journal.ts";
import { withLock } from "../system/lock.ts";
import type { Project } from "../system/project.ts";
import { readSettings } from "../system/settings.ts";
import { type Check, CheckSchema, DEFAULT_SETTINGS, type Settings } from "../system/settings-schema.ts";
import type { Result } from "./results.ts";

export const AuthoritySchema = Type.Enum(["person", "policy"]);

/** A check, and how it failed. */
export const WaiverSchema = Type.Object({
  check: Type.String(),
  status: Type.Enum(["passed", "failed", "timed-out", "not-found"]),
  marks: Type.Array(Type.String()),
});

const StyleSchema = Type.Enum(["drive", "pair"]);

const TRUST_EVENTS = {
  "checks-confirmed": Type.Object({ checks: Type.Array(CheckSchema), by: AuthoritySchema }),
  "failure-waived": WaiverSchema,
  "waiver-ended": Type.Object({ check: Type.String() }),
  /** A choice of style, which holds while the settings still say `over`. */
  styled: Type.Object({ style: StyleSchema, over: StyleSchema }),
  switched: Type.Object({ on: Type.Boolean() }),
};

export type TrustEvent = EventOf<typeof TRUST_EVENTS>;

export interface Waiver extends Pick<Result, "status" | "marks"> {
  /** When it was given. */
  at: string;
  /** Then it no longer covers a silent failure, which looks the same whatever its cause. */
  servedOtherWork?: boolean;
}

export interface Trust {
  confirmed?: readonly Check[];
  /** By check key. A waiver covers the failure that was seen, and no new one. */
  waivers: ReadonlyMap<string, Waiver>;
  on: boolean;
  styled?: { style: Settings["style"]; over: Settings["style"] };
}

export function trustPath(project: Project): string {
  return join(project.local, "trust", `${digest(project.prefix)}.jsonl`);
}

export function readTrust(project: Project): Trust {
  const waivers = new Map<string, Waiver>();
  const trust: Trust = { waivers, on: true };
  for (const event of readJournal(trustPath(project), TRUST_EVENTS)) {
    if (event.type === "checks-confirmed") trust.confirmed = event.checks;
    else if (event.type === "failure-waived") waivers.set(event.check, event);
    else if (event.type === "waiver-ended") waivers.delete(event.check);
    else if (event.type === "styled") trust.styled = event;
    else trust.on = event.on;
  }
  return trust;
}

/** A damaged record of trust must not switch the guards off. */
export function isOn(project: Project): boolean {
  try {
    return readTrust(project).on;
  } catch (cause) {
    if (cause instanceof Fault) return true;
    throw cause;
  }
}

/**
 * For what only informs the model, and decides nothing. Undefined when Belay is switched off. A file that does not parse
 * is reported by the workflow, so here the defaults stand in.
 */
export function settingsIfOn(project: Project): Settings | undefined {
  try {
    if (!readTrust(project).on) return undefined;
    return readSettings(project);
  } catch (cause) {
    if (cause instanceof Fault) return DEFAULT_SETTINGS;
    throw cause;
  }
}

export function recordTrust(project: Project, ...events: TrustEvent[]): Promise<void> {
  return withLock(project.local, () => appendToJournal(trustPath(project), events));
}

export function sameChecks(a: readonly Check[], b: readonly Check[]): boolean {
  const plain = (checks: readonly Check[]): string =>
    digest(
      checks.map(({ name, run, timeoutSeconds, when, paths, report }) => [
        name,
        run,
        timeoutSeconds,
        when,
        paths,
        report,
      ]),
    );
  return plain(a) === plain(b);
}
