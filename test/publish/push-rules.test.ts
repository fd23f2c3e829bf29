import fc from "fast-check";
import { expect, test } from "vitest";
import { nameOfTarget, replyOf, targetOf } from "../../src/publish/push-rules.ts";
import { isConventional } from "../../src/work/finish/commit-style.ts";

const tracksMain = { "branch.tea.remote": "origin", "branch.tea.merge": "refs/heads/main" };

test.each([
  ["origin, among several", ["fork", "origin"], {}, "origin/tea"],
  ["the only remote", ["home"], {}, "home/tea"],
  ["its own name, though it tracks main", ["origin"], tracksMain, "origin/tea"],
  ["the upstream, when told to", ["origin"], { ...tracksMain, "push.default": "upstream" }, "origin/main"],
  [
    "pushDefault",
    ["origin", "fork"],
    { ...tracksMain, "push.default": "upstream", "remote.pushdefault": "fork" },
    "fork/tea",
  ],
  ["pushRemote first", ["a", "b"], { "remote.pushdefault": "a", "branch.tea.pushremote": "b" }, "b/tea"],
  ["a remote, though it tracks a local branch", ["origin"], { ...tracksMain, "branch.tea.remote": "." }, "origin/tea"],
  ["nowhere when that is a guess", ["a", "b"], {}, "remote.pushDefault"],
])("a branch goes to %s", (_name, remotes, config, wanted) => {
  const target = targetOf("tea", remotes, new Map(Object.entries(config)));
  expect(typeof target === "string" ? target : nameOfTarget(target)).toContain(wanted);
});

test("whatever a hook prints, git's own line decides, and a failure is never a push", () => {
  const line = "!\tabc:refs/heads/tea\t[rejected] (fetch first)";
  fc.assert(
    fc.property(fc.array(fc.string()), fc.constantFrom("\n", "\r\n"), (noise, end) => {
      expect(replyOf(false, [...noise, "Authentication failed", line].join(end), "refs/heads/tea")).toBe("behind");
      expect(["pushed", "up-to-date"]).not.toContain(replyOf(false, noise.join(end), "refs/heads/tea"));
    }),
    { seed: 8 },
  );
});

test.each([
  [[], true],
  [["Add tea", "Initial commit", "Merge branch 'x'"], true],
  [["feat(ui)!: tea", "Bump", "fix: pot"], true],
  [["Add tea", "Mend the pot", "net: retry"], false],
])("after %j, conventional is %s", (subjects, wanted) => {
  expect(isConventional(subjects)).toBe(wanted);
});
