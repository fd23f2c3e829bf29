/** Work that a released Belay left half done: S1 is committed, S2 fails its check, and the user has an edit of their own. */
import { expect, test } from "vitest";
import { playing, usual } from "../../runner/plans.ts";
import { status } from "../../scenarios/shop.ts";
import { type Sandbox, sandbox } from "../../support/sandbox.ts";
import { restoreState } from "./saved-state.ts";

async function opened(name: string): Promise<Sandbox> {
  const box = await sandbox({ git: false });
  restoreState(box, name);
  return box;
}

async function expectFinished(box: Sandbox): Promise<void> {
  expect(box.git("log", "--format=%s %(trailers:key=Belay-Slice,valueonly,separator=)")).toBe(
    "Add S3 S3\nAdd S2 S2\nAdd S1 S1\nStart",
  );
  expect([box.read("S2.txt"), box.read("diary.md")]).toEqual(["S2\n", "Monday\nRain\n"]);
  expect([box.git("status", "--short"), (await status(box)).state]).toEqual(["M diary.md", "idle"]);
  expect((await box.belay(["log", "LOG-001"])).stdout).toContain("Seconds are too fine.\nNobody asked for hours.");
  expect((await box.belay(["pr"])).stdout.match(/\[x\] \W*S\d/g)).toHaveLength(3);
}

test("a conversation finishes a plan of 0.1.0, with the approval, the trust and the baseline that it stored", async () => {
  const box = await opened("0.1.0-conversation");
  expect(await status(box)).toMatchObject({ work: { slice: "S2", changed: ["S2.txt"] }, drift: [] });
  // With no --auto, nothing but the stored state can authorise the plan and the checks.
  const answer = ({ options }: { options?: string[] }) => options?.find((option) => option.startsWith("Commit"));
  const session = await box.rpc([...usual("S2"), ...usual("S3")], { answer });
  await session.prompt("Go on.");
  await session.close();
  await expectFinished(box);
});

test.each(["0.1.0-conversation", "0.1.0-run"])("`belay run` finishes the plan in %s", async (name) => {
  const box = await opened(name);
  box.script(playing());
  const { code, json, stderr } = await box.belay(["run", "--resume", "S2", "--model", "scripted/scripted", "--json"]);
  expect([code, json?.complete], stderr).toEqual([0, true]);
  expect(box.git("worktree", "list").split("\n")).toHaveLength(1);
  await expectFinished(box);
});
