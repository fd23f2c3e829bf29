import { expect, test } from "vitest";
import { sandbox } from "../support/sandbox.ts";
import { finish, write } from "../support/steps.ts";
import { filesOf, LOG, PLAN, playing, RUN, taskIn, usual } from "./plans.ts";

test("two slices that pass alone and fail merged are caught, and the second goes back to the model", async () => {
  const files = filesOf([{ checks: ["test -f S1.txt && ! grep -s clash S2.txt"] }, {}]);
  const box = await sandbox({ files: { ...files, "diary.md": "Monday\n" } });
  box.write("diary.md", "Tuesday\n");
  box.git("add", "diary.md");
  const landed = async (): Promise<void> => expect.poll(() => box.exists("S1.txt"), { timeout: 60_000 }).toBe(true);
  const script = box.script(
    playing((id, request) =>
      id === "S1" || taskIn(request).includes("failed when it was merged")
        ? usual(id)
        : [write("S2.txt", "clash\n"), () => landed().then(() => finish("Add S2"))],
    ),
  );
  const { code, json, stderr } = await box.belay([...RUN, "--workers", "2", "--json"]);

  expect(stderr).toContain("S2 failed when merged");
  expect([code, json.complete, json.kept]).toEqual([0, true, []]);
  expect(script.told).toMatch(/What went wrong:[\s\S]*clash/);
  expect(box.git("log", "--format=%s %(trailers:key=Belay-Slice,valueonly,separator=)")).toBe(
    "Add S2 S2\nAdd S1 S1\nStart",
  );
  expect(box.read("S2.txt")).toBe("S2\n");
  expect(box.read(PLAN).match(/\[x\]/g)).toHaveLength(2);
  expect(box.read(LOG).match(/^### .*/gm)).toEqual([
    "### [LOG-001] - [EXEC] - Finished S1: Part 1 - Task: S1",
    "### [LOG-002] - [EXEC] - Finished S2: Part 2 - Task: S2",
  ]);
  expect(box.git("status", "--short")).toBe("M  diary.md");
  expect(box.git("worktree", "list").split("\n")).toHaveLength(1);
  expect(box.git("branch", "--format=%(refname:short)")).toBe("main");
});

test("a clone's plan, checks and setup command wait for a person, and the model's shell cannot start a run", async () => {
  const box = await sandbox({ files: filesOf([{}], { run: { setup: 'touch "$BELAY_PROJECT/ran"' } }) });
  const refusal = async (): Promise<[number | null, string]> =>
    box.belay(["run"]).then(({ code, stdout }) => [code, stdout]);
  expect(await refusal()).toEqual([3, expect.stringContaining("belay approve")]);
  await box.belay(["approve"]);
  expect(await refusal()).toEqual([3, expect.stringContaining("belay trust")]);
  await box.belay(["trust", "--yes"]);
  expect(await refusal()).toEqual([3, expect.stringContaining("setup command")]);
  for (const args of [["run"], ["run", "--auto"], ["--auto", "run"]])
    expect((await box.belay(args, { env: { PI_SESSION_ID: "1" } })).code).toBe(2);
  expect(box.exists("ran")).toBe(false);
  await box.belay(["--auto", "run", "--model", "nobody/nothing"]);
  expect(box.exists("ran")).toBe(true);
});
