/** Everything that can stand between a change and its finish, each with a move that is legal right then. */

import { flagsIn, openLines } from "../../evidence/describe.ts";
import { KINDS } from "../../evidence/kinds.ts";
import { describeCheck, isFailing } from "../../proof/checks/due.ts";
import { describeFlag } from "../../proof/flags/flag.ts";
import { MAX_FILE_BYTES } from "../../proof/snapshot/file-content.ts";
import { objectsFolder } from "../../proof/snapshot/trees.ts";
import { waived } from "../../proof/waiver.ts";
import { blocks, describeFinding } from "../../roles/findings.ts";
import { exceeds } from "../../scope/size.ts";
import { type Project, toRepoPath } from "../../system/project.ts";
import { isEnvFile } from "../../system/secrets/env-files.ts";
import { quoteShell } from "../../system/shell/syntax.ts";
import { bullets, listOf, plural } from "../../system/text/wording.ts";
import { describeWayBack, NO_LOSS, namesOf } from "../authors/record.ts";
import type { WorkEvent } from "../journal/events.ts";
import { standingHold, type Work } from "../journal/work.ts";
import type { Act, BlockerRule, Consent, Found } from "./blocker-rule.ts";
import { describeReview, isFinal, reviewOf } from "./review.ts";
import { isStrict, strictNeed } from "./strict.ts";
import { isCheckedByHand, isWaived } from "./waivers.ts";
import { awaitsTrust, commits, type WorkState } from "./work-state.ts";

const EVERY_ACT: readonly Act[] = ["decide", "verify", "build", "run", "push", "commit", "delegate", "stop"];
const ASK = "Call belay_finish when the change is complete; it asks the user. If it still waits, stop and say so.";
const waiting = (reason: string, person: string, model = ASK): Found => ({ reason, person, model });

const resuming = (slice: string): string => `Run \`belay run --resume ${slice}\`, with --message to give advice`;

export const BY_HAND: Consent = {
  by: "manual",
  words: ", as checked by hand",
  events: ({ content }) => [waived("no-checks", content.tree)],
};

/** The last round's findings, and the lack of a review of this content. */
export function reviewWaivers(state: WorkState): WorkEvent[] {
  return [waived("findings", String(reviewOf(state)?.rounds)), waived("unreviewed", state.content.tree)];
}

/** One for each kind of evidence whose findings the model can mend. Most are only about what goes into a commit. */
const EVIDENCE_RULES = Object.fromEntries(
  KINDS.flatMap(({ id, advice, testsChange }): [string, BlockerRule][] => {
    const find = (state: WorkState): Found | false => {
      const lines = testsChange || commits(state) ? openLines(state.evidence.filter(({ kind }) => kind.id === id)) : [];
      return (
        !!advice && lines.length > 0 && waiting(`${advice.heading}:\n${bullets(lines)}`, advice.person, advice.model)
      );
    };
    const rule = { step: "change", clearedBy: "model", state: "working", announced: true } as const;
    return advice ? [[id, { ...rule, binds: testsChange ? "everyone" : "commit", stops: [], find }]] : [];
  }),
);

/** In the order in which they are best dealt with. */
export const RULES = {
  problem: {
    step: "start",
    clearedBy: "set-up",
    binds: "everyone",
    state: "failed",
    announced: true,
    stops: EVERY_ACT,
    find: ({ problems }) =>
      problems.length > 0 && {
        reason: problems.join("\n"),
        model: "Repair that line with `edit`, or tell the user.",
        person: "Repair that line, then run `belay status`.",
      },
  },

  off: {
    step: "start",
    clearedBy: "set-up",
    binds: "everyone",
    state: "any",
    announced: false,
    stops: ["verify", "build", "run", "push", "commit", "delegate", "stop"],
    find: ({ on }) =>
      !on && { reason: "Belay is switched off.", model: "Work without the belay tools.", person: "Run `belay on`." },
  },

  lost: {
    step: "consent",
    clearedBy: "person",
    binds: "everyone",
    state: "any",
    announced: true,
    stops: [],
    consent: { by: "answer", words: ", letting my lost work go", events: () => [NO_LOSS] },
    find: ({ work, away }) => {
      const lost = (work ?? away)?.step.lost;
      const stashed = lost?.files.length
        ? "If you stashed it, run `git stash pop` before you finish. Otherwise stop"
        : "Stop";
      return (
        lost &&
        waiting(
          `The agent's command took away uncommitted work of the user's: ${listOf(namesOf(lost), 20)}. ${describeWayBack(lost)}`,
          "Run `belay rewind` to have it back, or `belay waive lost` to let it go.",
          `${stashed}, and tell the user what is gone and how to get it back. Do not write it again from memory.`,
        )
      );
    },
  },

  away: {
    step: "start",
    clearedBy: "model",
    binds: "everyone",
    state: "parked",
    announced: true,
    stops: ["decide", "verify", "build", "run", "commit", "delegate", "stop"],
    find: ({ away, content }) =>
      away && {
        reason: `Work ${away.id} is parked: it belongs to ${placeName(away.branch)}, and HEAD is now on ${placeName(content.snapshot.branch)}.`,
        model: `Return with \`${wayBack(away)}\`, or tell the user.`,
        person: `Return with \`${wayBack(away)}\`, or drop it with \`belay abandon\`.`,
      },
  },

  finishing: {
    step: "start",
    clearedBy: "model",
    binds: "everyone",
    state: "any",
    announced: false,
    stops: ["build", "run", "push", "commit", "stop"],
    find: ({ work }) =>
      work?.step.finishing && {
        reason: "Another process is committing this change.",
        model: "Wait a moment, then call belay_verify.",
        person: "Wait a moment, then run `belay status`.",
      },
  },

  conflict: {
    step: "start",
    clearedBy: "model",
    binds: "everyone",
    state: "working",
    announced: false,
    stops: ["run", "push", "commit", "delegate", "stop"],
    find: ({ operation, content }) => {
      const { conflicted } = content.snapshot;
      if (!operation && conflicted.length === 0) return false;
      const move = `Resolve any conflict, \`git add\` the files${operation ? ` and run \`git ${operation} --continue\`` : ""}.`;
      const where = conflicted.length > 0 ? `, with conflicts in ${listOf(conflicted)}` : "";
      return { reason: `A ${operation ?? "merge"} is in progress${where}.`, model: move, person: move };
    },
  },

  parked: {
    step: "start",
    clearedBy: "reply",
    binds: "model",
    state: "parked",
    announced: false,
    stops: ["verify", "delegate", "stop"],
    find: ({ work, slice }) => {
      if (!work?.step.parked) return false;
      const model = "Stop. Tell the user what you tried and what you think is wrong.";
      const held = standingHold(work)?.slice;
      if (held) return { reason: `\`belay run\` parked slice ${held}.`, model, person: `${resuming(held)}.` };
      const takeOver = "Or take over: edit, then `belay verify` and `belay finish`.";
      return {
        reason: `${slice ? `Slice ${slice.id}` : "The change"} is parked after ${plural(work.step.attempts.length, "failed attempt")}. The edits are kept.`,
        model,
        person: work.assignment
          ? `${resuming(work.assignment.slice)}, in your own checkout. ${takeOver}`
          : `Send a new message to resume: ask to split it or to replan, or first pick a stronger model (\`/model\`, \`--model\`). ${takeOver}`,
      };
    },
  },

  question: {
    step: "start",
    clearedBy: "reply",
    binds: "model",
    state: "any",
    announced: false,
    stops: ["delegate", "stop"],
    find: ({ work }) => {
      if (work?.question === undefined) return false;
      const model = "Stop here. The answer will come as the user's next message.";
      const held = standingHold(work)?.slice;
      if (held) {
        const person = `Settle it and run \`belay run\`, or reply with \`belay run --resume ${held} --message "…"\`.`;
        return waiting(`\`belay run\` left slice ${held} waiting for you.`, person, model);
      }
      const reason = `A question waits for an answer: ${work.question}`;
      return work.assignment
        ? waiting(
            reason,
            `In your own checkout, run \`belay run --resume ${work.assignment.slice} --message "your answer"\`.`,
            model,
          )
        : { reason, model, person: "Answer in a new message.", reply: "your answer" };
    },
  },

  paused: {
    step: "start",
    clearedBy: "reply",
    binds: "model",
    state: "any",
    announced: false,
    stops: [],
    find: ({ work, settings }) =>
      work?.paused &&
      settings.style === "pair" && {
        reason: `You are pairing, so the work pauses after slice ${work.finished.at(-1)?.slice}.`,
        model: "Stop here. Say what was done and what comes next, and end with [YOUR TURN].",
        person: "Send a message to go on.",
        reply: "go on",
      },
  },

  "plan-waits": {
    step: "change",
    clearedBy: "person",
    binds: "everyone",
    state: "any",
    announced: true,
    stops: ["commit", "delegate", "stop"],
    find: ({ planWaits, planFile, work }) =>
      planWaits &&
      waiting(
        `${work?.accepted ? "A change to the plan" : "The plan"} waits for approval: ${planFile?.path}`,
        "Run `belay approve`, or `belay approve --reject <reason>`.",
        "Call belay_verify to ask for it once; if it still waits, stop and tell the user to run `belay approve`.",
      ),
  },

  strict: {
    step: "change",
    clearedBy: "model",
    binds: "model",
    state: "any",
    announced: true,
    stops: ["delegate"],
    find: (state) => {
      const need = state.changes.length > 0 || state.slice ? strictNeed(state) : undefined;
      const person =
        'Ask the agent to go on, or begin your message with "trivial:". Or take the change as your own with `belay finish`.';
      return need && { reason: need.reason, model: need.move, person };
    },
  },

  "needs-plan": {
    step: "change",
    clearedBy: "model",
    binds: "model",
    state: "any",
    announced: true,
    stops: [],
    find: ({ slice, size, settings: { smallChange } }) =>
      !slice &&
      exceeds(size, smallChange) && {
        reason:
          `This request has changed ${plural(size.files, "file")} and ${plural(size.lines, "line")}; beyond ` +
          `${plural(smallChange.files, "file")} or ${plural(smallChange.lines, "line")} it needs a plan. The edits are kept.`,
        model: "Call belay_plan, with every file changed so far in the first slice.",
        person: "Ask the agent for a plan, or take the change as your own with `belay finish`.",
      },
  },

  drift: {
    step: "change",
    clearedBy: "model",
    binds: "everyone",
    state: "any",
    announced: true,
    stops: [],
    find: (state) => {
      const { drift, slice, work } = state;
      if (!work || drift.length === 0) return false;
      const leave = work.found ? " If this plan is not yours to carry on, run `belay abandon`." : "";
      return {
        reason: `Changed outside slice ${slice?.id}: ${listOf(drift)}.${careFor(state, drift)}`,
        model: work.assignment
          ? "Restore them, or add those that the slice needs to it with belay_plan; then call belay_finish. Every edit in this worktree is yours, even one from before this conversation."
          : "If you changed them, restore them or add them to this slice with belay_plan. If you did not, leave them as they are and call belay_finish, which asks the user.",
        person: `Add them to the slice in the plan, restore them, or claim them as yours with \`belay waive <path>\`.${leave}`,
      };
    },
  },

  scope: {
    step: "change",
    clearedBy: "model",
    binds: "model",
    state: "any",
    announced: true,
    stops: [],
    find: (state) =>
      state.strayed.length > 0 && {
        reason: `Changed outside the scope that the user set: ${listOf(state.strayed)}.${careFor(state, state.strayed)}`,
        model:
          "Restore what the task does not need. For the rest, call belay_finish, which asks the user; if it is still refused, stop and say why they are needed.",
        person:
          "In that conversation, `/scope accept` or `/scope add` them. Or restore them, or take the change as it is with `belay finish`.",
      },
  },

  uncertain: {
    step: "change",
    clearedBy: "person",
    binds: "model",
    state: "any",
    announced: true,
    stops: [],
    find: ({ work, changes }) =>
      changes.length > 0 &&
      typeof work?.scoped.uncertain === "string" &&
      waiting(
        `A change outside the scope may have gone unseen: ${work.scoped.uncertain}`,
        "Look at `git status`, then type `/scope recheck` in that conversation.",
        "Stop, and tell the user to look at the changes and type `/scope recheck`.",
      ),
  },

  huge: {
    step: "change",
    clearedBy: "model",
    binds: "everyone",
    state: "any",
    announced: true,
    stops: ["commit"],
    find: ({ changes, content }) => {
      const huge = changes.map(({ path }) => path).filter((path) => content.snapshot.dirty.get(path)?.kind === "huge");
      return (
        huge.length > 0 && {
          reason: `Belay does not commit files over ${MAX_FILE_BYTES / 2 ** 20} MB: ${listOf(huge)}.`,
          model: "Remove them if you made them, or add them to .gitignore.",
          person: "Ignore them, commit them yourself, or claim them with `belay waive <path>`.",
        }
      );
    },
  },

  ...EVIDENCE_RULES,

  untrusted: {
    step: "checks",
    clearedBy: "person",
    binds: "everyone",
    state: "any",
    announced: false,
    stops: [],
    find: (state) =>
      hasSubstance(state) &&
      awaitsTrust(state) &&
      state.checks.length > 0 &&
      waiting("The project's checks have not been confirmed on this machine.", "Run `belay trust`."),
  },

  failed: {
    step: "checks",
    clearedBy: "model",
    binds: "everyone",
    state: "any",
    announced: false,
    stops: [],
    find: (state) => {
      const failing = state.checks.filter((due) => isFailing(due) && !due.inherited);
      return (
        hasSubstance(state) &&
        failing.length > 0 && {
          reason: `${failing.map(describeCheck).join(", ")}.`,
          model: "Fix the cause without weakening a check or a test, then call belay_finish.",
          person: "Fix the cause and run `belay verify`, or accept the failure with `belay waive <check>`.",
        }
      );
    },
  },

  criteria: {
    step: "checks",
    clearedBy: "model",
    binds: "everyone",
    state: "any",
    announced: false,
    stops: [],
    find: (state) =>
      hasSubstance(state) &&
      state.tests.faults.length > 0 && {
        reason: describeUnmet(state),
        model: state.work?.assignment
          ? "Write or enable that test, or give yours that exact title; then call belay_finish. The name in the plan cannot change in this run, so if it is wrong, say so with belay_ask."
          : "Write or enable that test, then call belay_finish. If it has another title, correct the name with belay_plan.",
        person: state.work?.assignment
          ? "Write or enable that test, then run `belay finish`. Or correct its name in the plan in your own checkout."
          : "Have that test written or enabled, or correct its name in the plan; then run `belay verify`.",
      },
  },

  refused: {
    step: "commit",
    clearedBy: "model",
    binds: "everyone",
    state: "failed",
    announced: false,
    stops: [],
    find: ({ work, content }) => {
      const refusal = work?.step.refusal;
      if (refusal?.tree !== content.tree) return false;
      const person = "Put that right, then run `belay finish`.";
      return refusal.waits
        ? { reason: refusal.reason, person, model: "No edit can help. Stop, and tell the user.", clearedBy: "person" }
        : { reason: refusal.reason, model: "Fix the cause and call belay_finish again, or tell the user.", person };
    },
  },

  unproven: {
    step: "checks",
    clearedBy: "model",
    binds: "everyone",
    state: "any",
    announced: false,
    stops: [],
    find: (state) =>
      hasSubstance(state) &&
      state.checks.some(({ state }) => state === "pending") && {
        reason: "The changes are not verified.",
        model: "Call belay_finish when the change is complete; it runs the checks.",
        person: "Run `belay verify`, or `belay finish` to verify and commit.",
      },
  },

  inherited: {
    step: "checks",
    clearedBy: "person",
    binds: "everyone",
    state: "any",
    announced: false,
    stops: [],
    find: (state) => {
      const names = state.checks.filter(({ inherited }) => inherited).map(({ check }) => check.name);
      return (
        hasSubstance(state) &&
        names.length > 0 &&
        waiting(
          `${listOf(names)} failed in the same way before the first edit.`,
          "Fix it, narrow it in .belay/settings.json, or run `belay waive`; then `belay finish`.",
          "If fixing this failure is the task, go on. If not, leave it alone: stop and tell the user, who can fix, narrow or waive it.",
        )
      );
    },
  },

  findings: {
    step: "consent",
    clearedBy: "model",
    binds: "everyone",
    state: "working",
    announced: false,
    stops: [],
    consent: { by: "answer", words: ", waiving the findings", events: reviewWaivers },
    find: (state) => {
      const review = reviewOf(state);
      if (review?.state !== "blocked") return false;
      const again = review.reason ? `\nIt could not look again: ${review.reason}` : "";
      const reason = `The verifier found:\n${bullets(review.findings.filter(blocks).map(describeFinding))}${again}`;
      const person = "Have them fixed, or accept them with `belay waive review`; then `belay finish`.";
      return isFinal(review)
        ? {
            reason,
            person,
            model:
              "No round is left. Fix what you agree with, then call belay_finish, which asks the user; if it still waits, stop and explain.",
            clearedBy: "person",
          }
        : {
            reason,
            person,
            model:
              "Fix them and call belay_finish. If one is wrong, say why and call belay_finish unchanged, which asks the user.",
          };
    },
  },

  unreviewed: {
    step: "consent",
    clearedBy: "person",
    binds: "everyone",
    state: "any",
    announced: false,
    stops: [],
    consent: { by: "finishing", words: ", unreviewed", events: reviewWaivers },
    find: (state) => {
      const review =
        isStrict(state) && !isWaived(state.work, "unreviewed", state.content.tree) ? reviewOf(state) : undefined;
      return (
        review?.state === "unreviewed" &&
        waiting(
          `Strict: no commit without the verifier, and this change is ${describeReview(review)}`,
          "Run `belay waive review` to let it through as unreviewed; then `belay finish`.",
        )
      );
    },
  },

  flags: {
    step: "consent",
    clearedBy: "person",
    binds: "everyone",
    state: "working",
    announced: true,
    stops: [],
    consent: {
      by: "yes",
      words: ", accepting the flags",
      events: ({ evidence }) => flagsIn(evidence).map(({ key }) => waived("flags", key)),
    },
    find: ({ evidence }) =>
      flagsIn(evidence).length > 0 &&
      waiting(
        `Flagged, because it could make checks pass for the wrong reason:\n${bullets(flagsIn(evidence).map(describeFlag))}`,
        "Review the flags, then run `belay waive` to accept them and `belay finish`.",
        "If the task does not call for this, restore it. If it does, call belay_finish, which asks the user; if it still waits, stop and explain why.",
      ),
  },

  "no-checks": {
    step: "consent",
    clearedBy: "person",
    binds: "everyone",
    state: "any",
    announced: false,
    stops: [],
    consent: BY_HAND,
    find: (state) =>
      state.changes.length > 0 &&
      hasNoChecks(state) &&
      !isCheckedByHand(state) &&
      waiting(
        "The project has no checks, so nothing can be proven.",
        "Add checks with `belay init`, or look the change over and run `belay finish --manual`.",
        "Call belay_finish, which asks the user; if it still waits, stop and say so. A plan's slice may bring its own checks.",
      ),
  },

  shared: {
    step: "consent",
    clearedBy: "person",
    binds: "everyone",
    state: "any",
    announced: false,
    stops: [],
    consent: {
      by: "finishing",
      words: "",
      events: ({ shared }, commit) => shared.map((path) => waived(commit ? "shared" : "uncommitted", path)),
    },
    find: (state) => {
      const open = commits(state)
        ? state.shared.filter(
            (path) => !isWaived(state.work, "shared", path) && !isWaived(state.work, "uncommitted", path),
          )
        : [];
      return (
        open.length > 0 &&
        waiting(
          `${listOf(open)} had uncommitted changes of the user's before the agent's first edit.`,
          "Run `belay finish` to commit all of it, or `belay finish --no-commit`.",
        )
      );
    },
  },
} satisfies Record<string, BlockerRule>;

/** A slice may have no changes left to commit and still need its proof. */
function hasSubstance({ changes, work, content }: WorkState): boolean {
  return changes.length > 0 || work?.step.request?.tree === content.tree;
}

export function describeUnmet({ tests }: Pick<WorkState, "tests">): string {
  return `A criterion's test must run and pass:\n${bullets(tests.faults)}`;
}

export function hasNoChecks({ checks, confirmedChecks, proposedChecks }: WorkState): boolean {
  return checks.length === 0 && !confirmedChecks?.length && !proposedChecks?.length;
}

/** Whoever is told to restore a file must not lose the user's own changes to it. */
function careFor({ shared, work, project }: WorkState, paths: readonly string[]): string {
  const theirs = paths.find((path) => shared.includes(path));
  if (!work || !theirs) return "";
  const command = showCommand(project, work.baseline, theirs);
  const way = isEnvFile(theirs)
    ? `restores it: \`${command} > ${quoteShell(theirs)}\``
    : `prints it as it was: \`${command}\``;
  return ` ${theirs} held uncommitted work of the user's, which \`git checkout\` or \`git restore\` would erase. This ${way}`;
}

function showCommand(project: Project, tree: string, path: string): string {
  const objects = quoteShell(objectsFolder(project));
  return `GIT_ALTERNATE_OBJECT_DIRECTORIES=${objects} git show ${quoteShell(`${tree}:${toRepoPath(project, path)}`)}`;
}

function placeName(branch: string | null): string {
  return branch === null ? "a detached HEAD" : `branch ${branch}`;
}

function wayBack({ branch, head }: Work): string {
  return `git switch ${branch === null ? `--detach ${head?.slice(0, 12)}` : quoteShell(branch)}`;
}
