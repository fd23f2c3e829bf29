import { expect, test } from "vitest";
import { LockBusy, withLock } from "../../src/system/storage/lock.ts";
import { sandbox } from "../support/sandbox.ts";

test("a lock holds while its holder lives, and is free at once when that is killed", async () => {
  const box = await sandbox({ git: false });
  const script = `require(process.argv[1]).withLock(".", () => new Promise(() => { console.log("held"); setInterval(() => {}, 99); }))`;
  const { child, done } = box.spawn(process.execPath, [
    "-e",
    script,
    `${import.meta.dirname}/../../src/system/storage/lock.ts`,
  ]);
  await new Promise((resolve) => child.stdout.once("data", resolve));
  const take = () => withLock(box.dir, () => "taken", { wait: false });
  await expect(take()).rejects.toThrow(LockBusy);
  child.kill("SIGKILL");
  await done;
  expect(await take()).toBe("taken");
  expect(box.sh("ls")).toBe("");
});
