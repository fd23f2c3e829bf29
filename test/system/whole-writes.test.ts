import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PACKAGE_ROOT } from "../support/environment.ts";
import { sandbox } from "../support/sandbox.ts";

/** A limit on the size of files cuts a write short just as a full disk does, and needs no rights. */
test.skipIf(process.platform === "win32").each([
  ["whole-writes", 'writeWhole("old", text)'],
  ["whole-writes", 'writeWhole("new", text)'],
  ["whole-writes", 'appendWhole("old", text)'],
  ["whole-writes", 'appendWhole("new", text)'],
  ["journal", 'appendToJournal("old", [{ type: "short" }, { type: text }])'],
])("with no room, %s: %s changes nothing and says why", async (module, call) => {
  const box = await sandbox({ files: { old: "{}\n" }, git: false });
  const source = JSON.stringify(join(PACKAGE_ROOT, "src", "system", "storage", `${module}.ts`));
  const script = `const text = "x".repeat(5000); require(${source}).${call}`;
  const { stderr } = await box.run("sh", ["-c", 'ulimit -f 2; exec node -e "$0"', script]);
  expect(stderr).toContain("Cannot write");
  expect([readdirSync(box.dir), box.read("old")]).toEqual([["old"], "{}\n"]);
});
