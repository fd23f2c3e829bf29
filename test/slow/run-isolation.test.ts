/** What a run may not touch, lose or let through. */
import { generateKeyPairSync } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { filesOf, LOG, playing, RUN, taskIn, usual, WORK } from "../runner/plans.ts";
import { contentsOf } from "../support/checkouts.ts";
import { PACKAGE_ROOT } from "../support/environment.ts";
import { type Sandbox, sandbox } from "../support/sandbox.ts";
import { ask, bash, finish, note, write } from "../support/steps.ts";

const JSON_RUN = [...RUN, "--json"];
const INSTALLED = "echo KEY=real > .env; mkdir -p node_modules/cups; echo real > node_modules/cups/index.js";
const OVERWRITE = bash("cp .env.example .env; echo patched > node_modules/cups/index.js");
const checking = (run: string): object => ({ checks: [{ name: "test", run }] });

async function installed(files = filesOf([{}])): Promise<Sandbox> {
  const ignored = ".env\nnode_modules/\nout/\n";
  const box = await sandbox({ files: { ...files, ".gitignore": ignored, ".env.example": "KEY=\n" } });
  box.sh(INSTALLED);
  return box;
}
const theirs = (box: Sandbox): string => box.read(".env") + box.read("node_modules/cups/index.js");

test("what a slice writes over .env, in dependencies and under ignored paths is saved and named, and is not the user's", async () => {
  const box = await installed();
  box.script(playing((id) => [OVERWRITE, write("out/notes.md", "Mine\n"), ...usual(id)]));
  const { code, json, stderr } = await box.belay(JSON_RUN);
  expect([code, json.kept, theirs(box)], stderr).toEqual([0, [], "KEY=real\nreal\n"]);
  const [{ folder, saved }] = json.ignored;
  expect(saved.sort()).toEqual([".env", "node_modules/cups/index.js", "out/notes.md"]);
  expect(box.read(join(folder, "out/notes.md"))).toBe("Mine\n");
  expect((await box.belay(RUN)).stdout).toMatch(/S1 wrote ignored files.*out\/notes.md/);
});

test("a slice that passes only with an ignored file of its own goes back from the merge too", async () => {
  const box = await installed(
    filesOf([{}], { ...checking("! test -f S1.txt || sh S1.txt"), evidence: { "clean-checkout": "off" } }),
  );
  const script = box.script(
    playing((_, request) =>
      taskIn(request).includes("lacks the ignored files")
        ? [write("S1.txt", "true\n"), finish()]
        : [write("out/lib.sh", "true\n"), write("S1.txt", ". out/lib.sh\n"), finish()],
    ),
  );
  const { code, json } = await box.belay(JSON_RUN);
  expect([code, box.read("S1.txt"), json.slices[0].proof]).toEqual([0, "true\n", "exact; test passed"]);
  expect(script.told).toContain("wrote: out/lib.sh");
});

test("where no commit passes without build output, the slice lands as local", async () => {
  const box = await installed(filesOf([{}], checking("test -f out/built")));
  box.script(playing((id) => [write("out/built", "1\n"), ...usual(id)]));
  const { code, json } = await box.belay(JSON_RUN);
  expect([code, json.slices[0].proof]).toEqual([0, "local; test passed"]);
});

test("where .belay is ignored, each slice's decision reaches the user and the next slice", async () => {
  const box = await sandbox({ files: { ...filesOf([{}, { dependsOn: ["S1"] }]), ".gitignore": ".belay/\n" } });
  const script = box.script(playing((id) => [note("DECISION", `Brew as in ${id}`), ...usual(id)]));
  const { code, json, stdout } = await box.belay(JSON_RUN);
  expect([code, json.kept, json.ignored], stdout).toEqual([0, [], []]);
  expect(box.read(".belay/DECISIONS.md").match(/Brew as in S\d/g)).toEqual(["Brew as in S1", "Brew as in S2"]);
  const ids = box.read(LOG).match(/^### \[LOG-\d+/gm) ?? [];
  expect([ids.length, new Set(ids).size]).toEqual([4, 4]);
  expect(script.requests.map(taskIn).find((task) => task.includes("Build slice S2"))).toContain("Brew as in S1");
});

test("a worktree that Belay 0.1 left with links is made safe, and keeps what its agent installed", async () => {
  const box = await installed();
  box.script(playing(() => [ask("Which tea?")]));
  const { folder } = (await box.belay(JSON_RUN)).json.slices[0];
  box.sh(`cd ${folder}; rm -r .env node_modules/cups "$(git rev-parse --git-dir)/belay-lane/isolation"
    ln -s ${box.dir}/.env .env; ln -s ${box.dir}/node_modules/cups node_modules/cups; echo own > node_modules/own.js`);
  const read = bash("cat .env node_modules/cups/index.js node_modules/own.js > S1.txt");
  box.script(playing(() => [read, OVERWRITE, finish()]));
  const { code, stdout } = await box.belay([...RUN, "--resume", "S1", "-m", "Green"]);
  expect([code, box.read("S1.txt"), theirs(box)], stdout).toEqual([0, "KEY=real\nreal\nown\n", "KEY=real\nreal\n"]);
});

test("slices and merges have the submodules, and a worktree with a commit in one is kept", async () => {
  const box = await sandbox({ files: filesOf([{}, { files: ["S2.txt", "lib"] }], checking("test -f lib/f")) });
  box.sh(`git init -q ../lib; cd ../lib; echo 1 > f; git add f; git commit -qm Start; cd ../project
    git -c protocol.file.allow=always submodule -q add ../lib lib; git commit -qm Lib`);
  const before = contentsOf(join(box.dir, ".git/modules"), /\/index$/);
  const inside = bash("cd lib; echo 2 > f; git commit -qam Two");
  box.script(playing((id) => (id === "S2" ? [inside, ...usual(id)] : usual(id))));
  const { code, json, stdout } = await box.belay([...JSON_RUN, "--workers", "2"]);
  expect(code, stdout).toBe(0);
  expect(json.kept).toMatchObject([{ slice: "S2", reason: expect.stringContaining("commits in the submodule lib") }]);
  expect([contentsOf(join(box.dir, ".git/modules"), /\/index$/), box.read("lib/f")]).toEqual([before, "1\n"]);
});

test("a run works in a sparse checkout", async () => {
  const box = await sandbox({ files: { ...filesOf([{}, {}]), "in/a": "a\n", "out/b": "b\n" } });
  box.git("sparse-checkout", "set", "in", ".belay");
  box.script(playing());
  const { code, json, stdout } = await box.belay([...JSON_RUN, "--workers", "2"]);
  expect([code, json.kept, box.exists("out"), box.git("show", "HEAD:out/b")], stdout).toEqual([0, [], false, "b"]);
  for (const { proof } of json.slices) expect(proof).toMatch(/^exact/);
});

test("integrate refuses a branch that adds a secret, and waits for a person where one deletes a test", async () => {
  const tests = { "a.test.js": 'test("a", () => { expect(1).toBe(1); });\n' };
  const box = await sandbox({ files: { ...filesOf([{ files: ["*"] }]), ...tests } });
  box.script(playing());
  await box.belay([...RUN, "--slice", "S1"]);
  const amend = (script: string): string =>
    box.sh(
      `git worktree add -q ../b belay/${WORK}/S1; (cd ../b; ${script}; git add -A; git commit -qm More); git worktree remove ../b`,
    );
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  box.write("../key.pem", privateKey.export({ type: "pkcs8", format: "pem" }).toString());
  amend("cp ../key.pem .; rm a.test.js");
  const ACCEPT = ["integrate", "--auto", "--accept-flags"];
  expect(await box.belay(ACCEPT)).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/key.pem.* holds a private key/),
  });
  amend("rm key.pem");
  const flagged = /test-removed in a.test.js[\s\S]*--accept-flags/;
  for (const args of [["integrate", "--auto"], RUN])
    expect(await box.belay(args)).toMatchObject({ code: 3, stdout: expect.stringMatching(flagged) });
  expect(box.exists("a.test.js")).toBe(true);
  expect([(await box.belay(ACCEPT)).code, box.exists("a.test.js")]).toEqual([0, false]);
});

test("the patch that the workflow uploads holds no ignored file, even if the agent stops ignoring it", async () => {
  const box = await installed();
  box.sh("echo '.env.*' >> .gitignore; git commit -qam Ignore; echo KEY=real > .env.local; touch ../report.txt");
  box.script(playing(() => [bash("echo > .gitignore; git add -f .env.local; echo tea > S1.txt"), ask("Which tea?")]));
  await box.belay([...RUN, "--slice", "S1"]);
  const { jobs } = parse(readFileSync(join(PACKAGE_ROOT, "ci/belay-run.yml"), "utf8"));
  const { run } = jobs.build.steps.find(({ name = "" }) => name.startsWith("Report"));
  const summary = join(box.root, "summary");
  const env = {
    RUNNER_TEMP: box.root,
    SLICE: "S1",
    GITHUB_SHA: box.git("rev-parse", "HEAD"),
    GITHUB_STEP_SUMMARY: summary,
  };
  expect((await box.run("bash", ["-eo", "pipefail", "-c", run], { env })).code).toBe(0);
  expect(box.read("../S1.patch").match(/^\+\+\+ .*/gm)).toEqual(["+++ b/.gitignore", "+++ b/S1.txt"]);
});

test("a slice cannot take the user's stash or branches, not even by a script", async () => {
  const box = await sandbox({ files: { ...filesOf([{}]), "mine.md": "a\n", "pop.sh": "git stash pop -q\n" } });
  box.sh("echo precious >> mine.md; git stash -q; git branch wip");
  const before = box.sh("git stash list --format=%H; git branch; cat .git/config");
  const refused = ["git stash; git stash pop", "git branch -D wip", "git config user.email a@example.com"];
  const script = box.script(
    playing((id) => [...refused.map(bash), bash("sh pop.sh"), bash("git checkout mine.md"), ...usual(id)]),
  );
  expect((await box.belay(RUN)).code).toBe(0);
  expect(script.results.filter((result) => result.includes("shares its stashes"))).toHaveLength(3);
  expect(
    box.sh(
      "git stash list --format=%H; git branch; git config --local --remove-section merge.belay-notes || :; cat .git/config",
    ),
  ).toBe(before);
});

test("a .env that git does not ignore is no part of a slice", async () => {
  const box = await sandbox({ files: { ...filesOf([{}]), ".env.example": "KEY=\n" } });
  box.write(".env", "KEY=real\n");
  box.script(playing((id) => [bash("cp .env.example .env"), ...usual(id)]));
  const { code, json } = await box.belay(JSON_RUN);
  expect([code, box.read(".env"), json.slices[0].proof]).toEqual([0, "KEY=real\n", "exact; test passed"]);
});
