import { type Static, Type } from "typebox";

export const SEVERITIES = ["critical", "high", "medium", "low"] as const;

export const FindingSchema = Type.Object({
  path: Type.String(),
  line: Type.Integer(),
  severity: Type.Enum([...SEVERITIES]),
  title: Type.String(),
  quote: Type.String(),
  why: Type.String(),
  fix: Type.String(),
});

export type Finding = Static<typeof FindingSchema>;

export function blocks({ severity }: Finding): boolean {
  return severity === "critical" || severity === "high";
}

export function describeFinding({ path, line, severity, title, why, fix }: Finding): string {
  return [`${severity}${path && ` at ${path}:${line}`}: ${title}.`.replace(/\.\.$/, "."), why, fix && `Fix: ${fix}`]
    .filter(Boolean)
    .join(" ");
}
