/** The wishlist in words. */
import { plural } from "../system/text/wording.ts";
import type { Gap } from "./gaps.ts";
import type { Decision, GapEvent } from "./records.ts";

const day = (timestamp: string): string => timestamp.slice(0, 10);

export function describeReach({ score, tasks, projects, status, qualified }: Gap): string {
  const standing =
    status === "review" ? "was retired, needs review" : status !== "open" ? status : !qualified && "seen once";
  return [`score ${score}`, plural(tasks, "task"), plural(projects, "project"), standing].filter(Boolean).join(", ");
}

export function describeGap(gap: Gap): string {
  const { id, latest, decision, merged, status } = gap;
  return [
    `${id}  (${describeReach(gap)})`,
    `  ${latest.capability}: ${latest.limitation}`,
    merged.length > 0 && `  Includes ${merged.join(", ")}`,
    decision?.note && status !== "review" && `  ${day(decision.timestamp)}: ${decision.note}`,
  ]
    .filter(Boolean)
    .join("\n");
}

export function describeEvidence(gap: Gap): string {
  const { capability, scenario, limitation, workaround, impact, suggestedFix, timestamp } = gap.latest;
  const facts = {
    Capability: capability,
    Scenario: scenario,
    Limitation: limitation,
    Workaround: workaround,
    Impact: impact,
    "Suggested fix": suggestedFix !== "unknown" && suggestedFix,
    Seen: `${describeReach(gap)}; last on ${day(timestamp)}`,
  };
  return Object.entries(facts)
    .flatMap(([name, value]) => (value ? `- ${name}: ${value}` : []))
    .join("\n");
}

/** The text of an issue. It is only printed. */
export function draftIssue(gap: Gap): string {
  const inert = (text: string): string => text.replace(/[<@`]/g, "\\$&");
  return `# ${inert(gap.latest.capability)}\n\n${inert(describeEvidence(gap))}\n\nFrom Belay's wishlist, as \`${gap.id}\`.`;
}

export function describeLine(line: Decision | GapEvent): string {
  const what =
    "runHash" in line
      ? `${line.regression ? "seen again" : "seen"} ${line.source ? "by Belay" : "by the model"} (${line.impact}): ${line.scenario}`
      : [
          line.action,
          line.canonicalKey,
          line.targetKey && `${line.action === "merge" ? "into" : "from"} ${line.targetKey}`,
          line.outcome,
        ]
          .filter(Boolean)
          .join(" ") + (line.note ? `: ${line.note}` : "");
  return `${line.timestamp.slice(0, 16).replace("T", " ")}  ${what}`;
}
