/** What a person has decided for the whole project on this machine. A clone never carries it. */
import { join } from "node:path";
import { Type } from "typebox";
import { digest } from "../system/digest.ts";
import { appendToJournal, type EventOf, readJournal } from "../system/journal.ts";
import { withLock } from "../system/lock.ts";
import type { Project } from "../system/project.ts";
import { type Check, CheckSchema } from "../system/settings-schema.ts";
import type { Result } from "./results.ts";

export const AuthoritySchema = Type.Enum(["person", "policy"]);

/** A check, and how it failed. */
export const WaiverSchema = Type.Object({
  check: Type.String(),
  status: Type.Enum(["passed", "failed", "timed-out", "not-found"]),
  marks: Type.Array(Type.String()),
});

const TRUST_EVENTS = {
  "checks-confirmed": Type.Object({ checks: Type.Array(CheckSchema), by: AuthoritySchema }),
  "failure-waived": WaiverSchema,
  "waiver-ended": Type.Object({ check: Type.String() }),
  switched: Type.Object({ on: Type.Boolean() }),
};

export type TrustEvent = EventOf<typeof TRUST_EVENTS>;

export interface Trust {
  confirmed?: readonly Check[];
  /** By check key. A waiver covers the failure that was seen, and no new one. */
  waivers: ReadonlyMap<string, Pick<Result, "status" | "marks">>;
  on: boolean;
}

export function trustPath(project: Project): string {
  return join(project.local, "trust", `${digest(project.prefix)}.jsonl`);
}

export function readTrust(project: Project): Trust {
  const waivers = new Map<string, Pick<Result, "status" | "marks">>();
  const trust: Trust = { waivers, on: true };
  for (const event of readJournal(trustPath(project), TRUST_EVENTS)) {
    if (event.type === "checks-confirmed") trust.confirmed = event.checks;
    else if (event.type === "failure-waived") waivers.set(event.check, event);
    else if (event.type === "waiver-ended") waivers.delete(event.check);
    else trust.on = event.on;
  }
  return trust;
}

export function recordTrust(project: Project, ...events: TrustEvent[]): Promise<void> {
  return withLock(project.local, () => appendToJournal(trustPath(project), events));
}

export function sameChecks(a: readonly Check[], b: readonly Check[]): boolean {
  const plain = (checks: readonly Check[]): string =>
    digest(checks.map(({ name, run, timeoutSeconds, when, paths }) => [name, run, timeoutSeconds, when, paths]));
  return plain(a) === plain(b);
}
