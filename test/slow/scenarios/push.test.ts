import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { BROKEN, CHECK, GOOD, hook, runs, shop } from "../../scenarios/shop.ts";
import type { Sandbox } from "../../support/sandbox.ts";

async function ahead(more = {}, files = {}) {
  const box = await shop(more, files);
  box.sh("git clone -q --bare . ../remote.git; git remote add origin ../remote.git; git fetch -q");
  box.sh("git clone -q ../remote.git ../other");
  box.write("sum.js", GOOD);
  box.git("commit", "-qam", "Swap");
  await box.belay(["trust", "--yes"]);
  return box;
}
const theyPush = (box: Sandbox, script: string) =>
  box.sh(`cd ../other; ${script}; git add -A; git commit -qm Theirs; git push -q`);
const remote = (box: Sandbox) => box.git("--git-dir=../remote.git", "rev-parse", "main");
const head = (box: Sandbox) => box.git("rev-parse", "HEAD");
const push = (box: Sandbox) => box.belay(["push", "--json"]);

test("proves the commit and not the dirty tree, runs end checks and sets the upstream", async () => {
  const box = await ahead({ checks: [{ ...CHECK, when: "end" }] });
  box.write("sum.js", BROKEN);
  const { code, json } = await push(box);
  expect([code, json.result, runs(box)]).toEqual([0, "pushed", 1]);
  expect(remote(box)).toBe(head(box));
  expect(box.git("rev-parse", "--abbrev-ref", "@{u}")).toBe("origin/main");
  expect((await push(box)).json.result).toBe("up-to-date");

  box.git("commit", "-qam", "Break");
  box.write("sum.js", GOOD);
  const failed = await push(box);
  expect([failed.code, failed.json.result]).toEqual([1, "failed"]);
  expect(box.exists(failed.json.checks[0].log)).toBe(true);
  expect(remote(box)).not.toBe(head(box));
});

test("rebases, proves again and keeps staged, changed and untracked files", async () => {
  const box = await ahead({}, { "notes.txt": "0\n" });
  theyPush(box, "echo 1 > theirs.txt");
  box.sh("git branch keep; git config rebase.updateRefs true");
  box.sh("echo 1 > notes.txt; git add notes.txt; echo 2 > notes.txt; echo 3 > new.txt");
  const before = head(box);
  const { code, json } = await push(box);
  expect([code, json.rebased, runs(box)]).toEqual([0, true, 2]);
  expect(remote(box)).toBe(head(box));
  expect(box.git("log", "--format=%s")).toBe("Swap\nTheirs\nStart");
  expect(box.sh("git show :notes.txt; cat notes.txt new.txt; git stash list")).toBe("1\n2\n3");
  expect(box.git("rev-parse", "keep")).toBe(before);
});

test.each([
  ["a conflict", "echo 1 > sum.js", "true", "conflict"],
  ["an untracked file in the way", "echo 1 > a.txt", "echo mine > a.txt", "blocked"],
  ["an ignored file in the way", "echo 1 > a.txt", "echo a.txt >> .git/info/exclude; echo mine > a.txt", "blocked"],
])("stops cleanly on %s", async (_name, theirs, mine, result) => {
  const box = await ahead();
  theyPush(box, theirs);
  box.sh(mine);
  const state = () => box.sh("git status; git rev-parse HEAD; git worktree list; cat sum.js; cat a.txt || true");
  const before = state();
  const { code, json } = await push(box);
  expect([code, json.result]).toEqual([1, result]);
  expect(state()).toBe(before);
});

test("uncommitted settings alone leave the checks with the project's ignored files", async () => {
  const box = await ahead({ checks: [{ name: "built", run: "test -e built" }] }, { ".gitignore": "built\n" });
  box.sh("touch built; echo >> .belay/settings.json");
  expect((await push(box)).json.result).toBe("pushed");
});

test("does not push what fails only after the rebase", async () => {
  const box = await ahead();
  theyPush(box, "echo 'process.exit(1)' > sum.test.js");
  const theirs = remote(box);
  const { code, json } = await push(box);
  expect([code, json.result, json.rebased, remote(box)]).toEqual([1, "failed", true, theirs]);
});

test("retries only once, and puts the branch back", async () => {
  const race = 'cd "$HOME/../other" && git commit -q --allow-empty -m Race && git push -q';
  const box = await ahead({ checks: [{ name: "race", run: race }] });
  theyPush(box, "echo 1 > theirs.txt");
  const before = head(box);
  const { code, json } = await push(box);
  expect([code, json.result, head(box)]).toEqual([1, "behind", before]);
});

test("does not bring back what the remote dropped", async () => {
  const box = await ahead();
  box.sh("git push -q origin main; echo 1 > a.txt; git add -A; git commit -qm More");
  box.sh("cd ../other; git commit -q --allow-empty -m Instead; git push -qf");
  expect((await push(box)).json.message).toContain("was rewritten");
});

test("reports hooks, a login failure, a detached HEAD and no remote", async () => {
  const box = await ahead();
  const ends = async (code: number, text: string) => {
    const said = await push(box);
    expect([said.code, said.json.message]).toEqual([code, expect.stringContaining(text)]);
  };
  hook(box, "pre-push", "echo not on Fridays; exit 1");
  await ends(1, "refused it:\nnot on Fridays");
  box.sh("mv .git/hooks/pre-push ../remote.git/hooks/pre-receive");
  await ends(1, "remote: not on Fridays");

  const server = createServer((_request, response) => response.writeHead(401, { "www-authenticate": "Basic" }).end());
  onTestFinished(() => void server.close());
  await once(server.listen(0, "127.0.0.1"), "listening");
  box.git("remote", "set-url", "origin", `http://127.0.0.1:${(server.address() as AddressInfo).port}/shop.git`);
  await ends(2, "could not log in");
  box.git("remote", "remove", "origin");
  await ends(2, "no remote");
  box.git("switch", "-q", "--detach");
  await ends(2, "detached");
});

test("/push needs no model, unless one is named to explain a failure", async () => {
  const box = await ahead({ commands: { push: { model: "scripted/second" } } });
  const pushed = await box.agent([], { prompt: "/push" });
  expect([pushed.code, pushed.requests.length, remote(box)]).toEqual([0, 0, head(box)]);
  box.write("sum.js", BROKEN);
  box.git("commit", "-qam", "Break");
  const failed = await box.agent(["It subtracts."], { prompt: "/push" });
  expect(failed.code).toBe(1);
  expect(failed.requests).toMatchObject([{ model: "second" }]);
});

test("proves commits that the remote has only on another branch", async () => {
  const box = await ahead();
  box.write("sum.js", BROKEN);
  box.sh("git commit -qam Break; git push -q origin HEAD:draft");
  expect((await push(box)).json.result).toBe("failed");
  expect(remote(box)).not.toBe(head(box));
});
