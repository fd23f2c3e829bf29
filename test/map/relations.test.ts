import { expect, test } from "vitest";
import { corpusOf } from "../../src/map/corpus.ts";
import { testsOf } from "../../src/map/coverage.ts";
import { companionsOf, importersOf, usesOf } from "../../src/map/relations.ts";
import { sandbox } from "../support/sandbox.ts";
import { CAFE, commitTogether, indexed } from "./indexed.ts";

test("who imports a file, and who uses a symbol, also through a re-export", async () => {
  const box = await sandbox({ files: { ...CAFE, "other.py": "refundInvoice = 1\n", "notes.md": "boilWater" } });
  await indexed(box, (db) => {
    expect(importersOf(db, "src/kettle.ts")).toEqual(["src/teapot.ts", "test/kettle.test.ts"]);
    expect(usesOf(db, "boilWater").users).toEqual(["src/teapot.ts", "test/kettle.test.ts"]);
    expect(usesOf(db, "refundInvoice", "src/invoice.ts").users).toEqual(["test/money.test.ts"]);
    expect(usesOf(db, "Teapot.steep")).toMatchObject({ definitions: [{ path: "src/teapot.ts", line: 5 }], users: [] });
    expect(usesOf(db, "nothing")).toEqual({ definitions: [], users: [] });
  });
});

test("which tests cover a file", async () => {
  const box = await sandbox({
    files: {
      ...CAFE,
      "src/valve.ts": "export const valve = 1;\n",
      "src/tap.ts": 'import "./valve.js";\n',
      "test/water.test.ts": 'import "../src/tap.js";\nimport "./cups.js";\n',
      "test/cups.ts": 'import "../src/tap.js";\n',
      "bar/util.py": "",
      "bakery/util.py": "",
      "tests/bar/test_util.py": "",
      "go.mod": "module example.com/cafe\n",
      "till/till.go": "package till\nfunc Open() {}\n",
      "till/coins.go": "package till\nfunc countCoins() {}\n",
      "till/lid.go": "package till\nfunc shutLid() {}\n",
      "till/till_test.go": "package till\nfunc TestOpen() { countCoins() }\n",
      "oven.rs": "pub fn bake() {}\n#[cfg(test)]\nmod tests {}\n",
      "src/main/java/cafe/Menu.java": "package cafe;\npublic class Menu {}\n",
      "src/test/java/cafe/MenuTest.java": "package cafe;\nclass MenuTest {}\n",
    },
  });
  const expected = {
    "src/kettle.ts": ["name test/kettle.test.ts"],
    "src/tap.ts": ["import test/water.test.ts"],
    "src/invoice.ts": ["symbol test/money.test.ts"],
    "src/valve.ts": ["indirect test/water.test.ts"],
    "bar/util.py": ["name tests/bar/test_util.py"],
    "bakery/util.py": [],
    "till/till.go": ["name till/till_test.go"],
    "till/coins.go": ["symbol till/till_test.go"],
    "till/lid.go": [],
    "oven.rs": ["inline oven.rs"],
    "src/main/java/cafe/Menu.java": ["name src/test/java/cafe/MenuTest.java"],
    "test/kettle.test.ts": [],
    "docs/opening.md": [],
  };
  const found = await indexed(box, (db) =>
    Object.keys(expected).map((file) => [file, testsOf(db, file).map(({ by, path }) => `${by} ${path}`)]),
  );
  expect(Object.fromEntries(found)).toEqual(expected);
});

test("a companion changed with the file in most of its commits, and is followed through a rename", async () => {
  const box = await sandbox({ files: CAFE });
  commitTogether(box, 3, "src/kettle.ts", "docs/opening.md");
  commitTogether(box, 1, "src/kettle.ts", "src/invoice.ts");
  box.sh("git mv docs/opening.md docs/hours.md; git commit -qm Rename");
  expect(await indexed(box, (db) => companionsOf(corpusOf(db), "src/kettle.ts"))).toEqual([
    { path: "docs/hours.md", together: 4, of: 5 },
  ]);
});
