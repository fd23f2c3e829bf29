/** Random orders of moves, and the way out that Belay names from wherever they lead. */

import { rmSync } from "node:fs";
import fc from "fast-check";
import { expect, onTestFinished, vi } from "vitest";
import { note } from "../../src/session/tools/note.ts";
import { findProject } from "../../src/system/project.ts";
import { approve, trust } from "../../src/work/approval/acts.ts";
import { proposePlan } from "../../src/work/approval/propose-plan.ts";
import { waive } from "../../src/work/approval/waive.ts";
import { finish } from "../../src/work/finish/finish.ts";
import { undo } from "../../src/work/finish/undo.ts";
import { verify } from "../../src/work/finish/verify.ts";
import type { Status } from "../../src/work/status/status.ts";
import { sandbox } from "../support/sandbox.ts";
import { Injected, type Presence, SETTINGS, START, type Temper, World } from "./reachability-world.ts";

const SLICE_FILES: Record<string, string> = { S1: "a.txt", S2: "b.txt" };
const ORDER = { summary: "Change it", message: "Change it" };

const inScope = (n: number) => (n % 3 === 2 ? "b.txt" : "a.txt");
const anyFile = ({ files }: World, n: number) => Object.keys(files)[n % Object.keys(files).length] ?? "";
const modelFinishes = (world: World) => world.call((actor) => finish(world.project, actor, ORDER));
const personFinishes = (world: World) => finish(world.project, world.actor("person"), {});
const personApproves = (world: World) => approve(world.project, world.actor("person"), undefined);
const badFiles = ({ files }: World) => Object.keys(files).filter((path) => files[path]?.startsWith("bad"));

/** Plans the slices that remain, with `more` files in the first of them. */
function propose(world: World, { work }: Status, more: string[] = []) {
  const slices = Object.entries(SLICE_FILES)
    .filter(([id]) => !work?.slices.some((slice) => slice.id === id && slice.state === "done"))
    .map(([id, file], index) => ({ id, title: id, criteria: ["C1"], files: [file, ...(index === 0 ? more : [])] }));
  const plan = { title: "Tea", goal: "Make tea.", criteria: [{ id: "C1", text: "It is hot" }], slices };
  return world.call((actor) => proposePlan(world.project, actor, plan));
}

/** Finishes as whoever can commit, and lets something happen at the first step that matches. */
async function finishWhile(world: World, step: RegExp, happen: () => void) {
  world.onStep = (line) => {
    if (!step.test(line)) return;
    world.onStep = () => {};
    happen();
  };
  try {
    await (world.presence === "away" ? personFinishes(world) : modelFinishes(world));
  } catch (cause) {
    if (!(cause instanceof Injected)) throw cause;
  } finally {
    world.onStep = () => {};
    world.fuse = Number.POSITIVE_INFINITY;
  }
}

const breakFinish = (world: World, step: RegExp, fuse: number) =>
  finishWhile(world, step, () => {
    world.fuse = fuse;
  });

/** Each move has a weight, and takes a number from 0 to 11 that picks its file or its moment. */
const MOVES = {
  "good edit": [6, (world, n) => world.write(inScope(n), "good")],
  "bad edit": [3, (world, n) => world.write(inScope(n), "bad")],
  "edit outside scope": [2, (world, n) => world.write("other.txt", n % 4 ? "good" : "bad")],
  "user's edit": [2, (world, n) => world.save(n % 2 ? "diary.txt" : "a.txt", n < 9 ? "good" : "bad")],
  "user stages": [1, (world, n) => world.git("add", "--", anyFile(world, n))],
  "user commits": [2, (world, n) => world.commitByHand(anyFile(world, n))],
  propose: [3, async (world) => propose(world, (await world.report()).status)],
  approve: [1, personApproves],
  verify: [2, (world) => world.call((actor) => verify(world.project, actor))],
  finish: [4, modelFinishes],
  "user verifies": [1, (world) => verify(world.project, world.actor("person"))],
  "user finishes": [1, personFinishes],
  stop: [2, (world) => world.stop()],
  undo: [2, (world) => undo(world.project)],
  restart: [1, (world) => world.restart()],
  "edit at the prompt": [1, (world, n) => finishWhile(world, /^Commit/, () => world.save(inScope(n), "bad"))],
  "edit during the commit": [
    2,
    (world, n) => finishWhile(world, /^Committing/, () => world.save(inScope(n), n % 2 ? "good" : "bad")),
  ],
  "fault in the commit": [2, (world, n) => breakFinish(world, /^Committing/, n)],
  "crash in the commit": [2, (world, n) => breakFinish(world, /^Committing/, n).then(() => world.restart())],
  "crash in the proof": [1, (world, n) => breakFinish(world, /^Running/, 4 * n).then(() => world.restart())],
} satisfies Record<string, [number, (world: World, n: number) => unknown]>;

const READERS = ["explorer", "planner", "verifier"] as const;
const clarify = (world: World) =>
  world.call((actor) => note(world.project, actor, { type: "VISION", title: "Clear", body: "" }));

const STRICT_MOVES = {
  delegate: [6, (world, n) => world.delegate(READERS[n % 3])],
  clarify: [3, clarify],
  "shell edit": [8, (world, n) => world.shell(inScope(n))],
  "follow Belay": [12, async (world) => void (await followOnce(world, false))],
} satisfies Record<string, [number, (world: World, n: number) => unknown]>;

const ALL_MOVES = { ...MOVES, ...STRICT_MOVES };

/** What to do on reading Belay's own words: those for the person while the work waits, else those for the model. */
const NAMED_MOVES: [RegExp, (world: World, status: Status, stubborn: boolean) => unknown][] = [
  [/role explorer|^The explorer could not/, (world) => world.delegate("explorer")],
  [/role planner|^The planner could not/, (world) => world.delegate("planner")],
  [/belay_note with type VISION/, clarify],
  [
    /^Call belay_plan, with any file|^Stand in for the planner/,
    (world, status) => propose(world, status, status.work?.changed),
  ],
  [
    /`belay waive review`/,
    async (world) => {
      await waive(world.project, [{ word: "review", path: "review" }]);
      await personFinishes(world);
    },
  ],
  [
    /^Fix them and call belay_finish/,
    async (world, { work }) => {
      await world.write(work?.changed[0] ?? "", "good");
      await modelFinishes(world);
    },
  ],
  [/^Run `belay approve`/, personApproves],
  [/^Run `belay finish`/, personFinishes],
  [/^Send a new message to resume/, (world) => world.newMessage()],
  [
    /^Fix it, narrow it/,
    (world) => {
      for (const path of badFiles(world)) world.save(path, "good");
      return personFinishes(world);
    },
  ],
  [/^Call belay_finish/, modelFinishes],
  [/^Call belay_plan, with every file changed/, (world, status) => propose(world, status, status.work?.changed)],
  [/add them to this slice with belay_plan/, (world, status) => propose(world, status, status.work?.changed)],
  [
    /^Fix the cause/,
    async (world, _status, stubborn) => {
      for (const path of stubborn ? [] : badFiles(world)) await world.write(path, "good");
      await modelFinishes(world);
    },
  ],
  [
    /^Build slice/,
    async (world, { work }) => {
      await world.write(SLICE_FILES[work?.slice ?? ""] ?? "", "good");
      await modelFinishes(world);
    },
  ],
];

const MOST_NAMED_MOVES = 30;

/** Makes the move that Belay names. Returns what it was told, or the state in which there is no more to do. */
async function followOnce(world: World, stubborn: boolean) {
  const { status, move } = await world.report();
  world.audit();
  if (status.state === "idle" || (stubborn && status.state === "parked")) return { end: status.state };
  const words = status.state === "waiting" || status.state === "parked" ? status.next : move;
  const told = `${status.state}: ${status.obstacles[0]?.reason ?? ""} ${words}`;
  const named = NAMED_MOVES.find(([pattern]) => pattern.test(words)) ?? expect.fail(`No way out of ${told}`);
  await named[1](world, status, stubborn);
  return { told, code: status.obstacles[0]?.code };
}

/** A model that repairs its failures must finish. A stubborn one, which only tries again, may be parked instead. */
async function followBelay(world: World, stubborn: boolean, seen: Set<string>) {
  const trail: string[] = [];
  while (trail.length < MOST_NAMED_MOVES) {
    const { end, told, code } = await followOnce(world, stubborn);
    if (end) return seen.add(`ends ${end}`);
    if (code) seen.add(code);
    trail.push(told);
  }
  expect.fail(`No way out:\n${trail.join("\n")}`);
}

export interface Story {
  presence: Presence;
  stubborn: boolean;
  temper?: Temper;
  moves: [keyof typeof ALL_MOVES, number][];
}

export interface Exploration {
  seed: number;
  runs: number;
  mostMoves: number;
  /** Follows Belay out of a copy of every state on the way, and not only out of the last. */
  everyState?: boolean;
  examples?: Story[];
  strict?: "with roles" | "alone";
}

/** Returns the obstacles, labels and endings that it met, so that a test can tell that it got somewhere. */
export async function explore({ seed, runs, mostMoves, everyState, examples = [], strict }: Exploration) {
  const settings = { ...SETTINGS, ...(strict && { strict: true, roles: { enabled: strict === "with roles" } }) };
  const files = Object.fromEntries(Object.entries(START).map(([path, text]) => [path, `${text}\n`]));
  const box = await sandbox({ files: { ...files, ".belay/settings.json": JSON.stringify(settings) } });
  for (const name of Object.keys(process.env)) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries(box.env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  box.write(".git/passed", "");
  await trust(await findProject(box.dir), { kind: "person" }, true);

  const names = Object.entries(strict ? ALL_MOVES : MOVES).map(([name, [weight]]) => ({
    weight,
    arbitrary: fc.constant(name as keyof typeof ALL_MOVES),
  }));
  const stories: fc.Arbitrary<Story> = fc.record({
    presence: fc.constantFrom<Presence>("auto", "present", "away"),
    stubborn: fc.boolean(),
    ...(strict && { temper: fc.constantFrom<Temper>("sound", "harsh", "flaky", "no verifier") }),
    moves: fc.array(fc.tuple(fc.oneof(...names), fc.nat(11)), { minLength: 3, maxLength: mostMoves, size: "max" }),
  });

  const seen = new Set<string>();
  const leave = async (world: World, stubborn: boolean) => {
    await followBelay(world, stubborn, seen);
    for (const label of world.labels) seen.add(label);
    rmSync(world.project.root, { recursive: true });
  };
  const property = fc.asyncProperty(stories, async ({ presence, stubborn, temper = "sound", moves }) => {
    const world = await World.from(box.dir, presence);
    world.temper = temper;
    for (const [name, n] of moves) {
      await ALL_MOVES[name][1](world, n);
      // Looking brings the journal up to date, so the story itself must be able to go on without it.
      if (everyState) await leave(await World.from(world, presence), stubborn);
      if (n % 2) for (const { code } of (await world.report()).status.obstacles) seen.add(code);
      world.audit();
    }
    await leave(world, stubborn);
  });
  await fc.assert(property, {
    seed,
    numRuns: runs + examples.length,
    examples: examples.map((story): [Story] => [story]),
    unbiased: true,
    // Each run takes a second or two, which leaves no time for shrinking.
    endOnFailure: true,
  });
  return [...seen];
}
