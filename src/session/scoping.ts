/** Holds an agent to a declared scope: sees what each tool call changes, and tells the open work what strayed. */

import { isDeepStrictEqual } from "node:util";
import { isOwnFile } from "../proof/snapshot/own-files.ts";
import { captureContent, changedPaths } from "../proof/snapshot/trees.ts";
import { outside } from "../scope/bounds.ts";
import { findingsOf, type Scope, withFindings, withoutFindings } from "../scope/declared.ts";
import { locate } from "../scope/locate.ts";
import { errorText } from "../system/fault.ts";
import { workerSlice } from "../system/package.ts";
import { isIgnored, type Project } from "../system/project.ts";
import { claim } from "../work/authors/ownership.ts";
import { mayHaveWork } from "../work/journal/places.ts";
import { record } from "../work/journal/store.ts";
import { syncAndLoad } from "../work/status/work-state.ts";

/** Where the host keeps it. */
export interface ScopeStore {
  read(): Scope | undefined;
  write(scope: Scope | undefined): void;
}

export class Scoping {
  readonly #project: Project;
  readonly #store: ScopeStore;
  /** The content before each call that is under way. */
  readonly #before = new Map<string, { tree: string; written: string | undefined }>();
  /** As the agent last left things. */
  #left: { tree: string; changed: ReadonlySet<string> } | undefined;

  constructor(project: Project, store: ScopeStore) {
    this.#project = project;
    this.#store = store;
  }

  get scope(): Scope | undefined {
    return this.#store.read();
  }

  async change(next: Scope | undefined): Promise<void> {
    if (JSON.stringify(next) !== JSON.stringify(this.scope)) this.#store.write(next);
    await this.mirror();
  }

  /** The journal gets a copy of the findings, so that they hold up finishing and show in `belay status`. */
  async mirror(): Promise<void> {
    const { scope } = this;
    if (!mayHaveWork(this.#project) || workerSlice()) return;
    const { work, content, changes } = await syncAndLoad(this.#project);
    this.#left = { tree: content.tree, changed: new Set(changes.map(({ path }) => path)) };
    const scoped = { strayed: findingsOf(scope), uncertain: scope?.uncertain ?? null };
    if (work && !isDeepStrictEqual(scoped, work.scoped))
      await record(this.#project, work, { type: "scoped", ...scoped });
  }

  /** Findings that another conversation left on the work are not this one's. */
  async begin(): Promise<void> {
    this.rest();
    await this.#orUncertain(() => this.mirror());
  }

  /** `written` is the absolute path that the call names, if it is a write. */
  async beforeCall(id: string, written?: string): Promise<void> {
    if (!this.scope) return;
    await this.#orUncertain(async () => {
      await this.mirror();
      const place = written ? locate(this.#project, written) : undefined;
      const path = place?.kind === "project" && !isOwnFile(place.path) ? place.path : undefined;
      this.#before.set(id, { tree: (await captureContent(this.#project)).tree, written: path });
    });
  }

  /** What changed outside the scope while no tool ran is the user's: no finding, and no part of the commit. */
  async betweenCalls(): Promise<void> {
    const [{ scope }, left] = [this, this.#left];
    if (!scope || !left || this.#before.size > 0) return;
    await this.#orUncertain(async () => {
      const { tree } = await captureContent(this.#project);
      if (left.tree === tree) return;
      const theirs = new Set(outside(scope.patterns, await changedPaths(this.#project, left.tree, tree)));
      await claim(this.#project, "belay", (path) => theirs.has(path) && !left.changed.has(path));
      await this.change(withoutFindings(scope, await this.#restoredIn(tree)));
    });
  }

  /** Trees hold content whatever HEAD is, so a change that the call also committed is seen. */
  async afterCall(id: string, failed: boolean): Promise<void> {
    const before = this.#before.get(id);
    if (!before) return;
    await this.#orUncertain(async () => {
      const project = this.#project;
      const { tree } = await captureContent(project);
      const changed = await changedPaths(project, before.tree, tree);
      const unseen = before.written && !failed && (await isIgnored(project, before.written)) ? [before.written] : [];
      const restored = await this.#restoredIn(tree);
      // Another call may end meanwhile, so the scope is read last, and changed with no wait between.
      const { scope } = this;
      if (!scope) return;
      const strayed = withFindings(scope, before.tree, outside(scope.patterns, changed));
      if (this.#before.has(id)) this.#before.set(id, { ...before, tree });
      await this.change(withoutFindings(withFindings(strayed, null, outside(scope.patterns, unseen)), restored));
    });
  }

  /** What the calls under way have changed so far, for one that is about to commit. */
  async catchUp(): Promise<void> {
    for (const [id, { written }] of this.#before) if (!written) await this.afterCall(id, false);
  }

  endCall(id: string): void {
    this.#before.delete(id);
  }

  /** Between requests the workflow itself knows whose changes are whose. */
  rest(): void {
    this.#before.clear();
    this.#left = undefined;
  }

  /** Only a good look ends uncertainty. The findings stay, unless their files are as they were. */
  async recheck(): Promise<void> {
    const { scope } = this;
    if (!scope) return;
    await this.#orUncertain(async () => {
      const { tree } = await captureContent(this.#project);
      const { uncertain: _ended, ...sure } = withoutFindings(scope, await this.#restoredIn(tree));
      await this.change(sure);
    });
  }

  async #restoredIn(tree: string): Promise<(path: string) => boolean> {
    const restored = new Set<string>();
    for (const { since, paths } of this.scope?.findings ?? []) {
      // A tree that has been tidied away cannot show that anything was restored.
      const differing = since && (await changedPaths(this.#project, since, tree).catch(() => undefined));
      const still = new Set(differing || paths);
      for (const path of paths) if (!still.has(path)) restored.add(path);
    }
    return (path) => restored.has(path);
  }

  /** For a call that could not be watched. */
  doubt(cause: unknown): void {
    const { scope } = this;
    if (scope && !scope.uncertain) this.#store.write({ ...scope, uncertain: errorText(cause).slice(0, 200) });
  }

  async #orUncertain(job: () => Promise<void>): Promise<void> {
    await job().catch((cause) => this.doubt(cause));
  }
}
