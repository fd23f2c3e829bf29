import { expect, test } from "vitest";
import { readTrust, trustPath } from "../../src/proof/trust.ts";
import { findProject } from "../../src/system/project.ts";
import { appendToJournal } from "../../src/system/storage/journal.ts";
import { chooseWaivers } from "../../src/work/approval/waive.ts";
import { migrate } from "../../src/work/journal/released-events.ts";
import { sandbox } from "../support/sandbox.ts";
import { FLAG, KEY, NOW, stateWith } from "./states.ts";

const SECRET = { path: "keys/a.pem", message: "a private key", key: "secret" };
const LOST = { type: "lost", files: ["diary.txt"], staged: [], stashes: [], unsaved: [] };
const ALL = {
  changed: ["a.js", FLAG.path, SECRET.path],
  check: "failed",
  flags: [FLAG],
  secrets: [SECRET],
  events: [LOST],
};

test.each([
  // The words; then what is waived for this change, what is waived for good, and what is claimed as the user's.
  ["", ALL, "flags", "", ""],
  ["", { check: "failed", baseline: "failed" }, "attempt-passed", "failed", ""],
  ["test", ALL, "failed attempt-passed", "", ""],
  ["test-removed", ALL, "flags", "", ""],
  ["a.test.js", ALL, "flags", "", ""],
  ["a.test.js", { ...ALL, drift: [FLAG.path] }, "flags", "", "a.test.js"],
  ["keys/a.pem", ALL, "", "secrets", ""],
  ["keys", ALL, "", "", "keys/a.pem"],
  ["keys/a.pem", { ...ALL, drift: [SECRET.path] }, "", "", "keys/a.pem"],
  ["lost", ALL, "lost", "", ""],
  ["a.js", ALL, "", "", "a.js"],
])("belay waive %s", (words, facts, ...expected) => {
  const targets = words.split(" ").filter(Boolean);
  const { chosen, claims } = chooseWaivers(
    stateWith(facts),
    targets.map((word) => ({ word, path: word })),
  );
  const names = (field) => chosen.flatMap((one) => one[field] ?? []).map(({ of, type }) => of ?? type);
  expect([names("events"), names("lasting"), claims].map((list) => list.join(" "))).toEqual(expected);
});

test("a word that names nothing is refused, with those that would do", () => {
  expect(() => chooseWaivers(stateWith(ALL), [{ word: "tea", path: "tea" }])).toThrow(/tea\. These are: test, /);
});

const FAILURE = { status: "failed", marks: ["old"] };

test.each([
  [{ type: "check-waived", check: KEY, ...FAILURE }, [{ of: "failed", key: KEY, failure: FAILURE }]],
  [{ type: "flags-cleared", keys: ["a", "b"] }, ["a", "b"].map((key) => ({ of: "flags", key }))],
  [{ type: "checked-by-hand", tree: NOW }, [{ of: "no-checks", key: NOW }]],
  [
    { type: "review-waived", round: 2, tree: NOW },
    [
      { of: "findings", key: "2" },
      { of: "unreviewed", key: NOW },
    ],
  ],
  [{ type: "dirt-answered", paths: ["a"], commit: true }, [{ of: "shared", key: "a" }]],
  [{ type: "dirt-answered", paths: ["a"], commit: false }, [{ of: "uncommitted", key: "a" }]],
])("0.1.0's $type reads as a waiver", (event, waivers) => {
  expect(migrate({ ...event, at: "then" })).toEqual(waivers.map((one) => ({ type: "waived", at: "then", ...one })));
});

test("so does a failure that it remembered, until that check has passed", async () => {
  const box = await sandbox();
  const project = await findProject(box.dir, box.agentDir);
  appendToJournal(trustPath(project), [{ type: "failure-waived", check: KEY, ...FAILURE }]);
  expect(readTrust(project).waivers).toMatchObject([{ of: "failed", key: KEY, failure: FAILURE }]);
  appendToJournal(trustPath(project), [{ type: "waiver-ended", check: KEY }]);
  expect(readTrust(project).waivers).toEqual([]);
});
