import { expect, test } from "vitest";
import { FULL } from "../support/length.ts";
import { keepsUsersWork } from "../work/users-work-model.ts";

// test/work/users-work.test.ts is the short form.
test.runIf(FULL)("no longer mix of edits, commands, finishes, rewinds and kills costs the user a byte", async () => {
  const seen = await keepsUsersWork({ seed: Number(process.env.SEED ?? 1), runs: 12, moves: 24 });
  expect(Object.keys(seen).sort()).toEqual(["committed", "lost", "lost at a kill", "redone", "refused", "rewound"]);
});
