/** The gate's result for the terminal, as JSON and as a job summary. */
import { describeFinding, evidenceJson, evidenceLine, flagsIn, openLines } from "../evidence/describe.ts";
import type { Gathered } from "../evidence/engine.ts";
import { describeFlag } from "../proof/flags/flag.ts";
import { codeBlock, codeSpan, inertLine, markdownTable } from "../system/text/markdown.ts";
import { bullets, plural, printable } from "../system/text/wording.ts";
import { describeTrace, tally, traceTable } from "./describe.ts";
import type { Gate, GateCheck } from "./gate.ts";

const FLAG_ADVICE = "A person looks at these, and then runs `belay ci --accept-flags`.";
const FINDING_ADVICE =
  'Take each out. Revoke a secret, and rewrite the commit that adds it. For what belongs there, a person runs `belay ci --accept-flags`, or adds its file to "evidence.allow" on the base branch.';

/** The kinds of evidence, other than flags, that have findings. */
const findingsOf = ({ evidence }: Gate): Gathered[] =>
  evidence.filter(({ kind, open }) => kind.advice && open.length > 0);

function adviceOn(gate: Gate): string[] {
  if (gate.code !== 3) return [];
  return [flagsIn(gate.evidence).length > 0 && FLAG_ADVICE, findingsOf(gate).length > 0 && FINDING_ADVICE].filter(
    (line) => line !== false,
  );
}

function outcomeOf({ result, noTests }: GateCheck): string {
  if (noTests) return "found no tests, as on the base, so the change is untested";
  if (!result) return "not run, since no changed file matches its paths";
  const notes = [result.flaky && "flaky", result.ran !== undefined && plural(result.ran, "test")].filter(Boolean);
  return result.status.replace("-", " ") + (notes.length > 0 ? ` (${notes.join(", ")})` : "");
}

const failing = ({ checks }: Gate): GateCheck[] =>
  checks.filter(({ result, noTests }) => result && result.status !== "passed" && !noTests);

function headline(gate: Gate): string {
  const { code, base, checks, unfinished, problems, works } = gate;
  const flags = flagsIn(gate.evidence);
  const passed = checks.filter(({ result }) => result?.status === "passed").length;
  const facts = [
    `${passed} of ${plural(passed + failing(gate).length, "check")} passed`,
    flags.length > 0 && `${plural(flags.length, "flag")}${gate.flagsAccepted ? ", accepted" : ""}`,
    ...findingsOf(gate).map(({ kind, open }) => `${kind.id}: ${open.length}${gate.flagsAccepted ? ", accepted" : ""}`),
    unfinished.length > 0 && plural(unfinished.length, "unfinished slice"),
    problems.length > 0 && plural(problems.length, "problem"),
    works.length > 0 && `criteria: ${tally(works)}`,
  ];
  return `${{ 0: "Passed", 1: "Failed", 3: "Waits for a person" }[code]} against ${base}: ${facts.filter(Boolean).join("; ")}`;
}

function lists(gate: Gate): [string, string[]][] {
  const { problems, unfinished, evidence, notes } = gate;
  const accepted = gate.flagsAccepted ? ", accepted" : "";
  const reported = evidence.flatMap(({ kind, reported }) => reported.map((finding) => describeFinding(kind, finding)));
  const all: [string, string[]][] = [
    ["Problems", problems],
    [
      "Unfinished slices",
      unfinished.map(({ work, slice, title, reason }) => `${slice} "${title}" of ${work}: ${reason}`),
    ],
    [`Flags${accepted}`, flagsIn(evidence).map(describeFlag)],
    ...findingsOf(gate).map((one): [string, string[]] => [`Evidence, ${one.kind.id}${accepted}`, openLines([one])]),
    ["Notes", [...notes, ...reported]],
  ];
  return all.filter(([, lines]) => lines.length > 0);
}

export function describeGate(gate: Gate): string {
  const line = evidenceLine(evidenceJson(gate.evidence));
  return [
    gate.checks.map((one) => `${one.check.name}: ${outcomeOf(one)}`).join("\n"),
    line && `Evidence: ${line}`,
    ...failing(gate).map(
      ({ check, result }) => `${check.name} (\`${check.run}\`):\n${result?.excerpt.trim() || "(no output)"}`,
    ),
    ...gate.works.map(describeTrace),
    ...lists(gate).map(([title, lines]) => `${title}:\n${bullets(lines, 100)}`),
    ...adviceOn(gate),
    headline(gate),
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function gateSummary(gate: Gate): string {
  const rows = gate.checks.map((one) => [inertLine(one.check.name), codeSpan(one.check.run), one.from, outcomeOf(one)]);
  const evidence = gate.evidence.map(({ kind, result, summary }) => [kind.id, result, inertLine(summary)]);
  const parts = [
    "## Belay",
    `**${inertLine(headline(gate))}**`,
    rows.length > 0 && markdownTable(["Check", "Command", "From", "Result"], rows),
    evidence.length > 0 && markdownTable(["Evidence", "Result", "Summary"], evidence),
    ...failing(gate).map(
      ({ check, result }) => `### ${inertLine(check.name)}\n\n${codeBlock(result?.excerpt.trim() ?? "")}`,
    ),
    ...lists(gate).map(([title, lines]) => `### ${title}\n\n${bullets(lines.map(inertLine), 100)}`),
    ...adviceOn(gate),
    ...gate.works.map((work) => `### ${inertLine(work.title)}\n\n${traceTable(work)}`),
  ];
  return printable(`${parts.filter(Boolean).join("\n\n")}\n`);
}

export function gateJson(gate: Gate): object {
  const { code, base, unfinished, problems, works, notes } = gate;
  const checks = gate.checks.map(({ check: { name, run }, from, result, noTests }) => ({
    ...{ name, run, from },
    result: noTests ? "no-tests" : (result?.status ?? "not-run"),
    flaky: result?.flaky ?? false,
    tests: result?.ran ?? null,
    excerpt: result?.excerpt ?? "",
  }));
  const uncovered = works.flatMap(({ id: work, criteria }) =>
    criteria.flatMap(({ id, text, state, reason }) => (state === "uncovered" ? { work, id, text, reason } : [])),
  );
  const failures = checks.filter(({ result }) => !["passed", "not-run", "no-tests"].includes(result));
  const flags = flagsIn(gate.evidence).map(({ kind, path, detail }) => ({ kind, path, detail }));
  const evidence = evidenceJson(gate.evidence);
  return { ok: code === 0, base, checks, failures, flags, evidence, unfinished, uncovered, problems, works, notes };
}
