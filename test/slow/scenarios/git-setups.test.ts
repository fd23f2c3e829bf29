/** Commits in repositories that are set up in unusual ways: hooks that stash, signing, sparse and read-only checkouts. */

import { spawnSync } from "node:child_process";
import { expect, onTestFinished, test } from "vitest";
import { HAS_TMUX, terminal } from "../../hosts/tmux.ts";
import { commits, committed, GOOD, good, hook, message, shop, status } from "../../scenarios/shop.ts";
import { BELAY_BIN } from "../../support/environment.ts";
import { has } from "../../support/programs.ts";
import type { Sandbox } from "../../support/sandbox.ts";
import { finish, write } from "../../support/steps.ts";

const until = (holds: () => boolean): Promise<void> => expect.poll(holds, { timeout: 60_000 }).toBe(true);

/** The agent's change is proven and waits, beside an edit of the user's. */
async function waitingChange(): Promise<Sandbox> {
  const box = await shop({}, { "diary.txt": "Monday\n" });
  box.write("diary.txt", "Tuesday\n");
  await box.agent([good, "Done."]);
  return box;
}

/** Stashes on its nth run, and then waits to be interrupted. */
const stashing = (nth: number, trap: string): string => `echo >> "$HOME/hooks"
[ $(wc -l < "$HOME/hooks") -eq ${nth} ] || exit 0
git stash --quiet --keep-index
${trap}
touch "$HOME/stashed"
while :; do sleep 1; done`;
const RESTORING = `trap 'sleep 1; echo Restoring; git checkout stash -- diary.txt && git stash drop; exit 1' INT`;

test.each([
  ["rehearsal", 1],
  ["commit", 2],
])("Ctrl+C in the %s lets a hook put back what it stashed, or says where that is", async (_stage, nth) => {
  for (const trap of [RESTORING, ""]) {
    const box = await waitingChange();
    hook(box, "pre-commit", stashing(nth, trap));
    const { child, done } = box.startBelay(["finish", "--yes"]);
    await until(() => box.exists(`${box.home}/stashed`));
    process.kill(-(child.pid as number), "SIGINT");
    const { code, stdout, stderr } = await done;
    if (trap) expect([stderr, box.git("stash", "list")]).toEqual([expect.stringContaining("Cancelled"), ""]);
    else {
      const [, stash = ""] = /diary\.txt.*`git stash apply (\w+)`/.exec(stdout + stderr) ?? [];
      box.git("checkout", stash, "--", "diary.txt");
    }
    expect([code, commits(box), box.read("diary.txt"), box.read("sum.js")]).toEqual([2, 0, "Tuesday\n", GOOD]);
    expect(box.exists(".git/index.lock")).toBe(false);
  }
});

test("a hook that prints after Belay was killed still gets to put back what it stashed", async () => {
  const box = await waitingChange();
  const wait = 'touch "$HOME/stashed"; until [ -e "$HOME/killed" ]; do sleep 0.1; done';
  hook(box, "pre-commit", `git stash -q -k; ${wait}; echo Restoring; git checkout stash -- diary.txt; git stash drop`);
  const { child, done } = box.startBelay(["finish", "--yes"]);
  await until(() => box.exists(`${box.home}/stashed`));
  process.kill(-(child.pid as number), "SIGKILL");
  await done;
  box.write(`${box.home}/killed`, "");
  await until(() => box.git("stash", "list") === "");
  expect(box.read("diary.txt")).toBe("Tuesday\n");
});

test("git has all of its paths before it starts, so a kill cannot leave an empty commit", async () => {
  const box = await waitingChange();
  // It stands in for git until Belay is dead, and passes its input on only if that does not come from Belay itself.
  const shim = `#!/bin/sh
[ "$1" = commit ] && kill -9 $PPID && { [ -f /dev/stdin ] || exec </dev/null; }
exec ${box.sh("command -v git")} "$@"`;
  box.write(`${box.home}/bin/git`, shim);
  box.sh('chmod +x "$HOME/bin/git"');
  await box.belay(["finish", "--yes"], { env: { PATH: `${box.home}/bin:${box.env.PATH}` } });
  await until(() => commits(box) === 1);
  expect([committed(box), (await status(box)).state]).toEqual([["sum.js"], "idle"]);
});

test("a job that a hook leaves running is not waited for, and is left to run", async () => {
  const box = await waitingChange();
  const job =
    'until [ -e "$HOME/go" ] || [ ! -d "$HOME" ]; do sleep 0.1; done; echo Indexed; touch "$HOME/$(basename $0)"';
  for (const name of ["pre-commit", "post-commit"]) hook(box, name, `(${job}) &`);
  expect([(await box.belay(["finish", "--yes"])).code, commits(box)]).toEqual([0, 1]);
  box.write(`${box.home}/go`, "");
  await until(() => box.exists(`${box.home}/post-commit`));
});

async function expectWaiting(box: Sandbox, cause: RegExp): Promise<void> {
  const run = await box.agent([good, finish("Swap the terms")]);
  expect(run.results[1]).toMatch(cause);
  expect(run.results[1]).not.toContain("attempt");
  expect([run.code, commits(box)]).toEqual([3, 0]);
}

test.each([
  ["git config commit.gpgSign true; git config gpg.program false", /signed/, "git config commit.gpgSign false"],
  ["git config commit.gpgSign true; git config gpg.format ssh", /signed/, "git config commit.gpgSign false"],
  ["git config user.name ''", /no identity/, "git config user.name Ana"],
])("after `%s` the commit waits for a person, and costs no attempt", async (damage, cause, repair) => {
  const box = await shop();
  hook(box, "pre-commit", "true");
  box.sh(damage);
  await expectWaiting(box, cause);
  box.sh(repair);
  expect((await box.belay(["finish", "--yes"])).code).toBe(0);
  expect(message(box)).toMatch(/^Swap the terms/);
});

const KEYS = {
  "ssh-keygen": `ssh-keygen -q -t ed25519 -N sesame -f "$HOME/key"
    git config gpg.format ssh; git config user.signingKey "$HOME/key"`,
  gpg: `gpg --batch --passphrase sesame --quick-generate-key "Test User <test@example.com>" ed25519
    gpgconf --reload gpg-agent`,
};

for (const [program, makeKey] of Object.entries(KEYS)) {
  const runnable = HAS_TMUX && has(program) && (program !== "gpg" || has("pinentry"));
  test.runIf(runnable)(`a person types ${program}'s passphrase at \`belay finish\``, async () => {
    const box = await shop();
    onTestFinished(() => void spawnSync("gpgconf", ["--kill", "gpg-agent"], { env: box.env }));
    box.sh(`${makeKey}; git config commit.gpgSign true`);
    await expectWaiting(box, /passphrase/);
    const screen = terminal(box, [], { command: ["finish", "--yes"] });
    await screen.sees(/passphrase/i);
    screen.press("sesame", "Enter");
    await until(() => commits(box) === 1);
    expect(box.git("cat-file", "commit", "HEAD")).toMatch(/^gpgsig [\s\S]*Swap the terms/m);
  });
}

test("in a sparse checkout, files outside the cone are committed, and those left out stay in the commit", async () => {
  const box = await shop({}, { "docs/old.md": "Old\n", "docs/other.md": "Other\n", "src/a.js": "1\n" });
  box.sh("git sparse-checkout set src .belay");
  const run = await box.agent([write("docs/new.md", "New\n"), write("docs/old.md", "Newer\n"), good, finish()]);
  expect([run.code, committed(box)], run.results[3]).toEqual([0, ["docs/new.md", "docs/old.md", "sum.js"]]);
  expect([box.git("status", "--porcelain"), box.exists("docs/other.md")]).toEqual(["", false]);
});

test.runIf(has("bwrap", "--dev-bind", "/", "/", "true"))("a read-only checkout is named as such", async () => {
  for (const box of [await shop(), await waitingChange()]) {
    const readOnly = ["--dev-bind", "/", "/", "--ro-bind", box.dir, box.dir];
    const { code, stdout, stderr } = await box.run("bwrap", [...readOnly, process.execPath, BELAY_BIN, "finish"]);
    expect([code, stdout + stderr]).toEqual([2, expect.stringContaining("read-only. Work in a copy")]);
  }
});
