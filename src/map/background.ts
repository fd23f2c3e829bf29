/** Keeps the index fresh from another process, so that parsing costs the host neither time nor memory. */
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { errorText } from "../system/fault.ts";
import { readStatus } from "../system/git/status.ts";
import { WORKER_ENTRY } from "../system/package.ts";
import { holdsHome, type Project } from "../system/project.ts";
import { isFresh } from "./access.ts";

export class BackgroundIndex {
  /** Counts the runs that changed the index. */
  generation = 0;
  /** Why the last run failed. */
  fault: string | undefined;
  readonly #project: Project;
  #running: Promise<void> | undefined;
  #next: Promise<void> | undefined;
  #child: ChildProcess | undefined;
  #closed = false;

  constructor(project: Project) {
    this.#project = project;
  }

  /** Resolves once every change made before the call is in the index, or `fault` says why not. */
  refresh(): Promise<void> {
    if (this.#running) {
      this.#next ??= this.#running.then(() => {
        this.#next = undefined;
        return this.refresh();
      });
      return this.#next;
    }
    this.#running = this.#run()
      .catch(errorText)
      .then((fault) => {
        this.fault = fault;
        this.#running = undefined;
      });
    return this.#running;
  }

  /** Gives up waiting after a while. The refresh goes on. */
  async refreshWithin(ms: number, signal?: AbortSignal): Promise<void> {
    await Promise.race([this.refresh(), sleep(ms, undefined, { ref: false, signal }).catch(() => {})]);
  }

  async #run(): Promise<string | undefined> {
    const project = this.#project;
    if (process.versions.bun) return "It needs Pi to run on Node.";
    if (holdsHome(project)) return "This folder holds the whole home folder. Run `belay map` to index it all the same.";
    if (this.#closed || (await isFresh(project, await readStatus(project))) || this.#closed) return undefined;
    const child = spawn(process.execPath, [WORKER_ENTRY, "map/indexer.ts", JSON.stringify(project)], {
      stdio: ["pipe", "ignore", "pipe"],
      windowsHide: true,
    });
    this.#child = child;
    const [[code], said] = await Promise.all([once(child, "close"), text(child.stderr)]);
    this.#child = undefined;
    this.generation++;
    return code === 0 ? undefined : said.trim().slice(0, 500) || "The indexing process was ended.";
  }

  async close(): Promise<void> {
    this.#closed = true;
    const child = this.#child;
    if (!child) return;
    // It gives its lock back if it can, and is not waited for when it is deep in a long step.
    child.stdin?.destroy();
    const timer = setTimeout(() => child.kill("SIGKILL"), 300);
    await this.#running;
    clearTimeout(timer);
  }
}
