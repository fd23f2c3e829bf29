import { expect, test } from "vitest";
import { auditProject } from "../../src/audit/audit.ts";
import { findProject } from "../../src/system/project.ts";
import { commitTogether } from "../map/indexed.ts";
import { sandbox } from "../support/sandbox.ts";
import { submit } from "../support/steps.ts";
import { textOf } from "../support/transcript.ts";
import { total } from "./audited.ts";

const SHOP = {
  "index.js": 'import { cart } from "./src/cart.js";\nimport { bill } from "./src/bill.js";\ncart(bill);\n',
  "src/bill.js": total("bill", "rows", "due"),
  "src/cart.js": `${total("cart")}export const spare = 1;\n`,
};

async function audited(box, request = {}, cwd = ".") {
  const { findings } = await auditProject(await findProject(`${box.dir}/${cwd}`, box.agentDir), request, {});
  return findings.map(({ kind, path, line }) => `${kind} ${path}:${line}`);
}

test.each([{ git: false }, { commit: false }])("it works with %o, and --base says why it cannot", async (options) => {
  const box = await sandbox({ files: SHOP, ...options });
  const { code, json } = await box.belay(["audit", "--json"]);
  expect(code).toBe(0);
  expect(json.findings).toMatchObject([
    { kind: "clone", path: "src/bill.js", line: 1, message: expect.stringContaining("cart (src/cart.js:1)") },
    { kind: "unused-export", path: "src/cart.js", line: 11, message: expect.stringContaining("spare") },
  ]);
  await expect(audited(box, { base: "main" })).rejects.toThrow(/--base needs/);
});

test("churn ranks, paths narrow, and an ignored file still counts as a user", async () => {
  const box = await sandbox({ files: { ...SHOP, "src/zone.js": "export const zone = 1;\n" } });
  commitTogether(box, 2, "src/zone.js");
  expect((await audited(box))[0]).toBe("unused-file src/zone.js:1");
  expect(await audited(box, { paths: ["src/cart.js"] })).toEqual([
    "clone src/cart.js:1",
    "unused-export src/cart.js:11",
  ]);
  box.write(".edcignore", "\uFEFF# old\r\nsrc/zone.js\r\nindex.js\r\nsrc/bill.js\r\n");
  expect(await audited(box)).toEqual(["unused-export src/cart.js:11"]);
  expect(await audited(box, { ignore: ["src/{zone,cart}.js"] })).toEqual([]);
  await expect(audited(box, { paths: ["nowhere"] })).rejects.toThrow("no file to audit at nowhere");
  await expect(audited(box, { base: "nothing" })).rejects.toThrow("no branch or commit called nothing");
});

test("--base leaves out what only moved, and shows a new copy and an export that lost its caller", async () => {
  const box = await sandbox({ files: SHOP });
  box.sh("git branch start; mv src/cart.js src/basket.js");
  box.write("index.js", SHOP["index.js"].replace("cart.js", "basket.js"));
  box.write("src/bill.js", `\n\n${SHOP["src/bill.js"]}`);
  expect(await audited(box, { base: "start" })).toEqual([]);
  box.write("index.js", 'import { cart } from "./src/basket.js";\nimport { again } from "./src/again.js";');
  box.write("src/again.js", total("again"));
  expect(await audited(box, { base: "start" })).toEqual([
    "clone src/again.js:1",
    "unused-file src/bill.js:1",
    "unused-export src/bill.js:3",
  ]);
});

test("a project inside a repository is audited from its own root", async () => {
  const files = Object.fromEntries(Object.entries(SHOP).map(([path, text]) => [`shop/${path}`, text]));
  const box = await sandbox({ files: { ...files, "shop/.belay/settings.json": "{}", "other.js": total("other") } });
  expect(await audited(box, {}, "shop")).toEqual(["clone src/bill.js:1", "unused-export src/cart.js:11"]);
});

test("--deep keeps a reader's true citations, lists the false, and says when the reader failed", async () => {
  const box = await sandbox({ files: SHOP });
  const real = {
    path: "src/cart.js",
    line: 1,
    severity: "low",
    title: "Needless",
    quote: "const tax",
    why: "One use.",
    fix: "Inline.",
  };
  const answer = submit(real, { ...real, title: "Invented", line: 3, quote: "class Factory" });
  const script = box.script([answer, answer]);
  const { json } = await box.belay(["audit", "--deep", "--json"]);
  expect(json.findings.filter(({ kind }) => kind === "over-engineering")).toMatchObject([
    { path: "src/cart.js", line: 8 },
  ]);
  expect(json.deep.dropped).toEqual([expect.stringContaining("Invented")]);
  expect(script.requests[0].messages.map(textOf).join()).toMatch(/over-engineered.*- src\/bill.js.*unused-export/s);

  box.script([]);
  const failed = await box.belay(["audit", "--deep"]);
  expect(failed.code).toBe(0);
  expect(failed.stdout).toMatch(/clone: .*The reader failed, so over-engineering was not judged/s);
});
