import { join } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { findingsOf } from "../../../scope/declared.ts";
import { splitWords } from "../../../scope/patterns.ts";
import { actOnScope, SCOPE_VERBS } from "../../../session/scope-acts.ts";
import { catchFault, errorText, Fault } from "../../../system/fault.ts";
import { lazily } from "../../../system/lazily.ts";
import { inModelShell } from "../../../system/package.ts";
import { listFolder } from "../../../system/storage/files.ts";
import type { PiSession } from "../session/pi-session.ts";

export async function runScope(session: PiSession, line: string, ctx: ExtensionContext): Promise<void> {
  try {
    if (inModelShell()) throw new Fault("Only a person sets the scope.");
    const { dialog } = session.actor("person", ctx);
    const told = await actOnScope(session.project, session.scoping, splitWords(line), dialog, async (view) =>
      (await lazily(() => import("../../../wishlist/improve.ts"))).improvementTask(view),
    );
    session.tell(ctx, told);
  } catch (cause) {
    session.tell(ctx, errorText(cause), "error");
    if (!ctx.hasUI) process.exitCode = 2;
  }
  await session.refresh(ctx);
}

/** Pi replaces everything after the command with an item's value. */
export function scopeCompletions(typed: string, session: PiSession | undefined): AutocompleteItem[] | null {
  const [verbs, root, scope] = [SCOPE_VERBS, session?.project.root ?? process.cwd(), session?.scoping.scope];
  const [, before = "", last = ""] = /^(.*\s)?(\S*)$/s.exec(typed) ?? [];
  const [verb = ""] = before.trim().split(/\s+/);
  const choices = !verb
    ? Object.keys(verbs)
    : verb === "accept"
      ? findingsOf(scope)
      : verb === "remove"
        ? (scope?.patterns ?? [])
        : verb === "set" || verb === "add"
          ? namesBeside(root, last)
          : [];
  const items = choices
    .filter((choice) => choice.startsWith(last) && choice !== last)
    .slice(0, 100)
    .map((label) => ({
      value: before + (/[\s,]/.test(label) ? `"${label}"` : label),
      label,
      description: verb ? undefined : verbs[label],
    }));
  return items.length > 0 ? items : null;
}

function namesBeside(root: string, partial: string): string[] {
  const folder = partial.slice(0, partial.lastIndexOf("/") + 1);
  const names = catchFault(
    () => listFolder(join(root, folder)),
    () => [],
  );
  return names.flatMap((name) => (name === ".git" ? [] : folder + name));
}
