/** How an agent's program ended, from what it printed. */
import { stripVTControlCharacters } from "node:util";
import { parseJson } from "../../system/json.ts";
import { shorten } from "../../system/text/wording.ts";
import type { Exit } from "./agent-process.ts";
import type { Driver, Ending } from "./driver.ts";

const SIGNED_OUT = /\b401\b|not (?:logged|signed) in|unauthori[sz]ed|authenticat|api key|\/login/i;

export function endingOf(driver: Driver, exit: Exit): Ending {
  const events = exit.stdout.split("\n").map((line) => driver.read(parseJson(line)));
  const ending = events.reduce<Ending>((earlier, later) => Object.assign(earlier, later), {});
  const isSilent = events.every((event) => !event);
  const error =
    ending.error ??
    (exit.failure
      ? complaintOf(exit)
      : isSilent
        ? `it printed no result that Belay can read. ${lastWords(exit)}`
        : undefined);
  if (error === undefined) return ending;
  const advice = SIGNED_OUT.test(error) ? `it has no credentials that work. Run \`${driver.signIn}\`. ` : "";
  return { ...ending, error: advice + error };
}

export function complaintOf(exit: Exit): string {
  return `it ended with ${exit.failure}. ${lastWords(exit)}`.trim();
}

function lastWords({ stdout, stderr }: Exit): string {
  const lines = stripVTControlCharacters(stderr.trim() || stdout.trim()).split("\n");
  return shorten((lines.findLast((line) => /^error\b/i.test(line)) ?? lines.at(-1) ?? "").trim(), 200);
}
