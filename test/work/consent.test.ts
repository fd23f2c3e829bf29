import { expect, test } from "vitest";
import { mergeRoles } from "../../src/system/settings/roles.ts";
import { seekConsent } from "../../src/work/finish/commit-prompt.ts";
import { blockersOf } from "../../src/work/status/blockers.ts";
import { FINDING, FLAG, reviewed, stateWith } from "./states.ts";

const CASES = {
  plain: {},
  "commits on": { settings: { commit: "on" } },
  "commits off": { settings: { commit: "off" } },
  flag: { flags: [FLAG] },
  shared: { shared: ["a.js"] },
  "no checks": { projectChecks: [] },
  findings: { settings: { roles: mergeRoles({ enabled: true }) }, events: [reviewed(FINDING)] },
  lost: { events: [{ type: "lost", files: ["diary.txt"], staged: [], stashes: [], unsaved: [] }] },
};
const WHO = {
  model: [{ kind: "model" }, {}],
  auto: [{ kind: "model", auto: true }, {}],
  person: [{ kind: "person" }, {}],
  yes: [{ kind: "person" }, { yes: true }],
  manual: [{ kind: "person" }, { manual: true }],
};

const consentTo = (facts, actor, order = {}) => {
  const state = stateWith(facts);
  return seekConsent(state, actor, order, "Message", blockersOf(state));
};

test.each([
  // With nobody to ask: a model; --auto; a person's finish; with --yes; with --manual.
  ["plain", "wait commit commit commit commit"],
  ["commits on", "commit commit commit commit commit"],
  ["commits off", "keep keep keep keep keep"],
  ["flag", "wait wait wait commit wait"],
  ["shared", "wait wait commit commit commit"],
  ["no checks", "wait wait wait wait commit"],
  ["findings", "wait wait wait wait wait"],
  ["lost", "wait wait wait wait wait"],
])("who may finish: %s", async (name, expected) => {
  const answers = [];
  for (const [actor, order] of Object.values(WHO)) {
    const consent = await consentTo(CASES[name], actor, order);
    answers.push(consent.kind === "go" ? (consent.commit ? "commit" : "keep") : consent.kind);
  }
  expect(answers.join(" ")).toBe(expected);
});

test.each([
  ["plain", "Commit"],
  ["flag", "Commit, accepting the flags"],
  ["shared", "Commit all of it"],
  ["no checks", "Commit, as checked by hand"],
  ["findings", "Commit, waiving the findings"],
  ["lost", "Commit, letting my lost work go"],
])("one answer settles it, and says what it accepts: %s", async (name, words) => {
  const asked = [];
  const dialog = { choose: async ({ options }) => asked.push(options.commit) && "commit" };
  const facts = CASES[name];
  const consent = await consentTo(facts, { kind: "model", dialog });
  expect([asked, consent.kind]).toEqual([[words], "go"]);
  expect(blockersOf(stateWith({ ...facts, events: [...(facts.events ?? []), ...consent.events] }))).toEqual([]);
});

test.each([
  ["keep", "model", { kind: "go", commit: false }],
  ["back", "model", { kind: "back", reason: "Too hot" }],
  ["back", "person", { kind: "wait" }],
  [undefined, "model", { kind: "wait" }],
  ["add", "model", { kind: "add", paths: ["diary.txt"] }],
])("the answer %s to a %s's finish", async (answer, kind, expected) => {
  const dialog = { choose: async () => answer, input: async () => "Too hot" };
  expect(await consentTo({ uncommitted: ["a.js", "diary.txt"] }, { kind, dialog })).toMatchObject(expected);
});
