import { expect, test } from "vitest";
import { explore, type Story } from "./reachability-model.ts";

/** Narrow moments, which a few random runs would miss. */
// biome-ignore format: one story a line
const examples: Story[] = [
  { presence: "auto", stubborn: true, moves: [["good edit", 0], ["verify", 0], ["bad edit", 0], ["finish", 0]] },
  { presence: "auto", stubborn: false, moves: [["good edit", 0], ["edit during the commit", 0]] },
  { presence: "auto", stubborn: false, moves: [["user's edit", 1], ["good edit", 0], ["fault in the commit", 2]] },
];

test("no order of moves commits unchecked content, and Belay always names a way out", async () => {
  const seen = await explore({ seed: 2, runs: 5, mostMoves: 10, examples });
  expect(seen).toEqual(expect.arrayContaining(["exact", "local", "ends idle", "ends parked"]));
});

test("under strict too, Belay names a way out, and calls reviewed only what the verifier saw", async () => {
  const examples: Story[] = [{ presence: "auto", stubborn: false, temper: "flaky", moves: [["shell edit", 0]] }];
  const seen = await explore({ seed: 2, runs: 1, mostMoves: 4, examples, strict: "with roles" });
  expect(seen).toEqual(expect.arrayContaining(["strict", "ends idle"]));
});
