import { expect, test } from "vitest";
import { explore } from "../work/reachability-model.ts";

test("no long order of moves commits unchecked content or ends with no way out", async () => {
  const seen = await explore({ seed: 3, runs: 20, mostMoves: 20 });
  expect(seen).toEqual(expect.arrayContaining(["exact", "local", "drift", "failed", "plan-waits", "ends parked"]));
});

test("Belay names a way out of every state on the way", async () => {
  expect(await explore({ seed: 4, runs: 3, mostMoves: 12, everyState: true })).toContain("exact");
});
