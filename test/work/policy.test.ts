import { expect, test } from "vitest";
import { policyAllows } from "../../src/work/approval/policy.ts";
import { accepted, HEAD, stateWith } from "./states.ts";

const assigned = (auto) => [accepted(), { type: "assigned", slice: "S1", terms: "", base: HEAD, also: [], auto }];
const CLONED = [{ type: "plan-found", committed: true }];
const [MODEL, PERSON] = [{ kind: "model" }, { kind: "person" }];
const auto = (decider) => ({ ...decider, auto: true });

test.each([
  ["an agent", MODEL, {}, ""],
  ["an agent with --auto", auto(MODEL), {}, "checks setup plan commit"],
  ["an agent with --auto, on a plan that came with the clone", auto(MODEL), { events: CLONED }, "checks setup commit"],
  ["belay run", PERSON, {}, ""],
  [
    "belay run --auto, on a plan that came with the clone",
    auto(PERSON),
    { events: CLONED },
    "checks setup plan commit",
  ],
  ["the agent of a run", MODEL, { events: assigned(false) }, "commit"],
  ["the agent of a run with --auto", MODEL, { events: assigned(true) }, "plan commit"],
  ["a person in the worktree of a run with --auto", PERSON, { events: assigned(true) }, ""],
  ["an agent where commit is on", MODEL, { settings: { commit: "on" } }, "commit"],
  ["an agent where plan review is off", MODEL, { settings: { planReview: "off" } }, "plan"],
  ["the same, on a plan that came with the clone", MODEL, { events: CLONED, settings: { planReview: "off" } }, ""],
  ["a person where both are so", PERSON, { settings: { commit: "on", planReview: "off" } }, ""],
])("what %s may decide unasked", (_name, decider, facts, expected) => {
  const allowed = ["checks", "setup", "plan", "commit"].filter((one) => policyAllows(one, stateWith(facts), decider));
  expect(allowed.join(" ")).toBe(expected);
});
