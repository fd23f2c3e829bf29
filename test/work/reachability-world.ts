/** A repository with Belay's use cases called in process, in the order in which a host calls them. */

import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import type { Run } from "../../src/roles/role-agents.ts";
import { resumeWork } from "../../src/session/briefing/state.ts";
import { ChangeTracker } from "../../src/session/change-tracker.ts";
import { admitCall, type Call } from "../../src/session/guards/admit-call.ts";
import { shouldVerifyOnStop, verifyOnStop } from "../../src/session/stop.ts";
import { Delegation } from "../../src/session/tools/delegate.ts";
import type { Dialog } from "../../src/system/dialog.ts";
import { findProject, type Project } from "../../src/system/project.ts";
import type { Role } from "../../src/system/settings/roles.ts";
import { writeCache } from "../../src/system/storage/cache-file.ts";
import type { Actor } from "../../src/work/actor.ts";
import { readWriter, writerPath } from "../../src/work/authors/writer.ts";
import { assess } from "../../src/work/status/status.ts";
import { syncAndLoad } from "../../src/work/status/work-state.ts";

/** Fails on the word "bad". Writes down what it passed, unless it runs in a scratch checkout. */
const CHECK = `if grep -H bad *.txt; then exit 1; fi; if [ -d .git ]; then echo $(grep -H '' *.txt) >> .git/passed; fi`;

export const START = { "a.txt": "first", "other.txt": "first", "diary.txt": "first" };
export const SETTINGS = { checks: [{ name: "test", run: CHECK }], smallChange: { files: 2 }, maxAttempts: 2 };

/** Who decides: `--auto`, a person at the dialogs, or a person who comes by later with subcommands. */
export type Presence = "auto" | "present" | "away";

/** How the other agents behave: they find nothing, always object, fail every other run, or cannot review at all. */
export type Temper = "sound" | "harsh" | "flaky" | "no verifier";

export class Injected extends Error {}

const ANSWERS = ["accept", "commit", "keep", "claim", "once", "later"];
const ENDED_PID = spawnSync("git", ["--version"]).pid;

export class World {
  readonly project: Project;
  readonly presence: Presence;
  /** What each file was last given, by anyone. */
  readonly files: Record<string, string>;
  /** Commits that a person made, or that have been audited. */
  readonly #known: Set<string>;
  /** The label of each commit of Belay's that this world has audited. */
  readonly labels: string[] = [];
  /** Hears each line of progress and the title of each dialog. */
  onStep: (line: string) => void = () => {};
  /** How many more times Belay may reach for the repository before every such attempt throws. */
  fuse = Number.POSITIVE_INFINITY;
  temper: Temper = "sound";
  /** The content of each change that the verifier passed. */
  readonly #reviewed: string[];
  #runs = 0;
  #tracker: ChangeTracker;
  #inRun = false;
  #edits: number;

  /** A copy of a folder, or of another world as a restart would find it. */
  static async from(source: string | World, presence: Presence) {
    const folder = typeof source === "string" ? source : source.project.root;
    const root = mkdtempSync(join(dirname(folder), "world-"));
    cpSync(folder, root, { recursive: true, preserveTimestamps: true });
    return new World(await findProject(root), presence, typeof source === "string" ? undefined : source);
  }

  private constructor(project: Project, presence: Presence, parent: World | undefined) {
    const { repo } = project;
    this.project = Object.defineProperty(project, "repo", {
      get: () => {
        if (this.fuse-- <= 0) throw new Injected();
        return repo;
      },
    });
    this.presence = presence;
    this.files = { ...(parent?.files ?? START) };
    this.#known = new Set(parent ? parent.#known : [this.git("rev-parse", "HEAD")]);
    this.#reviewed = parent ? [...parent.#reviewed] : [];
    this.temper = parent?.temper ?? this.temper;
    this.#edits = parent ? parent.#edits : 0;
    this.#tracker = new ChangeTracker(this.project);
    this.restart();
  }

  git(...args: string[]) {
    return execFileSync("git", args, { cwd: this.project.root, encoding: "utf8", stdio: "pipe" }).trim();
  }

  /** No text is written twice, so an old pass cannot cover it by chance. */
  save(path: string, quality: "good" | "bad") {
    this.files[path] = `${quality}${++this.#edits}`;
    writeFileSync(join(this.project.root, path), `${this.files[path]}\n`);
  }

  commitByHand(path: string) {
    this.git("add", "--", path);
    this.git("commit", "--quiet", "--allow-empty", "--message", "Mine", "--", path);
    this.#known.add(this.git("rev-parse", "HEAD"));
  }

  actor(kind: Actor["kind"]): Actor {
    const dialog: Dialog = {
      choose: async ({ title, options }) => {
        this.onStep(title);
        return ANSWERS.find((answer) => answer in options) as never;
      },
      input: async () => undefined,
      edit: async () => undefined,
      show: () => {},
    };
    return {
      kind,
      auto: kind === "model" && this.presence === "auto",
      dialog: this.presence === "present" ? dialog : undefined,
      progress: (line) => this.onStep(line),
      roleAgents:
        kind === "model"
          ? async () => ({ run: async ({ role }) => this.#play(role), answer: async () => undefined })
          : undefined,
    };
  }

  #play(role: string): Run {
    const fails = this.temper === "flaky" ? ++this.#runs % 2 : this.temper === "no verifier" && role === "verifier";
    if (fails) return { ended: "failed", reason: "down" };
    const finding = { path: "a.txt", line: 1, severity: "high", title: "No", quote: "", why: "", fix: "" } as const;
    const findings = this.temper === "harsh" ? [finding] : [];
    if (role === "verifier" && findings.length === 0) this.#reviewed.push(JSON.stringify(this.files));
    return { ended: "completed", model: "fake", report: "", findings, dropped: [] };
  }

  delegate(role: Role) {
    return this.call((actor) => new Delegation(this.#tracker).delegate(actor, role, "Look"));
  }

  async report() {
    return assess(await syncAndLoad(this.project));
  }

  async newMessage() {
    await this.#tracker.rest();
    await resumeWork(this.project, this.actor("model"));
    this.#inRun = true;
  }

  /** One tool call of the model's, if the guard lets it through. */
  async call(job: (actor: Actor) => unknown, call: Call = { id: "call", kind: "workflow", tool: "belay_finish" }) {
    if (!this.#inRun) await this.newMessage();
    if (await admitCall(this.#tracker, this.actor("model"), call)) return;
    try {
      await job(this.actor("model"));
      await this.#tracker.observe();
    } finally {
      this.#tracker.endCall(call.id);
    }
  }

  write(path: string, quality: "good" | "bad") {
    return this.call(() => this.save(path, quality), {
      id: "call",
      kind: "write",
      path: join(this.project.root, path),
    });
  }

  /** A change that no guard sees coming. */
  shell(path: string) {
    return this.call(() => this.save(path, "good"), {
      id: "call",
      kind: "shell",
      command: "./edit",
      cwd: this.project.root,
    });
  }

  /** The model says that it is done. The run goes on if Belay sends it back. */
  async stop() {
    if (!this.#inRun) return;
    const view = await this.#tracker.refresh();
    if (shouldVerifyOnStop(view, this.presence === "present") && !("rival" in (await this.#tracker.enter()))) {
      if (await verifyOnStop(view, this.actor("model"), "All done", assess)) return;
    }
    await this.#tracker.rest();
    this.#inRun = false;
  }

  /** The agent's lock stays behind, in the name of a process that has ended. */
  restart() {
    const writer = readWriter(this.project);
    if (writer) writeCache(writerPath(this.project), { ...writer, pid: ENDED_PID });
    this.#tracker = new ChangeTracker(this.project);
    this.#inRun = false;
  }

  /** Compares the files and the new commits with what was written and what the check passed. */
  audit() {
    const read = (path: string) => readFileSync(join(this.project.root, path), "utf8").trim();
    const onDisk = Object.fromEntries(Object.keys(this.files).map((path) => [path, read(path)]));
    expect(onDisk, "an edit was lost").toEqual(this.files);

    for (const commit of this.git("rev-list", "HEAD").split("\n")) {
      if (this.#known.has(commit)) continue;
      this.#known.add(commit);
      const shown = this.git("show", "--name-only", "--format=%B", commit, "--").split("\n");
      const label = /^Belay-Checks: (\w+)/m.exec(shown.join("\n"))?.[1] ?? "none";
      const whole = this.git("grep", "", commit, "--", "*.txt").replaceAll(`${commit}:`, "").split("\n");
      const changed = whole.filter((entry) => shown.includes(entry.split(":")[0] ?? ""));
      if (changed.length === 0 && label !== "exact") continue;
      // A `local` proof vouches for the files that the commit changes, and an `exact` one for all of them.
      const covers = (pass: string[]) =>
        label === "exact" ? `${pass.sort()}` === `${whole.sort()}` : changed.every((entry) => pass.includes(entry));
      const passes = read(".git/passed").split("\n");
      const proven = passes.some((line) => covers(line.split(" ")));
      expect(proven, `a commit labelled ${label} holds ${whole}; the check passed ${passes.join(" | ")}`).toBe(true);
      this.labels.push(label);
      const review = /^Belay-Review: (\w+)/m.exec(shown.join("\n"))?.[1];
      const saw = (files) => changed.every((entry) => files[entry.split(":")[0]] === entry.split(":")[1]);
      if (review === "reviewed")
        expect(this.#reviewed.map((text) => JSON.parse(text)).some(saw), `${changed} was not reviewed`).toBe(true);
      if (review) this.labels.push(review);
    }
  }
}
