/** Keeps a declared scope in Pi's session, so that it follows the conversation's branch. */
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { Check } from "typebox/value";
import { type Scope, ScopeSchema } from "../../../scope/declared.ts";
import type { ScopeStore } from "../../../session/scoping.ts";
import type { Project } from "../../../system/project.ts";
import { SCOPE_ENTRY } from "./messages.ts";

interface Stored {
  v: 1;
  root: string;
  scope: Scope | null;
}

export class SessionScope implements ScopeStore {
  readonly #pi: ExtensionAPI;
  readonly #root: string;
  #scope: Scope | undefined;

  constructor(pi: ExtensionAPI, { root }: Project) {
    this.#pi = pi;
    this.#root = root;
  }

  /** The branch's last valid entry for this project. */
  restore(ctx: ExtensionContext): void {
    const stored = ctx.sessionManager
      .getBranch()
      .flatMap((entry) =>
        entry.type === "custom" && entry.customType === SCOPE_ENTRY ? (Object(entry.data) as Stored) : [],
      )
      .findLast(
        ({ v, root, scope }) => v === 1 && root === this.#root && (scope === null || Check(ScopeSchema, scope)),
      );
    this.#scope = stored?.scope ?? undefined;
  }

  read(): Scope | undefined {
    return this.#scope;
  }

  write(scope: Scope | undefined): void {
    this.#scope = scope;
    this.#pi.appendEntry<Stored>(SCOPE_ENTRY, { v: 1, root: this.#root, scope: scope ?? null });
  }
}
