/** What each role is told, beyond the main agent's words. A child sees nothing of the conversation. */

import { flagsIn } from "../../evidence/describe.ts";
import { composeBriefing } from "../../memory/briefing.ts";
import { describeCheck } from "../../proof/checks/due.ts";
import { describeFlag } from "../../proof/flags/flag.ts";
import { readTexts } from "../../proof/snapshot/texts.ts";
import { patchOf } from "../../proof/snapshot/trees.ts";
import { blocks, describeFinding } from "../../roles/findings.ts";
import type { Assignment } from "../../roles/role-agents.ts";
import { scopeRule } from "../../scope/declared.ts";
import { blockOf } from "../../standards/offer.ts";
import { rulesFor } from "../../standards/survey.ts";
import { Fault, unlessFault } from "../../system/fault.ts";
import { prompt } from "../../system/prompts.ts";
import { redactorFor } from "../../system/secrets/redact.ts";
import { redactPatch } from "../../system/secrets/redact-diff.ts";
import type { Role } from "../../system/settings/roles.ts";
import { bullets, listOf, shorten } from "../../system/text/wording.ts";
import type { Actor } from "../actor.ts";
import { remember } from "../records/recall.ts";
import { describeSlice } from "../status/describe.ts";
import { reviewOf } from "../status/review.ts";
import type { WorkState } from "../status/work-state.ts";

const MEMORY_TOKENS = 600;
const MAX_RULE_CHARS = 12_000;
const MAX_PATCH_CHARS = 80_000;
const MAX_OLD_TEXTS = 200;

export async function assignmentFor(
  state: WorkState,
  actor: Actor,
  role: Role,
  task: string,
  mayAsk: boolean,
): Promise<Assignment> {
  const { project, planFile, settings, slice, work, changes } = state;
  const { signal, progress } = actor;
  const base = { role, settings: settings.roles[role], mayAsk, signal, progress };
  // A worker is a whole Belay, and briefs itself.
  if (role === "worker") {
    const scope = actor.scoping?.scope;
    const parts = [prompt("work/roles/worker", { slice: slice?.id ?? "", task }), scope && scopeRule(scope)];
    return { ...base, slice: slice?.id, scoped: !!scope, task: parts.filter(Boolean).join("\n\n") };
  }

  const paths = role === "verifier" ? changes.map(({ path }) => path) : [];
  const memory = await unlessFault(async () => composeBriefing(await remember(project), task, MEMORY_TOKENS).text);
  const rules = await unlessFault(() =>
    rulesFor(project, paths)
      .map((rule) => blockOf(rule))
      .join("\n"),
  );
  const plan = planFile?.ok && role !== "verifier" && role !== "explorer" ? planFile : undefined;
  const skills = role === "explorer" ? (actor.skills?.() ?? []) : [];
  const parts = [
    role === "verifier" ? await describeChange(state, task) : task,
    plan && `The plan as it stands, ${plan.path}; ticked slices are committed:\n<plan>\n${plan.text}\n</plan>`,
    skills.length > 0 &&
      `Skills at hand:\n${bullets(
        skills.map(({ name, description }) => `${name}: ${shorten(description, 120)}`),
        40,
      )}`,
    !(memory instanceof Fault) && memory && `What the project remembers:\n${memory}`,
    !(rules instanceof Fault) && rules && `The project's rules:\n${shorten(rules, MAX_RULE_CHARS)}`,
  ];
  const documents = new Map(plan ? [[plan.path, plan.text]] : []);
  const old = work ? await readTexts(project, work.baseline, paths.slice(0, MAX_OLD_TEXTS)) : [];
  for (const [path, text] of old) documents.set(path, text);
  return { ...base, task: parts.filter(Boolean).join("\n\n"), documents };
}

async function describeChange(state: WorkState, claim: string): Promise<string> {
  const { project, work, content, changes, checks } = state;
  const flags = flagsIn(state.evidence);
  const patch = work ? await patchOf(project, work.baseline, content.tree, changes) : "";
  const whole = redactPatch(await redactorFor(project), patch);
  const earlier = reviewOf(state)?.findings.filter(blocks) ?? [];
  const notes = [
    work?.accepted && `Goal: ${work.accepted.plan.goal}\n${describeSlice(state)}`,
    flags.length > 0 && `Flagged by Belay:\n${bullets(flags.map(describeFlag))}`,
    earlier.length > 0 &&
      `An earlier round found these. Report each again unless it is fixed:\n${bullets(earlier.map(describeFinding))}`,
    whole.length > MAX_PATCH_CHARS && "The diff is cut short. Read the remaining files yourself.",
  ];
  return prompt("work/roles/verifier", {
    claim: claim || "(nothing)",
    checks: checks.map(describeCheck).join(", ") || "none",
    files: listOf(
      changes.map(({ path }) => path),
      200,
    ),
    notes: notes.filter(Boolean).join("\n\n"),
    patch: shorten(whole, MAX_PATCH_CHARS),
  });
}
