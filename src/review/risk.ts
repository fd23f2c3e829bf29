/** How much could go wrong in one changed file, from facts alone. These rules are pure. */

import { isTestFile } from "../proof/file-kinds.ts";
import type { FileDiff } from "../proof/snapshot/file-diffs.ts";
import { plural } from "../system/text/wording.ts";

export const RISKS = ["high", "medium", "low"] as const;
export type Risk = (typeof RISKS)[number];

export interface RiskFacts {
  file: FileDiff;
  isCode: boolean;
  callers: number;
  /** Removed names that other files still hold. */
  dangling: readonly string[];
  untested: boolean;
  undoesFix: boolean;
  flagged: boolean;
}

const SENSITIVE_PATH =
  /auth(?!or(?!i[sz]))|log-?in|session|passw|secret|credential|crypt|permission|secur|payment|billing|migrat|\.github\/workflows\//i;
const SENSITIVE_CODE =
  /\b(?:eval|exec|execSync|spawn|popen|system|unserialize|chmod|setuid|memcpy|strcpy|sprintf)\s*\(|\bunsafe\s*\{|innerHTML|pickle\.load|shell\s*[=:]\s*true|verify\s*=\s*false|rejectUnauthorized|password|api_?key|\b(?:delete\s+from|drop\s+table)\b/i;
const GUARD =
  /\b(?:throw|raise|assert\w*|panic|abort|bail)\b|\b(?:validate|verify|sanitiz|sanitis|escape|authori[sz]e|check)\w*\s*\(|^\s*(?:if|unless)\b.*\breturn\b/i;
export const FIX =
  /\b(?:fix(?:e[sd])?|bug|hotfix|regression|security|vulnerab\w+|cve-\d+|crash|overflow|inject\w*|leak|race)\b/i;

const LARGE = 300;
/** EDC's steps: from 6 callers a change spreads, and from 21 widely. */
const SOME_CALLERS = 6;
const MANY_CALLERS = 21;

export function riskOf(facts: RiskFacts): { risk: Risk; reasons: string[] } {
  const { file, isCode, callers, dangling } = facts;
  const lines = file.hunks.flatMap((hunk) => hunk.lines);
  const side = (sign: string): string[] => lines.filter(([one]) => one === sign).map((line) => line.slice(1));
  const guards = (sign: string): number => side(sign).filter((line) => GUARD.test(line.slice(0, 500))).length;
  const product = isCode && !isTestFile(file.path);
  const signs: [weight: number, reason: string | false][] = [
    [3, facts.flagged && "it weakens a test or changes how checks run"],
    [3, product && file.kind !== "deleted" && guards("-") > guards("+") && "it removes a check on bad input or state"],
    [3, dangling.length > 0 && `other files still name ${dangling.join(", ")}, which it removes`],
    [2, product && facts.undoesFix && "it removes lines that a fix added"],
    [
      2,
      !isTestFile(file.path) &&
        !/\.(?:md|txt|rst)$/i.test(file.path) &&
        SENSITIVE_PATH.test(file.path) &&
        "its path suggests security, money or stored data",
    ],
    [
      2,
      product &&
        [...side("+"), ...side("-")].some((line) => SENSITIVE_CODE.test(line)) &&
        "it touches secrets, commands or unchecked memory",
    ],
    [callers >= MANY_CALLERS ? 3 : 1, product && callers >= SOME_CALLERS && `it is used by ${plural(callers, "file")}`],
    [1, facts.untested && "no test covers it"],
    [1, product && file.added + file.deleted > LARGE && "it is large"],
  ];
  const present = signs.flatMap(([weight, reason]) => (reason ? { weight, reason } : []));
  const score = present.reduce((sum, { weight }) => sum + weight, 0);
  return { risk: score >= 3 ? "high" : score > 0 ? "medium" : "low", reasons: present.map(({ reason }) => reason) };
}

export function highestRisk(risks: readonly Risk[]): Risk {
  return RISKS.find((risk) => risks.includes(risk)) ?? "low";
}
