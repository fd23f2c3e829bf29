/** The one record of a person's leave to go on despite a blocker. */
import { type Static, Type } from "typebox";

const FailureSchema = Type.Object({
  status: Type.Enum(["passed", "failed", "timed-out", "not-found"]),
  marks: Type.Array(Type.String()),
});

export const WaiverSchema = Type.Object({
  /** The blocker's code. */
  of: Type.String(),
  /** Names exactly what is let through: a check, a finding, a file, a round of review or a tree. */
  key: Type.String(),
  /** For a check: how it failed. No other failure is covered. */
  failure: Type.Optional(FailureSchema),
});

export type Waiver = Static<typeof WaiverSchema>;
export type WaivedEvent = Waiver & { type: "waived" };

export function waived(of: string, key: string): WaivedEvent {
  return { type: "waived", of, key };
}

export function waivedFailure(key: string, { status, marks }: Static<typeof FailureSchema>): WaivedEvent {
  return { ...waived("failed", key), failure: { status, marks } };
}

export function includesWaiver(waivers: readonly Waiver[], of: string, key: string): boolean {
  return waivers.some((waiver) => waiver.of === of && waiver.key === key);
}

/** How 0.1.0 stored a waived failure, in a work's journal and in the record of trust. */
export const ReleasedFailureWaiver = Type.Object({ check: Type.String(), ...FailureSchema.properties });
