/**
 * Random mixes of what a user and an agent do in one checkout. A second checkout gets only the user's moves, so it
 * says what they must still have, byte for byte.
 */
import { cpSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect } from "vitest";
import { livePoints } from "../../src/work/restore/points.ts";
import { listPoints } from "../../src/work/restore/rewind.ts";
import { filesOf, stateOf } from "../support/checkout-state.ts";
import { InProcessAgent } from "../support/in-process.ts";
import { sandbox } from "../support/sandbox.ts";

/** Every text of the user's holds this word, and none of the agent's does. */
const MINE = "users";
const THEIR_FILES = ["diary.txt", "half.txt", "drafts/new.bin", ".env", "lib/inner.txt"];

const FILES = {
  "a.txt": "first\n",
  "diary.txt": "first\n",
  "half.txt": "first\n",
  "both.txt": `top\n${"-\n".repeat(8)}bottom\n`,
  ".gitignore": ".env\n",
  ".belay/settings.json": JSON.stringify({
    checks: [{ name: "test", run: "! grep -q bad a.txt" }],
    smallChange: { files: 50 },
    maxAttempts: 50,
  }),
};
const SET_UP = `git init -q ../lib; (cd ../lib; echo first > inner.txt; git add .; git commit -qm lib)
  git -c protocol.file.allow=always submodule -q add ../lib lib; git commit -qm Lib; echo A=${MINE} > .env`;

const USERS_MOVES = [
  (text) => `echo ${text} >> diary.txt`,
  (text) => String.raw`mkdir -p drafts; printf '${text}\r\n\0\377' >> drafts/new.bin; chmod 600 drafts/new.bin`,
  (text) => `echo ${text} >> half.txt; git add half.txt; echo ${text} more >> half.txt`,
  (text) => `echo B=${text} >> .env`,
  (text) => `echo ${text} >> lib/inner.txt`,
  (text) => `sed -i '1s/.*/${text}/' both.txt`,
  (text) =>
    `cp diary.txt ../kept; echo ${text} >> diary.txt; git stash store -m ${text} $(git stash create); cat ../kept > diary.txt`,
];
const AGENTS_COMMANDS = [
  (text) => `echo ${text} > a.txt`,
  (text) => `mkdir -p gen; echo ${text} > gen/${text}.txt; git add gen`,
  () => "rm -rf gen a.txt",
  (text) => `sed -i '$s/.*/${text}/' both.txt`,
  (text) => `echo ${text} > .gitignore`,
];
const DISCARDS = [
  "git reset -q --hard",
  "git checkout -q .",
  "git clean -qfd -e .env",
  "git stash clear",
  "git -C lib checkout -q .",
];
const WRECKS = [...DISCARDS, "rm -rf drafts; git show HEAD:diary.txt > diary.txt", "git stash -q; git stash drop -q"];

class Trial {
  readonly agent: InProcessAgent;
  readonly mirror: string;
  readonly base: string;
  /** How often each thing that the property is about has really happened. */
  readonly seen: Record<string, number>;
  #texts = 0;

  static async begin(seen) {
    const box = await sandbox({ files: FILES });
    box.sh(SET_UP);
    return new Trial(await InProcessAgent.in(box), seen);
  }

  private constructor(agent: InProcessAgent, seen) {
    this.agent = agent;
    this.seen = seen;
    this.mirror = join(agent.box.root, "mirror");
    this.base = agent.box.git("rev-parse", "HEAD");
    cpSync(agent.box.dir, this.mirror, { recursive: true });
  }

  count(what: string) {
    this.seen[what] = (this.seen[what] ?? 0) + 1;
  }

  text(whose = "agents") {
    return `${whose}${++this.#texts}`;
  }

  user(n: number) {
    const command = USERS_MOVES[n % USERS_MOVES.length](this.text(MINE));
    this.agent.box.sh(`${command}\ncd ${this.mirror}\n${command}`);
  }

  /** What the user has, of the checkout in this folder. */
  theirs(folder: string) {
    const git = (...args: string[]) => this.agent.box.git("-C", folder, ...args);
    const files = filesOf(folder);
    return {
      files: THEIR_FILES.map((path) => files[path]),
      line: files["both.txt"]?.split("\n")[0],
      staged: git("ls-files", "--stage", "half.txt"),
      stashes: git("stash", "list", "--format=%gs")
        .split("\n")
        .filter((subject) => subject.includes(MINE))
        .sort(),
    };
  }

  isIntact() {
    return JSON.stringify(this.theirs(this.agent.box.dir)) === JSON.stringify(this.theirs(this.mirror));
  }

  /** Whatever of the user's a script destroys must be named, and one rewind must bring it back. */
  async wreck(n: number, killed: boolean) {
    const note = await this.agent.script(WRECKS[n % WRECKS.length], { killed });
    const { status, exitCode } = await this.agent.report();
    if (this.isIntact()) return;
    this.count(killed ? "lost at a kill" : "lost");
    if (!killed) expect(note).toContain("belay rewind");
    expect([status.obstacles[0]?.code, exitCode]).toEqual(["lost", 3]);
    await this.rewind();
  }

  async rewind(order = {}) {
    const done = await this.agent.rewind(order);
    if (typeof done === "string") return expect(done).toMatch(/^There is no|has changed files since/);
    this.count("redo" in order ? "redone" : "rewound");
    expect(done.clashes).toEqual([]);
  }

  audit() {
    const { box } = this.agent;
    expect(this.theirs(box.dir)).toEqual(this.theirs(this.mirror));
    expect(box.git("log", "--patch", "--text", "--unified=0", `${this.base}..`)).not.toMatch(
      new RegExp(`^\\+.*${MINE}`, "m"),
    );
  }

  /** With every request rewound, it is as if the agent had never been there. */
  async end() {
    const [first] = livePoints(await listPoints(this.agent.project));
    if (first) await this.rewind({ to: first.id });
    const { files, index, head } = stateOf(this.agent.box);
    const git = (...args: string[]) => this.agent.box.git("-C", this.mirror, ...args);
    expect({ files, index, head }).toEqual({
      files: filesOf(this.mirror),
      index: git("ls-files", "--stage"),
      head: git("log", "--format=%H"),
    });
  }
}

const agentsCommand = (trial: Trial, n: number) => AGENTS_COMMANDS[n % AGENTS_COMMANDS.length](trial.text());

/** Each has a weight, and takes a number that picks its command. */
const MOVES = {
  "user edits": [7, (trial, n) => trial.user(n)],
  "agent writes": [3, (trial, n) => trial.agent.write("a.txt", trial.text(n % 5 ? "agents" : "bad"))],
  "agent's shell": [4, (trial, n) => trial.agent.shell(agentsCommand(trial, n))],
  "agent discards": [
    3,
    async (trial, n) => {
      if ((await trial.agent.shell(DISCARDS[n % DISCARDS.length])).startsWith("No part")) trial.count("refused");
    },
  ],
  "script destroys": [3, (trial, n) => trial.wreck(n, false)],
  "killed in a command": [1, (trial, n) => trial.agent.shell(agentsCommand(trial, n), { killed: true })],
  "killed while destroying": [1, (trial, n) => trial.wreck(n, true)],
  finish: [
    4,
    async (trial) => {
      if ((await trial.agent.finish()).includes("Committed")) trial.count("committed");
    },
  ],
  "user edits during a finish": [
    1,
    async (trial, n) => {
      trial.agent.onProgress = (line) => {
        if (!line.startsWith("Committing")) return;
        trial.agent.onProgress = () => {};
        trial.user(n % 2);
      };
      await trial.agent.finish();
      trial.agent.onProgress = () => {};
    },
  ],
  "new request": [3, (trial) => trial.agent.stop()],
  rewind: [2, (trial) => trial.rewind()],
  "rewind and redo": [
    1,
    async (trial) => {
      const before = stateOf(trial.agent.box);
      if (typeof (await trial.agent.rewind()) === "string") return;
      await trial.rewind({ redo: true });
      expect(stateOf(trial.agent.box)).toEqual(before);
    },
  ],
} satisfies Record<string, [number, (trial: Trial, n: number) => unknown]>;

/** Returns how often each kind of thing happened. */
export async function keepsUsersWork({ seed, runs, moves }: { seed: number; runs: number; moves: number }) {
  const name = fc.oneof(...Object.entries(MOVES).map(([key, [weight]]) => ({ weight, arbitrary: fc.constant(key) })));
  const mix = fc.array(fc.tuple(name, fc.noBias(fc.nat(34))), { minLength: moves, maxLength: moves });
  const seen = {};
  for (const sample of fc.sample(mix, { seed, numRuns: runs, unbiased: true })) {
    const trial = await Trial.begin(seen);
    const made = [];
    try {
      for (const [move, n] of sample) {
        made.push(`${move} ${n}`);
        await MOVES[move][1](trial, n);
        trial.audit();
      }
      await trial.end();
    } catch (cause) {
      throw Object.assign(cause, { message: `After ${made.join(", ")}: ${cause.message}` });
    }
  }
  return seen;
}
