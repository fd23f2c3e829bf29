import { expect, test } from "vitest";
import { FULL } from "../support/length.ts";
import { explore, type Story } from "../work/reachability-model.ts";

// test/work/reachability.test.ts is the short form.
test.runIf(FULL)("no long order of moves commits unchecked content or ends with no way out", async () => {
  const seen = await explore({ seed: 3, runs: 20, mostMoves: 20 });
  expect(seen).toEqual(expect.arrayContaining(["exact", "local", "drift", "failed", "plan-waits", "ends parked"]));
});

test("Belay names a way out of every state on the way", async () => {
  const moves: Story["moves"] = [
    ["bad edit", 0],
    ["finish", 0],
    ["good edit", 0],
    ["finish", 0],
  ];
  const short = { runs: 0, examples: [{ presence: "auto", stubborn: false, moves } as const] };
  expect(await explore({ seed: 4, mostMoves: 12, everyState: true, ...(FULL ? { runs: 3 } : short) })).toContain(
    "exact",
  );
});
