import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test, vi } from "vitest";
import { type GuardPlace, judgeShell } from "../../src/proof/checks/shell-verdict.ts";

const base = realpathSync.native(mkdtempSync(join(tmpdir(), "guard-")));
const top = join(base, "repo");
for (const folder of ["repo/.git", "repo/src", "repo/nested/.git", "other/.git", "linked"]) {
  mkdirSync(join(base, folder), { recursive: true });
}
writeFileSync(join(base, "linked/.git"), "gitdir: ../repo/.git/worktrees/linked\n");
symlinkSync(top, join(base, "link"), "junction");
afterAll(() => rmSync(base, { recursive: true }));

const ALIASES = new Map(
  Object.entries({ ci: "commit -v", c: "ci", save: "!git add . && git commit", g: "!git", loop: "loop", st: "status" }),
);
const place: GuardPlace = { cwd: top, top, concluding: () => false, alias: (name) => ALIASES.get(name) };
const kind = (script: string, changes: Partial<GuardPlace> = {}) => judgeShell(script, { ...place, ...changes }).kind;

test.each([
  "git add .\ngit commit -m x",
  "VAR=1 git commit --no-verify",
  "(cd src && git commit --amend)",
  'bash -c "git commit -m $MESSAGE"',
  "git commit -m \"$(cat <<'E'\nFix Get-Thing\nE\n)\"",
  "cat <<E | sh\ngit commit\nE",
  "printf 'git commit\\n' | bash",
  "/usr/bin/git commit",
  "git.exe commit",
  "rtk git commit -m x",
  "rtk proxy git commit -m x",
  "rtk -v proxy git commit -m x",
  "rtk err git commit -m x",
  "rtk git add . && rtk --ultra-compact git -C src commit",
  "$(which git) commit",
  'g() { git "$@"; }; g commit',
  "git -c x=y -C src commit",
  "git commit -m --dry-run",
  "git commit -am --help",
  "git commit -- --help",
  "git commit-tree HEAD^{tree}",
  "cd ../link && git commit",
  "cd ../other && git -C ../repo commit",
  "cd ../other; git --git-dir=../repo/.git --work-tree=../repo commit",
  "cd ../other; GIT_DIR=../repo/.git git commit",
  "git --work-tree=../other commit",
  "(cd ../other); git commit",
  'cd "$SOMEWHERE" && git commit',
  "git init && git commit",
  'git init "$(mktemp -d)"; cd "$(pwd -P)"; git commit',
  'd=$(mktemp -d); git init "$d"; d=$(other); git -C "$d" commit',
  "git -c alias.x=commit x",
  "git config alias.x commit && git x",
  "git ci",
  "git c",
  "git save",
  "git g commit",
  "git pull && git commit -a",
  "git merge -n x && git commit",
  "git merge --no-commit x && git commit && git commit",
  "git -C ../other merge --no-commit x && git commit",
  "git commit\nif (",
  '& "C:\\Program Files\\Git\\cmd\\git.exe" commit -m x',
  "git add .; if ($?) { git commit -m 'x' } else { exit 1 }",
  "Get-ChildItem | ForEach-Object { git commit }",
  "$out = git commit -m @'\nit's done\n'@",
  'pwsh -Command "git commit"',
  "cmd /c git commit",
])("refuses the commit in %j", (script) => expect(kind(script)).toBe("commit"));

test.each([
  "git log --grep commit",
  "git diff -- .husky/pre-commit",
  "git push",
  "rtk git status",
  "rtk grep git commit",
  "echo 'git commit' > notes.md",
  "cat > x.sh <<E\ngit commit\nE",
  "ls # git commit",
  "git commit --dry-run",
  "git commit --help",
  "git --help commit",
  "git commit-graph write",
  "git merge x; git rebase y; git pull; git cherry-pick z; git revert HEAD",
  "git merge --no-commit x && git commit",
  "git merge --squash x && git commit",
  "git cherry-pick -n x && git commit",
  "git -C ../other commit",
  "git -C ../other save",
  "git -C ../repo-two commit",
  "git --git-dir ../other/.git commit",
  "cd nested/deep && git commit",
  "mkdir new && cd new && git init -b main && git commit",
  "git clone --depth 1 ../other/.git && cd other && git commit",
  "git worktree add -b x trees/x && git -C trees/x commit",
  'cd "$(mktemp -d)" && git init && git commit',
  'd=$(mktemp -d); git clone . "$d/x"; cd "$d/x/src"; git commit',
  "cd ../other/run-$$ && git commit",
  "save() { git commit; }; cd ../other; save",
  "for d in nested ../other; do git -C $d commit; done",
  "git loop",
  "git st",
  "git ci --dry-run",
  "Set-Location -Path ..\\other; git commit",
  "Write-Host 'a; git commit'",
  "belay verify",
  "belay approve --help",
  "belay -p init",
  "echo belay approve",
  "node lint.js belay approve",
])("lets %j pass", (script) => expect(["run", "read"]).toContain(kind(script)));

test("allows the commit that concludes a merge, unless the merge is given up first", () => {
  expect(kind("git commit --no-edit", { concluding: () => true })).toBe("run");
  expect(kind("git merge --abort; git commit", { concluding: () => true })).toBe("commit");
});

test("refuses no commit without a repository", () => expect(kind("git commit", { top: undefined })).toBe("run"));

test("knows a linked worktree by its own git folder", () => {
  const linked = { cwd: base, top: join(base, "linked") };
  expect(kind("git --git-dir=repo/.git/worktrees/linked commit", linked)).toBe("commit");
  expect(kind("git --git-dir=repo/.git commit", linked)).toBe("run");
});

test("asks git nothing for ordinary commands", () => {
  const ask = vi.fn();
  kind("git add . && git status; git --version; git $x; git; npm test", { alias: ask, concluding: ask });
  expect(ask).not.toHaveBeenCalled();
});

test.each([
  ["belay waive test", "waive"],
  ["env -u PI_SESSION_ID belay approve", "approve"],
  ["npx -y pi-belay@latest trust", "trust"],
  ["node --no-warnings ./bin/belay.js finish", "finish"],
  ["yarn belay undo", "undo"],
  ["yes | sh -c 'belay off'", "off"],
  ["belay -p task --auto", "--auto"],
])("%j is a human act", (script, act) => expect(judgeShell(script, place)).toEqual({ kind: "human-act", act }));

test("a script reads only when it parses and every command reads", () => {
  expect(["ls; cat x", "ls; touch x", "ls; (", "ls | % { rm $_ }"].map((script) => kind(script))).toEqual([
    "read",
    "run",
    "run",
    "run",
  ]);
});
