import { expect, test } from "vitest";
import { FULL } from "../support/length.ts";
import { explore } from "../work/reachability-model.ts";

// test/work/reachability.test.ts has the short form.
test.runIf(FULL)("under strict, whatever the roles do, there is a way out", async () => {
  const seen = await explore({ seed: 5, runs: 14, mostMoves: 14, strict: "with roles" });
  expect(seen).toEqual(expect.arrayContaining(["strict", "findings", "reviewed", "unreviewed", "ends idle"]));
});

test("under strict with no roles, the main agent can stand in for each", async () => {
  const seen = await explore({ seed: 5, runs: FULL ? 5 : 2, mostMoves: 14, strict: "alone" });
  expect(seen).toEqual(expect.arrayContaining(["strict", "fallback", "ends idle"]));
});
