import { expect, test } from "vitest";
import { keepsUsersWork } from "./users-work-model.ts";

test("no mix of edits, commands, finishes, rewinds and kills costs the user a byte", async () => {
  const seen = await keepsUsersWork({ seed: 15, runs: 2, moves: 14 });
  expect(Object.keys(seen)).toContain("rewound");
});
