/** The gate's result for the terminal, as JSON and as a job summary. */
import { describeCommittedSecret } from "../evidence/committed-secrets.ts";
import { describeFlag } from "../proof/flags/flag.ts";
import { codeBlock, codeSpan, inertLine, markdownTable } from "../system/text/markdown.ts";
import { bullets, plural, printable } from "../system/text/wording.ts";
import { describeTrace, tally, traceTable } from "./describe.ts";
import type { Gate, GateCheck } from "./gate.ts";

const FLAG_ADVICE = "A person looks at these, and then runs `belay ci --accept-flags`.";
const SECRET_ADVICE =
  'Revoke each secret, and take it out of the commit that adds it. For one that is no secret, a person runs `belay ci --accept-flags`, or adds its file to "evidence.allow" on the base branch.';

function adviceOn({ code, flags, secrets }: Gate): string[] {
  return code === 3 ? [...(flags.length > 0 ? [FLAG_ADVICE] : []), ...(secrets.length > 0 ? [SECRET_ADVICE] : [])] : [];
}

function outcomeOf({ result }: GateCheck): string {
  if (!result) return "not run, since no changed file matches its paths";
  const notes = [result.flaky && "flaky", result.ran !== undefined && plural(result.ran, "test")].filter(Boolean);
  return result.status.replace("-", " ") + (notes.length > 0 ? ` (${notes.join(", ")})` : "");
}

const failing = ({ checks }: Gate): GateCheck[] => checks.filter(({ result }) => result && result.status !== "passed");

function headline(gate: Gate): string {
  const { code, base, checks, flags, secrets, unfinished, problems, works } = gate;
  const passed = checks.filter(({ result }) => result?.status === "passed").length;
  const facts = [
    `${passed} of ${plural(passed + failing(gate).length, "check")} passed`,
    flags.length > 0 && `${plural(flags.length, "flag")}${gate.flagsAccepted ? ", accepted" : ""}`,
    secrets.length > 0 && `${plural(secrets.length, "secret")}${gate.flagsAccepted ? ", accepted" : ""}`,
    unfinished.length > 0 && plural(unfinished.length, "unfinished slice"),
    problems.length > 0 && plural(problems.length, "problem"),
    works.length > 0 && `criteria: ${tally(works)}`,
  ];
  return `${{ 0: "Passed", 1: "Failed", 3: "Waits for a person" }[code]} against ${base}: ${facts.filter(Boolean).join("; ")}`;
}

function lists({ problems, unfinished, flags, secrets, flagsAccepted, notes }: Gate): [string, string[]][] {
  const all: [string, string[]][] = [
    ["Problems", problems],
    [
      "Unfinished slices",
      unfinished.map(({ work, slice, title, reason }) => `${slice} "${title}" of ${work}: ${reason}`),
    ],
    [flagsAccepted ? "Flags, accepted" : "Flags", flags.map(describeFlag)],
    [flagsAccepted ? "Secrets, accepted" : "Secrets", secrets.map(describeCommittedSecret)],
    ["Notes", notes],
  ];
  return all.filter(([, lines]) => lines.length > 0);
}

export function describeGate(gate: Gate): string {
  return [
    gate.checks.map((one) => `${one.check.name}: ${outcomeOf(one)}`).join("\n"),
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
  const parts = [
    "## Belay",
    `**${inertLine(headline(gate))}**`,
    rows.length > 0 && markdownTable(["Check", "Command", "From", "Result"], rows),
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
  const checks = gate.checks.map(({ check: { name, run }, from, result }) => ({
    ...{ name, run, from },
    result: result?.status ?? "not-run",
    flaky: result?.flaky ?? false,
    tests: result?.ran ?? null,
    excerpt: result?.excerpt ?? "",
  }));
  const uncovered = works.flatMap(({ id: work, criteria }) =>
    criteria.flatMap(({ id, text, state, reason }) => (state === "uncovered" ? { work, id, text, reason } : [])),
  );
  const failures = checks.filter(({ result }) => result !== "passed" && result !== "not-run");
  const flags = gate.flags.map(({ kind, path, detail }) => ({ kind, path, detail }));
  const secrets = gate.secrets.map(({ path, line = null, message, commit }) => ({ path, line, message, commit }));
  return { ok: code === 0, base, checks, failures, flags, secrets, unfinished, uncovered, problems, works, notes };
}
