/** Kills the real CLI at every step of finishing, and restarts it. */

import { chmodSync, readdirSync, utimesSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import { commits, committed, GOOD, good, hook, shop, start, twoSlices } from "../scenarios/shop.ts";
import { BELAY_BIN } from "../support/environment.ts";
import { FULL } from "../support/length.ts";
import { killGroup, startProcess } from "../support/processes.ts";
import { Sandbox } from "../support/sandbox.ts";
import { finish, plan } from "../support/steps.ts";

/**
 * Every place where the test can strike calls this with its name. With no target it lists the places, each with a
 * digest of what a kill would leave on disk. Git runs in a process group of its own while it writes, so "belay"
 * leaves git running, and "all" ends it too, as stopping a container would.
 */
const POINT = `#!/bin/sh
[ -f "$HOME/armed" ] || exit 0
read -r pid reach target < "$HOME/armed"
echo "$1" >> "$HOME/points"
here="$1 #$(grep -cxF "$1" "$HOME/points")"
if [ -z "$target" ]; then
  cd "$HOME/../project"
  state=$({ ls .git .git/refs/heads .git/belay; cat .git/index .git/refs/heads/* .git/belay/journals/*/* \\
    .git/belay/results/* .git/belay/writers/* .belay/VERSION .belay/work/*/* *.js; } 2> /dev/null | cksum)
  echo "$here|$state" >> "$HOME/states"
elif [ "$here" = "$target" ]; then
  mv "$HOME/armed" "$HOME/struck"
  kill -s KILL -- "-$pid"
  if [ "$reach" = all ]; then kill -s KILL 0; fi
  sleep 0.5
fi
`;

/** A git whose parent dies as it starts never gets what was to come down a pipe. */
const GIT_SHIM = `#!/bin/sh
for word; do case $word in -* | *=*) ;; *) break ;; esac; done
if [ -f "$HOME/armed" ]; then
  point "before git $word" < /dev/null
  [ -f "$HOME/armed" ] || [ -f /dev/stdin ] || exec < /dev/null
fi
"$REAL_GIT" "$@"
code=$?
if [ -f "$HOME/armed" ]; then point "after git $word" < /dev/null; fi
exit $code
`;

const HOOKS = ["pre-commit", "prepare-commit-msg", "commit-msg", "post-commit"];
/** A short run strikes before, in and after the commit. */
const FEW_STEPS = ["in the check #1", "in a filter #1", "in post-commit #1"];
const CHECK = { name: "test", run: 'point "in the check" && node sum.test.js' };
const DIARY = { staged: "Dear diary\n", unstaged: "Dear diary\nMore\n" };

interface Finisher {
  name: string;
  /** Both commit through the same code, so each takes one kind of kill. */
  reach: "belay" | "all";
  /** Leaves everything ready but the finishing. */
  prepare(box: Sandbox): Promise<unknown>;
  /** Calls `arm` with the process's id when finishing is about to begin. */
  finish(box: Sandbox, arm: (pid: number | undefined) => void): Promise<{ code: number | null; stderr: string }>;
  files: unknown[];
}

const byHand: Finisher = {
  name: "belay finish",
  reach: "all",
  prepare: (box) => box.agent([good, start]),
  finish(box, arm) {
    const { child, done } = startProcess(process.execPath, [BELAY_BIN, "finish"], { cwd: box.dir, env: box.env });
    arm(child.pid);
    child.stdin.end();
    return done;
  },
  files: ["start.js", "sum.js"],
};

const byModel: Finisher = {
  name: "Pi",
  reach: "belay",
  prepare(box) {
    const input = twoSlices();
    return box.agent([
      plan({ ...input, criteria: input.criteria.slice(0, 1), slices: input.slices.slice(0, 1) }),
      good,
      start,
    ]);
  },
  finish(box, arm) {
    const running = box.start([
      () => {
        arm(running.child.pid);
        return finish();
      },
    ]);
    return running.done;
  },
  files: [
    ".belay/.gitattributes",
    ".belay/VERSION",
    expect.stringMatching(/LOG\.md$/),
    expect.stringMatching(/PLAN\.md$/),
    "start.js",
    "sum.js",
  ],
};

function install(box: Sandbox) {
  const bin = join(box.root, "bin");
  for (const [name, text] of Object.entries({ point: POINT, git: GIT_SHIM })) {
    box.write(join(bin, name), text);
    chmodSync(join(bin, name), 0o755);
  }
  box.env.REAL_GIT = box.sh("command -v git");
  box.env.PATH = [bin, box.env.PATH].join(delimiter);
}

/** An unproven change to a tracked and a new file, beside a diary that the user has half staged. */
async function prepared(finisher: Finisher) {
  const box = await shop({ checks: [CHECK], verifyOnStop: "never" });
  install(box);
  box.write("diary.txt", DIARY.staged);
  box.git("add", "diary.txt");
  box.write("diary.txt", DIARY.unstaged);
  for (const name of HOOKS) hook(box, name, `point "in ${name}"`);
  hook(box, "reference-transaction", 'point "with the branch $1"');
  // A filter runs while git holds the index's lock.
  box.write(".git/info/attributes", "sum.js filter=point\n");
  box.git("config", "filter.point.clean", 'if [ -f .git/index.lock ]; then point "in a filter" < /dev/null; fi; cat');
  await finisher.prepare(box);
  return box;
}

async function inCopy<T>(original: Sandbox, job: (box: Sandbox) => Promise<T>) {
  const box = await Sandbox.create();
  try {
    await box.run("cp", ["-Rp", `${original.dir}/.`, box.dir]);
    install(box);
    return await job(box);
  } finally {
    await box.dispose();
  }
}

const armer =
  (box: Sandbox, order = "") =>
  (pid: number | undefined) =>
    box.write(`${box.home}/armed`, `${pid} ${order}\n`);

/** Most git calls only read. Of those that would leave the same state behind, the first stands for all. */
async function stepsOf(box: Sandbox, finisher: Finisher) {
  expect(await finisher.finish(box, armer(box))).toMatchObject({ code: 0 });
  const points = box
    .read(`${box.home}/states`)
    .trim()
    .split("\n")
    .map((line) => line.split("|"));
  const isNew = (state: string | undefined, index: number) =>
    points.findIndex(([, other]) => other === state) === index;
  const steps = points.flatMap(([place = "", state], index) =>
    /^(in|with) |^before git (add|commit|reset) /.test(place) || isNew(state, index) ? place : [],
  );
  expect(steps).toEqual(
    expect.arrayContaining(["in the check #1", "in a filter #1", ...HOOKS.map((name) => `in ${name} #1`)]),
  );
  return steps;
}

function leftovers(box: Sandbox) {
  const names = readdirSync(join(box.dir, ".git"), { recursive: true, encoding: "utf8" });
  return names.filter((name) => /(^|[./])lock$|^belay\/writers\/\w+\.json$/.test(name));
}

function expectNothingLost(box: Sandbox) {
  const files = ["sum.js", "start.js", "diary.txt"].map((path) => box.read(path));
  expect(files).toEqual([GOOD, "exports.start = 1;\n", DIARY.unstaged]);
  expect(box.git("show", ":diary.txt")).toBe(DIARY.staged.trim());
}

/** Returns how many commits the restart found. */
async function expectRecovery(box: Sandbox, finisher: Finisher) {
  const { json: status } = await box.belay(["status", "--json"]);
  const found = commits(box);
  expect([found, status.state], JSON.stringify(status.obstacles)).toEqual(
    found === 0 ? [0, expect.stringMatching(/proven/)] : [1, "idle"],
  );
  expect(leftovers(box)).toEqual([]);
  expectNothingLost(box);

  if (found === 0) expect(await finisher.finish(box, () => {})).toMatchObject({ code: 0 });
  expect([commits(box), committed(box), box.git("show", "HEAD:sum.js")]).toEqual([1, finisher.files, GOOD.trim()]);
  expect([box.git("status", "--porcelain"), leftovers(box)]).toEqual(["AM diary.txt", []]);
  expectNothingLost(box);
  return found;
}

describe.skipIf(process.platform === "win32").each([byHand, byModel])("$name", (finisher) => {
  test("killed at any step of finishing: one commit or none, no edit lost, no stale lock", async () => {
    const original = await prepared(finisher);
    const steps = await inCopy(original, (box) => stepsOf(box, finisher));
    const found = new Set<number>();
    const strike = (step: string) =>
      inCopy(original, async (box) => {
        expect(await finisher.finish(box, armer(box, `${finisher.reach} ${step}`))).toMatchObject({
          signal: "SIGKILL",
        });
        found.add(await expectRecovery(box, finisher));
      }).catch((cause) => expect.soft(cause, `killed ${step}: ${cause}`).toBeUndefined());
    // Several at once, since a restart may spend four seconds waiting for Belay's lock to go stale.
    const queue = (FULL ? steps : FEW_STEPS).values();
    const worker = async () => {
      for (const step of queue) await strike(step);
    };
    await Promise.all(Array.from({ length: 5 }, worker));
    expect([...found].sort()).toEqual([0, 1]);
  });
});

test.skipIf(process.platform === "win32")(
  "a lock that another git command took after the kill is left alone",
  async () => {
    const box = await prepared(byHand);
    await byHand.finish(box, armer(box, "all in post-commit #1"));
    const lock = join(box.dir, ".git/index.lock");
    const later = new Date(Date.now() + 10_000);
    box.write(lock, "");
    utimesSync(lock, later, later);
    expect((await box.belay(["status"])).stdout).toContain("index.lock");
    box.sh("rm .git/index.lock");
    expect(await expectRecovery(box, byHand)).toBe(1);
  },
);

test.runIf(process.platform === "linux")("a killed process that nobody has reaped holds nothing", async () => {
  const box = await prepared(byModel);
  // `sleep` takes the shell's place as the parent, and never waits for its child.
  const script = `setsid sh -c 'echo "$$ all in commit-msg #1" > "$HOME/armed"; exec "$@"' sh "$@" & exec sleep 120`;
  const place = { cwd: box.dir, env: box.env };
  const { child } = startProcess("sh", ["-c", script, "sh", process.execPath, BELAY_BIN, "finish"], place);
  try {
    await expect.poll(() => box.exists(`${box.home}/struck`), { timeout: 60_000 }).toBe(true);
    const [pid] = box.read(`${box.home}/struck`).split(" ");
    await expect.poll(() => box.read(`/proc/${pid}/stat`)).toContain(") Z ");
    expect(await expectRecovery(box, byModel)).toBe(0);
  } finally {
    killGroup(child);
  }
});
