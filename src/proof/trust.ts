/** What a person has decided for the whole project on this machine. A clone never carries it. */

import { join } from "node:path";
import { Type } from "typebox";
import { digest } from "../system/digest.ts";
import { catchFault, Fault } from "../system/fault.ts";
import type { Project } from "../system/project.ts";
import { type Check, CheckSchema, DEFAULT_SETTINGS, type Settings } from "../system/settings/schema.ts";
import { readSettings } from "../system/settings/settings.ts";
import { appendToJournal, type EventOf, readJournal } from "../system/storage/journal.ts";
import { withLock } from "../system/storage/lock.ts";
import { includesWaiver, ReleasedFailureWaiver, type Waiver, WaiverSchema, waived, waivedFailure } from "./waiver.ts";

export const AuthoritySchema = Type.Enum(["person", "policy"]);

const StyleSchema = Type.Enum(["drive", "pair"]);

const TRUST_EVENTS = {
  "checks-confirmed": Type.Object({ checks: Type.Array(CheckSchema), by: AuthoritySchema }),
  waived: WaiverSchema,
  /** That check has passed, so its waiver is over. */
  "waiver-ended": Type.Object({ check: Type.String() }),
  /** A choice of style, which holds while the settings still say `over`. */
  styled: Type.Object({ style: StyleSchema, over: StyleSchema }),
  switched: Type.Object({ on: Type.Boolean() }),
};

export type TrustEvent = EventOf<typeof TRUST_EVENTS>;

/** A waiver that outlasts the work in which it was given. */
export type LastingWaiver = Waiver & { at: string };

export interface Trust {
  confirmed?: readonly Check[];
  waivers: readonly LastingWaiver[];
  on: boolean;
  styled?: { style: Settings["style"]; over: Settings["style"] };
}

export function trustPath(project: Project): string {
  return join(project.local, "trust", `${digest(project.prefix)}.jsonl`);
}

export function readTrust(project: Project): Trust {
  const waivers = new Map<string, LastingWaiver>();
  const trust: Omit<Trust, "waivers"> = { on: true };
  for (const stored of readJournal(trustPath(project), { ...TRUST_EVENTS, "failure-waived": ReleasedFailureWaiver })) {
    const event = stored.type === "failure-waived" ? { ...waivedFailure(stored.check, stored), at: stored.at } : stored;
    if (event.type === "checks-confirmed") trust.confirmed = event.checks;
    else if (event.type === "waived") waivers.set(`${event.of} ${event.key}`, event);
    else if (event.type === "waiver-ended") waivers.delete(`failed ${event.check}`);
    else if (event.type === "styled") trust.styled = event;
    else trust.on = event.on;
  }
  return { ...trust, waivers: [...waivers.values()] };
}

/** Gives one checkout the waivers of another that it lacks. */
export async function copyWaivers(waivers: readonly Waiver[], to: Project): Promise<void> {
  const known = readTrust(to).waivers;
  const missing = waivers.filter(({ of, key }) => !includesWaiver(known, of, key));
  const events = missing.map(({ of, key, failure }) => (failure ? waivedFailure(key, failure) : waived(of, key)));
  if (events.length > 0) await recordTrust(to, ...events);
}

/** A damaged record of trust must not switch the guards off. */
export function isOn(project: Project): boolean {
  return catchFault(
    () => readTrust(project).on,
    () => true,
  );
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
