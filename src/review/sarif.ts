/** A review as SARIF 2.1.0, which code scanning services read. */
import { SEVERITIES } from "../roles/findings.ts";
import { digest } from "../system/digest.ts";
import { packageVersions } from "../system/package.ts";
import { type Project, toRepoPath } from "../system/project.ts";
import { describeDropped } from "./describe.ts";
import type { Review } from "./review.ts";

const LEVELS = { critical: "error", high: "error", medium: "warning", low: "note" };

/** In a message, braces are placeholders and brackets are links. */
function message(text: string): object {
  return { text: text.replace(/[{}]/g, "$&$&").replace(/[[\]]/g, "\\$&") };
}

export function reviewSarif(project: Project, { verdict, findings, dropped, unreviewed }: Review): object {
  const artifactLocation = (path: string): object => ({
    uri: toRepoPath(project, path).split("/").map(encodeURIComponent).join("/"),
  });
  const rules = SEVERITIES.map((severity) => ({
    id: `review/${severity}`,
    shortDescription: { text: `A ${severity} finding by a model, with its citation checked` },
    defaultConfiguration: { level: LEVELS[severity] },
  }));
  const results = findings.map(({ path, line, severity, title, quote, why, fix }) => ({
    ruleId: `review/${severity}`,
    level: LEVELS[severity],
    message: message([title, why, fix && `Fix: ${fix}`].filter(Boolean).join("\n")),
    locations: [{ physicalLocation: { artifactLocation: artifactLocation(path), region: { startLine: line } } }],
    partialFingerprints: { "belayQuote/v1": digest([path, quote.replace(/\s+/g, "")]) },
  }));
  const toolExecutionNotifications = [
    ...unreviewed.map(({ path, reason, failed }) => ({
      level: failed ? "error" : "warning",
      message: message(`Not reviewed: ${reason}`),
      locations: [{ physicalLocation: { artifactLocation: artifactLocation(path) } }],
    })),
    ...dropped.map((one) => ({ level: "note", message: message(`Dropped: ${describeDropped(one)}`) })),
  ];
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [
      {
        tool: { driver: { name: "Belay", version: packageVersions().belay, rules } },
        invocations: [{ executionSuccessful: !unreviewed.some(({ failed }) => failed), toolExecutionNotifications }],
        results,
        properties: { verdict },
      },
    ],
  };
}
