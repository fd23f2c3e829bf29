import { appendFileSync, readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { recordSightings } from "../../src/wishlist/collect.ts";
import { decide } from "../../src/wishlist/decide.ts";
import { frictionIn } from "../../src/wishlist/friction.ts";
import { archiveWishlist, decideLocked, fullLogs, LIMITS, readWishlist } from "../../src/wishlist/store.ts";
import { readSummary } from "../../src/wishlist/summary.ts";
import { REPORT, stock } from "./stock.ts";

test("while it is off, nothing is written", async () => {
  const { report, agentDir } = await stock(false);
  expect([await report("a"), readdirSync(agentDir)]).toEqual([[], []]);
});

test("a gap counts once a task, ranks by score and then projects, and merges can be taken back", async () => {
  const { report, list, folder } = await stock();
  for (const task of ["a", "a", "b"]) await report(task);
  await report("a", { capability: "Zip" });
  await report("c", { capability: "Zip" }, "/other");
  await report("a", { capability: "Audio", impact: "minor" });
  const apart = ["zip 4 open", "reading-pdf-file 4 open", "audio 1 open"];
  expect(list()).toEqual(apart);
  expect(readWishlist(folder).gaps.map(({ qualified }) => qualified)).toEqual([true, true, false]);

  await decide(folder, "merge", ["zip", "read"]);
  await expect(decide(folder, "merge", ["read", "zip"])).rejects.toThrow("one gap already");
  await report("d", { capability: "Zip" });
  expect(list()).toEqual(["reading-pdf-file 8 open", "audio 1 open"]);
  await decide(folder, "unmerge", ["zip"]);
  expect(list()).toEqual(["zip 6 open", ...apart.slice(1)]);
});

test("a retired gap comes back for review when it recurs or did not help, and a declined one stays", async () => {
  const { report, list, folder } = await stock();
  for (const capability of ["Audio", "Video", "Zip"]) await report("a", { capability });
  await expect(decide(folder, "outcome", ["audio", "helped"])).rejects.toThrow("is open");
  for (const canonicalKey of ["audio", "video"]) decideLocked(folder, { action: "retire", canonicalKey });
  await decide(folder, "decline", ["zip"]);
  expect(list().sort()).toEqual(["audio 2 retired", "video 2 retired", "zip 2 declined"]);
  await decide(folder, "outcome", ["video", "reverted"]);
  await report("b", { capability: "Zip" });
  expect(await report("b", { capability: "Audio" })).toMatchObject([{ regression: true }]);
  expect(list().sort()).toEqual(["audio 4 review", "video 2 review", "zip 4 declined"]);
});

test("damaged lines are counted and skipped; a full log says so until it is archived", async () => {
  const { report, list, folder } = await stock();
  const path = join(folder, "events.jsonl");
  await report("a");
  writeFileSync(path, `\uFEFF${readFileSync(path, "utf8").trim()}\r\n\r\n`);
  appendFileSync(path, 'null\n{"schema":1}\n{"schema":1,"timest');
  await report("b");
  expect([list(), readWishlist(folder).damaged]).toEqual([["reading-pdf-file 4 open"], 3]);

  truncateSync(path, LIMITS.events);
  await expect(report("c")).rejects.toThrow("is full");
  expect(fullLogs(folder)).toEqual(["events"]);
  const archive = (await archiveWishlist(folder, true)) ?? "";
  expect([statSync(join(archive, "events.jsonl")).size, list()]).toEqual([LIMITS.events, []]);
  await report("c");
  expect(readFileSync(join(folder, "salt"), "utf8")).not.toBe(readFileSync(join(archive, "salt"), "utf8"));
});

test("a long log's kept summary follows every change to it", async () => {
  const { project, folder } = await stock();
  const sightings = Array.from({ length: 2_000 }, (_, n) => ({ report: REPORT, session: "one", task: String(n) }));
  await recordSightings(project, sightings);
  const path = join(folder, "summary.json");
  writeFileSync(path, readFileSync(path, "utf8").replace('"score":4000', '"score":1'));
  expect((await readSummary(folder)).gaps).toEqual(readWishlist(folder).gaps);
  await decide(folder, "decline", ["reading"]);
  expect((await readSummary(folder)).gaps[0]?.status).toBe("declined");
  appendFileSync(join(folder, "events.jsonl"), "torn");
  expect(await readSummary(folder)).toMatchObject({ events: 2_000, damaged: 1 });
});

test("the journal gives each kind of gap once a slice, and only from when the wishlist was on", () => {
  const slices = [{ id: "S1", files: ["a.js"], dependsOn: [] }];
  const events = [
    { type: "opened" },
    { type: "plan-accepted", plan: { goal: "", constraints: [], assumptions: [], slices } },
    { type: "parked" },
    { type: "touched", paths: ["b.js"] },
    { type: "touched", paths: ["a.js", "b.js"] },
    { type: "check-flaky", check: "one" },
    { type: "check-flaky", check: "two" },
    ...Array(4).fill({ type: "commit-refused" }),
    { type: "finished", slice: "S1", tree: "slow", changed: [] },
  ].map((event, n) => ({ ...event, at: String(n + 10) }));
  const since = (time: string) =>
    frictionIn(events, time, (tree) => tree === "slow").map(({ report }) => report.capability);
  expect(since("14")).toEqual(["Flaky check", "Repeated commit refusals", "Slow check"]);
  expect(since("10")).toEqual(["Parked work", "Recurring drift", ...since("14")]);
});
