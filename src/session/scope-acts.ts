/** The verbs of `/scope`. */

import { isDeepStrictEqual } from "node:util";
import { isOn } from "../proof/trust.ts";
import { describeScope, findingsOf, type Scope, widened, withoutFindings, withPatterns } from "../scope/declared.ts";
import { readPatterns, splitLines } from "../scope/patterns.ts";
import type { Dialog } from "../system/dialog.ts";
import { Fault, unlessFault } from "../system/fault.ts";
import { pathMatcher } from "../system/globs.ts";
import type { Project } from "../system/project.ts";
import { listOf } from "../system/text/wording.ts";
import { syncAndLoad, type WorkState } from "../work/status/work-state.ts";
import type { Scoping } from "./scoping.ts";

export const SCOPE_VERBS: Record<string, string> = {
  status: "Show the scope and what changed outside it",
  set: "Declare the paths, folders or globs that the agent may change",
  add: "Allow more paths",
  remove: "Take paths out",
  accept: "Let changes outside it stand, without allowing more",
  recheck: "Look again after a fault",
  task: "Take the open slice's paths, or all those of an open improvement",
  clear: "End the scope",
};

export type Task = NonNullable<Scope["task"]>;
/** The paths of a task that is wider than the open slice, if the work is such a one. */
type WiderTask = (state: WorkState) => Promise<Task | undefined>;

async function openTask(project: Project, wider: WiderTask | undefined): Promise<Task | undefined> {
  const state = await syncAndLoad(project);
  return state.slice && ((await wider?.(state)) ?? { slice: state.slice.id, files: state.slice.files });
}

/** Returns what to show the person. Bad input is a fault, and changes nothing. */
export async function actOnScope(
  project: Project,
  scoping: Scoping,
  [word, ...rest]: readonly string[],
  dialog: Dialog | undefined,
  wider?: WiderTask,
): Promise<string> {
  const { scope } = scoping;
  const verb = word?.toLowerCase() ?? (scope || !dialog ? "status" : "set");
  if (!Object.hasOwn(SCOPE_VERBS, verb))
    throw new Fault(`Use /scope and one of ${Object.keys(SCOPE_VERBS).join(", ")}.`);
  if (verb === "recheck") await scoping.recheck();
  else if (verb !== "status") {
    const next = await scopeAfter(project, scope, verb, rest, dialog, wider);
    // The conversation holds the scope even while the workflow cannot be told of it.
    await unlessFault(() => scoping.change(next));
  }
  if (scope && !scoping.scope) return "The scope is cleared.";
  const task = scoping.scope?.task;
  const now = task && (await unlessFault(() => openTask(project, wider)));
  const told = describeScope(scoping.scope, !isDeepStrictEqual(now, task));
  return scoping.scope && !isOn(project)
    ? `${told}\nBelay is off, so the scope is not watched until \`/belay on\`.`
    : told;
}

async function scopeAfter(
  project: Project,
  scope: Scope | undefined,
  verb: string,
  words: readonly string[],
  dialog: Dialog | undefined,
  wider: WiderTask | undefined,
): Promise<Scope | undefined> {
  if (verb === "clear") return undefined;
  if (verb === "task") {
    const task = await openTask(project, wider);
    if (!task) throw new Fault("No slice is open. Name the paths with `/scope set`.");
    return { findings: [], ...scope, patterns: task.files, task };
  }
  if (verb === "set" && words.length === 0 && dialog) {
    const text = await dialog.edit(
      "What may the agent change? One path, folder or glob a line",
      scope?.patterns.join("\n") ?? "",
    );
    return text === undefined ? scope : withPatterns(scope, readPatterns(project, splitLines(text)));
  }
  if (verb !== "accept" && words.length === 0) throw new Fault(`Name the paths: /scope ${verb} src/cart "docs/*.md"`);
  const listed = (word: string): boolean => verb === "remove" && scope?.patterns.includes(word) === true;
  const patterns = [
    ...words.filter(listed),
    ...readPatterns(
      project,
      words.filter((word) => !listed(word)),
    ),
  ];
  if (verb === "set") return withPatterns(scope, patterns);
  if (verb === "add") return widened(scope, patterns);
  if (!scope) throw new Fault("No scope is set.");

  const findings = findingsOf(scope);
  const unknown = patterns.filter((pattern) =>
    verb === "remove" ? !scope.patterns.includes(pattern) : !findings.some(pathMatcher([pattern])),
  );
  if (unknown.length > 0) {
    const [kind, known] = verb === "remove" ? ["in the scope", scope.patterns] : ["a finding", findings];
    throw new Fault(`Not ${kind}: ${listOf(unknown)}. These are: ${listOf(known, 20) || "none"}.`);
  }
  if (verb === "remove") {
    const left = scope.patterns.filter((pattern) => !patterns.includes(pattern));
    const allows = (pattern: string): boolean => !pattern.startsWith("!");
    if (left.length > 0 && !left.some(allows) && patterns.some(allows))
      throw new Fault(`That would allow everything but ${listOf(left)}. Use \`/scope set\` or \`/scope clear\`.`);
    return withPatterns(scope, left);
  }
  return withoutFindings(scope, patterns.length > 0 ? pathMatcher(patterns) : () => true);
}
