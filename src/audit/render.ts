import { bullets, plural, printable } from "../system/text/wording.ts";
import type { Audit } from "./audit.ts";
import { KINDS } from "./finding.ts";

export function renderAudit({ findings, files, base, deep, notes }: Audit, limit: number): string {
  const where = `in ${plural(files, "source file")}${base === undefined ? "" : `, new since ${base}`}`;
  const kinds = Map.groupBy(findings, ({ kind }) => kind);
  const counts = KINDS.flatMap((kind) => (kinds.has(kind) ? `${kinds.get(kind)?.length} ${kind}` : []));
  const shown = findings.slice(0, limit);
  const rows = [...Map.groupBy(shown, ({ path }) => path).values()].map((all) =>
    all
      .map(({ path, line, kind, message, churn }) => {
        const changes = churn > 1 ? ` [${churn} commits]` : "";
        return `${path}:${line}  ${kind}: ${message.replace(/\s+/g, " ")}${changes}`;
      })
      .join("\n"),
  );
  const parts = [
    findings.length > 0
      ? `${plural(findings.length, "finding")} ${where}: ${counts.join(", ")}.`
      : `No findings ${where}.`,
    rows.join("\n"),
    findings.length > limit && `${findings.length - limit} more. Raise --limit, name a folder, or use --json.`,
    deep?.ended === "failed" && `The reader failed, so over-engineering was not judged: ${deep.reason}`,
    deep?.ended === "completed" && `Over-engineering was judged by ${deep.model}.`,
    deep?.ended === "completed" && deep.dropped.length > 0 && `Dropped from its findings:\n${bullets(deep.dropped)}`,
    notes.join("\n"),
  ];
  return printable(parts.filter(Boolean).join("\n\n"));
}
