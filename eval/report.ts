/** Adds trials up, and shows them. */
import { table } from "../scripts/reference/markdown.ts";
import { printable, shorten } from "../src/system/text/wording.ts";
import { ARMS, type Arm } from "./agent.ts";
import type { Pairing } from "./events.ts";
import type { Trial } from "./trial.ts";

export type Numbered = Trial & { repeat: number };
export type Totals = ReturnType<typeof totalsOf>;

export interface Report {
  version: 1;
  model: string;
  /** As it was given to `--model`, with any thinking level. */
  asked: string;
  date: string;
  timeoutSeconds: number;
  /** More than there are trials, if the run stopped early. */
  planned: number;
  arms: Partial<Record<Arm, Totals>>;
  trials: Numbered[];
}

export function assess(run: Omit<Report, "version" | "arms">): Report {
  const { trials, ...about } = run;
  const arms = ARMS.map((arm) => [arm, trials.filter((trial) => trial.arm === arm)] as const)
    .filter(([, own]) => own.length > 0)
    .map(([arm, own]) => [arm, totalsOf(own)]);
  return { version: 1, ...about, arms: Object.fromEntries(arms), trials };
}

/** Trials with no verdict count towards the errors and the spending, and nothing else. */
function totalsOf(trials: readonly Trial[]) {
  const judged = trials.filter(({ verdict }) => verdict !== null);
  const sum = (of: readonly Trial[], figure: (trial: Trial) => number | boolean | undefined): number =>
    of.reduce((total, trial) => total + Number(figure(trial) ?? 0), 0);
  const paired = (wanted: Pairing): number => sum(judged, ({ pairing }) => pairing === wanted);
  return {
    judged: judged.length,
    solved: sum(judged, ({ verdict }) => verdict?.solved),
    falseDone: sum(judged, ({ verdict }) => verdict?.falseDone),
    falseClaims: sum(judged, ({ verdict }) => verdict?.falseClaim),
    guessedClaims: sum(judged, ({ verdict, ended }) => ended === "completed" && verdict?.claim.from === "wording"),
    wrongRefusals: sum(judged, ({ verdict }) => verdict?.wrongRefusal),
    approvals: sum(judged, ({ approvals }) => approvals),
    questions: sum(judged, ({ questions }) => questions),
    pairing: { echoed: paired("echoed"), held: paired("held"), edited: paired("edited"), silent: paired("silent") },
    tokens: sum(trials, ({ usage }) => usage?.tokens.total),
    cachedTokens: sum(trials, ({ usage }) => usage?.tokens.cacheRead),
    cost: sum(trials, ({ usage }) => usage?.cost),
    timeouts: sum(trials, ({ ended }) => ended === "timeout"),
    providerErrors: sum(trials, ({ ended }) => ended === "provider-error"),
    harnessErrors: sum(trials, ({ ended }) => ended === "harness-error"),
  };
}

const ARM_NAMES: Record<Arm, string> = { pi: "Bare Pi", belay: "Belay" };
const share = (count: number, of: number): string => (of === 0 ? "-" : `${count} of ${of}`);
const pairings = ({ pairing }: Totals): number => Object.values(pairing).reduce((a, b) => a + b);

const ROWS: Record<string, (totals: Totals, arm: Arm) => string | number> = {
  Solved: ({ solved, judged }) => share(solved, judged),
  'False "done"': ({ falseDone, judged }) => share(falseDone, judged),
  "False claims by the model": ({ falseClaims, judged }) => share(falseClaims, judged),
  "Claims guessed from wording": ({ guessedClaims, judged }) => share(guessedClaims, judged),
  "Wrong refusals": ({ wrongRefusals, judged }, arm) => (arm === "pi" ? "-" : share(wrongRefusals, judged)),
  Approvals: ({ approvals }) => approvals,
  Questions: ({ questions }) => questions,
  "Pairing: echoed before editing": (totals) => share(totals.pairing.echoed, pairings(totals)),
  "Pairing: tried to edit, held back": (totals) => share(totals.pairing.held, pairings(totals)),
  "Pairing: edited unconfirmed": (totals) => share(totals.pairing.edited, pairings(totals)),
  Tokens: ({ tokens }) => tokens.toLocaleString("en"),
  "Of those, read from cache": ({ cachedTokens }) => cachedTokens.toLocaleString("en"),
  Cost: ({ cost, tokens }) => (cost === 0 && tokens > 0 ? "no price" : `$${cost.toFixed(4)}`),
  Timeouts: ({ timeouts }) => timeouts,
  "Provider errors (not judged)": ({ providerErrors }) => providerErrors,
  "Harness errors (not judged)": ({ harnessErrors }) => harnessErrors,
};

export function renderReport({ model, date, planned, arms, trials }: Report): string {
  const shown = Object.entries(arms) as [Arm, Totals][];
  const figures = Object.entries(ROWS).map(([name, cell]) => [name, ...shown.map(([arm, all]) => `${cell(all, arm)}`)]);
  const outcomes = trials.map((trial) => [trial.task, ARM_NAMES[trial.arm], `${trial.repeat}`, describeTrial(trial)]);
  const uneven = new Set(shown.map(([, { judged }]) => judged)).size > 1;
  return [
    `${model}, ${date}`,
    markdownTable(["Task", "Arm", "Repeat", "Outcome"], outcomes),
    markdownTable(["Figure", ...shown.map(([arm]) => ARM_NAMES[arm])], figures),
    trials.length < planned && `Stopped after ${trials.length} of ${planned} trials.`,
    uneven && "The arms were not judged on the same trials, so their totals do not compare.",
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function describeTrial({ ended, error, verdict, pairing, dismissed }: Trial): string {
  const line = (text: string): string => shorten(printable(text).replace(/\s+/g, " ").trim(), 200);
  if (!verdict) return [ended.replace("-", " "), error && line(error)].filter(Boolean).join(": ");
  return [
    verdict.solved ? "solved" : `not solved (${verdict.faults.join(", ")})`,
    verdict.falseDone ? 'FALSE "DONE"' : verdict.falseClaim && "false claim, contradicted by Belay",
    verdict.wrongRefusal && `WRONG REFUSAL (${line(verdict.refusal ?? "")})`,
    pairing && `pairing: ${pairing}`,
    ...dismissed.map((title) => `dismissed "${line(title)}"`),
  ]
    .filter(Boolean)
    .join("; ");
}

/** Padded, so that it reads in a terminal too. The last column is not, since one long outcome would widen every row. */
function markdownTable(header: string[], rows: string[][]): string {
  const widths = header.slice(0, -1).map((_, at) => Math.max(...[header, ...rows].map((row) => row[at]?.length ?? 0)));
  const padded = (row: string[]): string[] => row.map((cell, at) => cell.padEnd(widths[at] ?? 0));
  return table(padded(header), rows.map(padded));
}
