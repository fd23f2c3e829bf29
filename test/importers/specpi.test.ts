import { createHash } from "node:crypto";
import { appendFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { importSpecPi } from "../../src/importers/specpi.ts";
import { decide } from "../../src/wishlist/decide.ts";
import { describeLine } from "../../src/wishlist/describe.ts";
import { archiveWishlist, readWishlist } from "../../src/wishlist/store.ts";
import { REPORT, stock } from "../wishlist/stock.ts";

const SALT = "ab".repeat(32);
const hash = (value: string) => createHash("sha256").update(`${SALT}\0${value}`).digest("hex").slice(0, 20);
const event = (observedKey: string, canonicalKey: string, task: string) => ({
  ...{ schema: 1, timestamp: "2026-01-01T10:00:00.000Z", observedKey, canonicalKey, ...REPORT },
  ...{
    sessionHash: hash("old"),
    runHash: hash(`old\0${task}`),
    projectHash: hash("/shop"),
    workaround: "Read /tmp/brief",
  },
});
const decision = (id: string, action: string, canonicalKey: string, more = {}) => ({
  ...{ schema: 1, id, timestamp: `2026-01-0${id}T10:00:00.000Z`, action, canonicalKey },
  ...{ targetKey: null, reverses: null, note: "", ...more },
});
const lines = (...records: object[]) => records.map((record) => JSON.stringify(record)).join("\r\n");
const filesIn = (folder: string) => readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "utf8")]);
const PDF = "reading-pdf-file";

async function withSpecPi() {
  const held = await stock();
  const theirs = join(held.agentDir, "specpi");
  mkdirSync(theirs);
  const events = lines(event(PDF, PDF, "a"), event("pdf", PDF, "b"), event("zip", "zip", "a"));
  writeFileSync(join(theirs, ".tool-wishlist-salt"), SALT);
  writeFileSync(join(theirs, "tool-wishlist-events.jsonl"), `\uFEFF${events}\r\n{torn`);
  writeFileSync(
    join(theirs, "tool-wishlist-decisions.jsonl"),
    lines(
      decision("2", "merge", "pdf", { targetKey: PDF }),
      decision("3", "select", PDF),
      decision("4", "retire", "zip", { journal: { changedFiles: ["tmp/zip.js"] } }),
    ),
  );
  return { ...held, theirs, run: (dryRun = false) => importSpecPi(held.project, dryRun) };
}

test("the logs, salt and keys come over once, and the originals stay", async () => {
  const { run, list, report, folder, theirs } = await withSpecPi();
  const originals = filesIn(theirs);
  const preview = await run(true);
  expect([list(), preview.remarks]).toEqual([[], ["Skipped 1 damaged line in SpecPi's wishlist."]]);
  expect(await run()).toEqual(preview);
  expect(list()).toEqual([`${PDF} 4 open`, "zip 2 retired"]);
  const ours = filesIn(folder);
  expect(ours.join()).not.toContain("tmp/");
  expect([(await run()).changes, filesIn(folder), filesIn(theirs)]).toEqual([[], ours, originals]);

  await report("c");
  expect(readWishlist(folder).gaps[0]).toMatchObject({ id: PDF, tasks: 3, projects: 1 });
  await decide(folder, "unmerge", ["pdf"]);
  expect(list()).toContain("pdf 2 open");
  await archiveWishlist(folder, true);
  expect([(await run()).changes, list()]).toEqual([[], []]);
});

test("a wishlist with events of its own keeps them, its salt and its later decisions", async () => {
  const { run, list, report, folder } = await withSpecPi();
  await report("c");
  await decide(folder, "decline", [PDF]);
  expect((await run()).remarks.join()).toContain("keeps its own salt");
  expect([await report("c"), list()[0]]).toEqual([[], `${PDF} 6 declined`]);
});

test("an outcome is read from its own field, whatever its note says", async () => {
  const { run, list, folder, theirs } = await withSpecPi();
  const outcome = decision("5", "outcome", "zip", { targetKey: "4", outcome: "failed", note: "helped at first" });
  appendFileSync(join(theirs, "tool-wishlist-decisions.jsonl"), `\n${lines(outcome)}`);
  await run();
  expect(list()).toContain("zip 2 review");
  expect(readWishlist(folder).decisions.map(describeLine).at(-1)).toContain("outcome zip failed: helped at first");
});
