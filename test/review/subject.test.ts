import { describe, expect, test } from "vitest";
import { readFileDiffs } from "../../src/proof/snapshot/file-diffs.ts";
import { describeAllEvidence } from "../../src/review/describe.ts";
import { gatherEvidence } from "../../src/review/evidence.ts";
import { assertSarifPlace } from "../../src/review/reports.ts";
import { evidenceFor } from "../../src/review/review.ts";
import { findSubject } from "../../src/review/subject.ts";
import { findProject } from "../../src/system/project.ts";
import { sandbox } from "../support/sandbox.ts";
import { CARELESS, commit, LEDGER, seedShelf } from "./stage.ts";

async function subjectOf(box, wish = {}) {
  const project = await findProject(box.dir, box.agentDir);
  return { project, subject: await findSubject(project, { cwd: box.dir, ...wish }) };
}

async function pathsOf(box, wish) {
  const { project, subject } = await subjectOf(box, wish);
  return (await readFileDiffs(project, subject.from, subject.to)).map(({ path }) => path);
}

async function evidenceOf(box, wish) {
  const { project, subject } = await subjectOf(box, wish);
  return gatherEvidence(project, subject, (path) => path.startsWith("photos/"), {});
}

describe("targets", () => {
  test("a branch is only its own changes, however far the base has moved", async () => {
    const box = await seedShelf();
    box.git("switch", "--quiet", "main");
    commit(box, "Later", { "later.js": "1;\n" });
    for (const target of ["lend-more", "main..lend-more", "main...lend-more"])
      expect(await pathsOf(box, { target })).toEqual(["loans/ledger.js"]);
    box.git("switch", "--quiet", "lend-more");
    expect(await pathsOf(box)).toEqual(["loans/ledger.js"]);
  });

  test("the base is configured, or the sole other branch, or asked for, and never assumed", async () => {
    const box = await seedShelf();
    box.git("branch", "--move", "main", "stable");
    expect((await subjectOf(box)).subject.description).toBe("lend-more against stable");
    box.git("branch", "next", "stable");
    await expect(subjectOf(box)).rejects.toThrow(/Give --base.*uncommitted/);
    const dialog = { choose: async ({ options }) => Object.keys(options).find((key) => key.endsWith("next")) };
    expect((await subjectOf(box, { dialog })).subject.description).toBe("lend-more against next");
    box.write(".belay/settings.json", '{ "baseBranch": "stable" }');
    expect((await subjectOf(box)).subject.description).toBe("lend-more against stable");
  });

  test("the base is whichever of main and origin/main the branch rests on", async () => {
    const box = await seedShelf();
    const described = async (wish) => (await subjectOf(box, wish)).subject.description;
    box.git("update-ref", "refs/remotes/origin/main", "main^");
    box.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main");
    expect(await described()).toBe("lend-more against main");
    expect(await described({ base: "origin/main" })).toBe("lend-more against origin/main");
    expect(await described({ target: "main" })).toBe("main against origin/main");
    box.sh("git symbolic-ref -d refs/remotes/origin/HEAD; git update-ref refs/remotes/origin/main main");
    box.git("branch", "--force", "main", "main^");
    expect(await described()).toBe("lend-more against origin/main");
  });

  test("a commit is compared with its parent, and the first with nothing", async () => {
    const box = await seedShelf();
    commit(box, "More", { "more.js": "1;\n" });
    expect(await pathsOf(box, { target: "HEAD" })).toEqual(["more.js"]);
    expect(await pathsOf(box, { target: "HEAD", base: "main" })).toEqual(["loans/ledger.js", "more.js"]);
    expect(await pathsOf(box, { target: "HEAD~3" })).toEqual(["desk/main.js", "loans/ledger.js"]);
  });

  test("uncommitted work takes in new files, and no earlier report", async () => {
    const box = await seedShelf();
    box.write("new.js", "1;\n");
    box.write("review-HEAD.md", "# Review: HEAD\n");
    box.write("review-rules.md", "# How we review\n");
    expect(await pathsOf(box, { target: "uncommitted" })).toEqual(["new.js", "review-rules.md"]);
    expect(await pathsOf(box, { target: "uncommitted", base: "main" })).toContain("loans/ledger.js");
  });

  test("a diff file works applied or not, however it was saved, and changes nothing", async () => {
    const box = await seedShelf();
    const diff = `${box.git("diff", "main")}\n`;
    const saved = [
      diff,
      `\uFEFF${diff.replaceAll("\n", "\r\n")}`,
      `My patch\n\n${diff}\n`,
      box.git("diff", "--no-prefix", "main"),
      box.git("diff", "--color=always", "main"),
      box.git("diff", "--src-prefix=old/", "--dst-prefix=new/", "main").replace(/^.*\n.*\n/, ""),
    ];
    for (const branch of ["lend-more", "main"]) {
      box.git("switch", "--quiet", branch);
      for (const text of saved) {
        box.write("../my.diff", text);
        const { project, subject } = await subjectOf(box, { target: "../my.diff" });
        expect(await readFileDiffs(project, subject.from, subject.to)).toMatchObject([{ added: 0, deleted: 1 }]);
      }
    }
    expect(box.git("status", "--porcelain")).toBe("");
  });

  test("a diff file may lack context or a binary file's content, and is given no false history", async () => {
    const box = await seedShelf();
    commit(box, "Logo", { "logo.png": "\0PNG" });
    box.write("../my.diff", box.git("diff", "--unified=0", "main"));
    const evidence = () => evidenceOf(box, { target: "../my.diff" });
    expect(await evidence()).toMatchObject({ files: [{ origins: [] }], unreviewed: [{ path: "logo.png" }] });
    box.git("switch", "--quiet", "main");
    expect((await evidence()).files).toMatchObject([{ diff: { deleted: 1 }, origins: [{ fix: true }] }]);
    box.write("../my.diff", box.git("diff", "--unified=0", "main^", "main"));
    expect((await evidence()).before.get("loans/ledger.js")).toBe(CARELESS);
  });

  test("what cannot be reviewed is named", async () => {
    const box = await seedShelf();
    box.write("../other.diff", "--- a/gone.js\n+++ b/gone.js\n@@ -1 +1 @@\n-a\n+b\n");
    box.write("../cut.diff", "--- a/gone.js\n+++ b/gone.js\n@@ -1,9 +1,9 @@\n-a\n+b\n");
    for (const [wish, message] of [
      [{ target: "../cut.diff" }, "is a damaged diff"],
      [{ target: "nowhere" }, "no branch, commit or diff file called nowhere"],
      [{ base: "--output=x" }, "no branch or commit called --output=x"],
      [{ target: "desk/main.js" }, "is not a diff"],
      [{ target: "../other.diff" }, "does not apply"],
      [{ pr: "-x" }, "not the number or the URL"],
    ])
      await expect(subjectOf(box, wish)).rejects.toThrow(message);
    await expect(subjectOf(await sandbox({ git: false }))).rejects.toThrow("not in a git repository");
    await expect(subjectOf(await sandbox({ commit: false }))).rejects.toThrow("no commit yet");
  });
});

describe("evidence", () => {
  test("names the callers, the missing test and the fix that is undone", async () => {
    const { files } = await evidenceOf(await seedShelf());
    expect(files).toMatchObject([
      {
        risk: "high",
        symbols: ["lend"],
        callers: ["desk/main.js"],
        untested: true,
        origins: [{ subject: "Fix negative bean count", lines: 1, fix: true }],
      },
    ]);
  });

  test("counts a test that the branch brings, though the branch is not checked out", async () => {
    const box = await seedShelf();
    commit(box, "Test it", { "test/lending.test.js": 'import { lend } from "../loans/ledger.js";\n' });
    box.git("switch", "--quiet", "main");
    const { files } = await evidenceOf(box, { target: "lend-more" });
    expect(files[0]).toMatchObject({ untested: false, tests: ["test/lending.test.js"] });
  });

  test("notices a removed export that is still used, and a removed test", async () => {
    const box = await seedShelf({ "test/a.test.js": 'test("lends", () => { expect(1).toBe(1); });\n' });
    commit(box, "Rename", { "loans/ledger.js": LEDGER.replace("lend", "give"), "test/a.test.js": "" });
    const { files, flags } = await evidenceOf(box);
    expect(files[0].reasons.join()).toContain("other files still name lend");
    expect(flags).toMatchObject([{ kind: "test-removed", path: "test/a.test.js" }]);
  });

  test("a change cannot hide a file, by ignoring it or by moving it", async () => {
    const box = await seedShelf({ ".edcignore": "photos/*\n" });
    box.sh("mkdir photos; git mv desk/main.js photos/main.js");
    commit(box, "Hide", { ".edcignore": "*\n", "photos/a.txt": "a\n" });
    const { project, subject } = await subjectOf(box);
    const evidence = await evidenceFor(project, { subject, ignore: [] }, {});
    expect(evidence.files.map(({ diff }) => diff.path)).toEqual([".edcignore", "loans/ledger.js", "photos/main.js"]);
    expect(describeAllEvidence(subject, evidence)).toContain("Left out: photos/a.txt");
  });

  test("--sarif does not swallow the target", async () => {
    const box = await seedShelf({ "my.diff": "diff --git a/x b/x\n", "out.json": '{ "runs": [] }' });
    const { project } = await subjectOf(box);
    for (const name of ["my.diff", "main", "uncommitted"])
      await expect(assertSarifPlace(project, name, box.dir)).rejects.toThrow("Put the target first");
    for (const name of ["out.json", "new.sarif"]) await assertSarifPlace(project, name, box.dir);
  });

  test("sets apart what no reviewer can read, and follows renames, links and odd names", async () => {
    const box = await seedShelf({ "link.txt": "text\n" });
    box.sh("git mv desk/main.js 'desk/計 画.js'; rm link.txt; ln -s loans link.txt");
    commit(box, "Much", {
      "logo.png": "\0PNG",
      "huge.js": "let a;\n".repeat(200_000),
      "package-lock.json": "{}\n",
      "photos/a.txt": "a\n",
      "z.js": `diff --git a/x b/x\n${CARELESS}`,
    });
    const { files, unreviewed, ignored } = await evidenceOf(box);
    expect(unreviewed.map(({ path, reason }) => `${path}: ${reason}`)).toEqual([
      "huge.js: it is larger than 1 MB",
      "logo.png: it is a binary file",
      "package-lock.json: it is a lock file",
    ]);
    expect(ignored).toEqual(["photos/a.txt"]);
    expect(files.map(({ diff }) => [diff.path, diff.kind, diff.added, diff.deleted])).toEqual([
      ["desk/計 画.js", "renamed", 0, 0],
      ["link.txt", "modified", 1, 1],
      ["loans/ledger.js", "modified", 0, 1],
      ["z.js", "added", 4, 0],
    ]);
  });
});
