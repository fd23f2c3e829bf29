import { expect, test } from "vitest";
import { CODE } from "../../context/shelf.ts";
import { killGroup } from "../../support/processes.ts";
import { sandbox } from "../../support/sandbox.ts";
import { child, HANG } from "../../support/scripted-model.ts";

const reader = (name: string, step = { tool: "submit", args: { purpose: `Is ${name}.`, traps: ["Mind it."] } }) =>
  child([step], { told: `module "${name}"` });
const MODEL = ["--model", "scripted/scripted"];

test("a build that was killed goes on from its finished drafts", async () => {
  const box = await sandbox({ files: { ...CODE, "AGENTS.md": "# Mine\n" } });
  box.script([reader("cli"), reader("loans"), child([HANG], { told: 'module "photos"' })]);
  const first = box.startBelay(["context", "build", ...MODEL]);
  await new Promise((resolve) =>
    first.child.stderr.on("data", (text) => `${text}`.includes("2 of 3") && resolve(text)),
  );
  killGroup(first.child);
  await first.done;
  expect(box.git("status", "--porcelain")).toBe("");

  const [cli, photos] = [reader("cli"), reader("photos")];
  box.script([cli, photos]);
  const second = await box.belay(["context", "build", "--pointer", ...MODEL]);
  expect(second).toMatchObject({ code: 0, stdout: expect.stringContaining("2 drafts came from an earlier run") });
  expect([cli.requests.length, photos.requests.length]).toEqual([0, 1]);
  expect(box.read("AGENTS.md")).toMatch(/^# Mine\n\n<!-- belay:context:start -->\n.*index\.md/);
  expect((await box.belay(["context", "update", "--no-pointer"])).stdout).toContain("no model was called");
  expect(box.read("AGENTS.md")).toBe("# Mine\n");
});
