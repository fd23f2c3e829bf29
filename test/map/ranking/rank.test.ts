import fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { discardIndex } from "../../../src/map/database.ts";
import { rank } from "../../../src/map/ranking/rank.ts";
import { findProject } from "../../../src/system/project.ts";
import { type Sandbox, sandbox } from "../../support/sandbox.ts";
import { commit, ranked, SHOP, times, withCorpus } from "./shop.ts";

const NOISE = Array.from({ length: 1500 }, (_, n) => `line${n} of the log`).join("\n");

describe.each(["with history", "with no commits"])("%s", (kind) => {
  let box: Sandbox;
  beforeAll(async () => {
    box = await sandbox({ files: SHOP, commit: kind === "with history" });
    if (kind === "with history") commit(box, 12, "Change the total", "src/basket.ts", "CHANGELOG.md");
  });

  test.each([
    ["plain words", "customers are not paid back", "src/invoice.ts"],
    ["another form of a word", "printing stickers", "src/labels.ts"],
    ["one rare word", "the courier is late", "src/delivery.ts"],
    ["a path", "the discount on the basket total is wrong in src/labels.ts.", "src/labels.ts"],
    ["a file's name", "discount total: see `labels.ts:3`", "src/labels.ts"],
    ["the end of a path", "discount in b/settings.ts", "src/b/settings.ts"],
    ["a path from Windows", "discount at C:\\work\\shop\\src\\a\\settings.ts:1:2", "src/a/settings.ts"],
    ["an import's spelling", "discount total in ./labels.js", "src/labels.ts"],
    ["a name with no extension", "put the discount in the Dockerfile", "Dockerfile"],
    ["a symbol, over its busiest user", "roundCents gets the discount total wrong", "src/money.ts"],
    ["a plain symbol that is called", "the discount total breaks listen()", "src/server.ts"],
    ["Japanese", "支払いが失敗する", "src/ja.ts"],
    ["one Chinese character", "猫", "src/zh.py"],
    ["accents left out", "telephone", "src/fr.rb"],
    ["Russian in another case", "ПАРОЛЬ", "src/ru.go"],
    ["search operators", "\"courier* OR -(parcel) NEAR/2 ^col: {a} '; --", "src/delivery.ts"],
    ["a setting by its word", "raise the throttle", "config/limits.yaml"],
    ["a document by its name", "update the readme", "README.md"],
    ["a test", "the refund test is flaky", "test/invoice.test.ts"],
    ["a long issue", `The courier loses a parcel\n\n${NOISE}`, "src/delivery.ts"],
    ["the end of a long trace", `${NOISE.repeat(9)}\n  at f (/srv/shop/src/labels.ts:1:1)`, "src/labels.ts"],
  ])("finds %s first", async (_, task, path) => {
    const { paths, matched } = await ranked(box, task);
    expect([paths[0], matched]).toEqual([path, true]);
  });

  test.each(["", "thanks, go on", "OK, please fix it!", "zyzzyva", "?!"])("%j matches nothing", async (task) => {
    const { paths, matched } = await ranked(box, task);
    expect(matched).toBe(false);
    expect(paths.slice(0, 2)).toContain("src/money.ts");
    if (kind === "with history") expect(paths.slice(0, 2)).toContain("src/basket.ts");
    expect(paths.filter((path) => !/^(?:src|apps)\//.test(path))).toEqual([]);
  });

  test("a frame in a dependency does not name the project's file", async () => {
    const { paths } = await ranked(box, "courier parcel\n at /srv/node_modules/ink/src/labels.ts:1");
    expect(paths[0]).toBe("src/delivery.ts");
  });

  test("documents leave room for source files unless the task asks for them", async () => {
    const documents = async (task) => (await ranked(box, task)).paths.filter((path) => path.endsWith(".md")).length;
    expect(await documents("count the warehouse shelves")).toBe(2);
    expect(await documents("document the warehouse shelves")).toBeGreaterThan(5);
  });

  test("a changelog is not listed for changing often, nor a binary file at all", async () => {
    const { paths } = await ranked(box, "refund the total, logo.png", {
      limit: 100,
      focus: ["logo.png", "src/basket.ts"],
    });
    expect(paths).toContain("src/basket.ts");
    expect(paths).not.toContain("CHANGELOG.md");
    expect(paths).not.toContain("logo.png");
  });

  test("a changelog that holds every word does not lead, unless it is asked for", async () => {
    expect((await ranked(box, "giraffes arrive by courier")).paths[0]).toBe("src/delivery.ts");
    expect((await ranked(box, "put the giraffes in the news")).paths[0]).toBe("NEWS.md");
  });

  test("the project's folder is preferred", async () => {
    for (const [prefix, path] of [
      ["apps/till/", "apps/till/drawer.ts"],
      ["apps/web/", "apps/web/receipt.ts"],
    ]) {
      for (const task of ["show a receipt twice", ""]) {
        expect((await ranked(box, task, { prefix })).paths[0]).toBe(path);
      }
    }
  });

  test("any task gives distinct files in order, and a higher limit only adds to them", () =>
    withCorpus(box, (corpus) => {
      const word = fc.oneof(
        fc.constantFrom("warehouse", "refund", "money.ts", "Basket"),
        fc.string({ unit: "binary" }),
      );
      const focus = fc.array(fc.oneof(fc.constantFrom(...Object.keys(SHOP)), fc.string()));
      fc.assert(
        fc.property(fc.array(word), focus, fc.nat(20), (words, focus, limit) => {
          const { files } = rank(corpus, { task: words.join(" "), focus, limit: 100 });
          const scores = files.map(({ score }) => score);
          expect(scores).toEqual(scores.filter((score) => score >= 0 && score <= 1).sort((a, b) => b - a));
          expect(new Set(files.map(({ path }) => path)).size).toBe(files.length);
          expect(rank(corpus, { task: words.join(" "), focus, limit }).files).toEqual(files.slice(0, limit));
        }),
        { seed: 3, numRuns: 40 },
      );
    }));
});

test("earlier subjects lead to files that lack the task's words", async () => {
  const box = await sandbox({ files: SHOP });
  commit(box, 3, "fix(postage): weigh the envelope", "src/labels.ts");
  commit(box, 5, "Change the total", "src/basket.ts");
  const { paths, matched } = await ranked(box, "fix(postage): large envelopes cost more");
  expect([paths[0], matched]).toEqual(["src/labels.ts", true]);
});

test("focus lifts tests, imports and companions, and the task's words still lead", async () => {
  const box = await sandbox({ files: SHOP });
  commit(box, 4, "Work", "src/invoice.ts", "src/labels.ts", "CHANGELOG.md");
  commit(box, 6, "Work", "src/server.ts", "src/ja.ts", "src/zh.py", "src/fr.rb");
  const focus = ["src/invoice.ts"];
  const near = ["src/invoice.ts", "src/labels.ts", "src/money.ts", "test/invoice.test.ts"];
  const alone = await ranked(box, "", { focus });
  expect([alone.paths.slice(0, 4).sort(), alone.matched]).toEqual([near, false]);

  const [without, { paths }] = [await ranked(box, "late courier"), await ranked(box, "late courier", { focus })];
  expect(paths[0]).toBe("src/delivery.ts");
  expect(paths.slice(1, 6)).toEqual(expect.arrayContaining(near));
  expect(without.paths.slice(1, 6)).not.toEqual(expect.arrayContaining(near));
});

test("the order in which files were indexed decides nothing, however many tie", async () => {
  const twins = (from) => times(150, (n) => [`src/f${from + n}.sh`, "echo walrus\n"]);
  const box = await sandbox({ files: twins(500), commit: false });
  await ranked(box, "walrus");
  for (const [path, text] of Object.entries(twins(100))) box.write(path, text);
  const grown = await ranked(box, "walrus", { limit: 280 });
  discardIndex(await findProject(box.dir, box.agentDir));
  expect((await ranked(box, "walrus", { limit: 280 })).paths).toEqual(grown.paths);
  expect(grown.paths).toHaveLength(280);
});

test("an empty repository gives no files", async () => {
  expect(await ranked(await sandbox(), "anything")).toMatchObject({ files: [], matched: false });
});
