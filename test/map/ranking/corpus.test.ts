import { expect, test } from "vitest";
import { wholeWord } from "../../../src/map/ranking/words.ts";
import { sandbox } from "../../support/sandbox.ts";
import { commit, withCorpus } from "./shop.ts";

const idsOf = (postings) => postings.flatMap(({ ids }) => ids);

test("a word leaves the postings when its file changes or goes, even if the id is used again", async () => {
  const box = await sandbox({ files: { "a.txt": "walrus", "b.txt": "walrus", "c.txt": "walrus" } });
  const holders = () =>
    withCorpus(box, (corpus) => {
      const ids = idsOf(corpus.postings("b", wholeWord("walrus")));
      return [ids.length, ...corpus.files(ids).map(({ path }) => path)];
    });
  expect(await holders()).toEqual([3, "a.txt", "b.txt", "c.txt"]);
  box.sh("echo otter > a.txt; rm c.txt");
  expect(await holders()).toEqual([1, "b.txt"]);
  box.sh("echo otter > d.txt; echo walrus walrus walrus > b.txt");
  expect(await holders()).toEqual([1, "b.txt"]);
});

test("history follows a file that moves, edited or not, and forgets commits that HEAD has left", async () => {
  const box = await sandbox({ files: { "a.js": "one\n", "b.js": "two\n" } });
  const history = (path) =>
    withCorpus(box, (corpus) => [
      corpus.agesOf(path),
      idsOf(corpus.subjectPostings("w", "walrus")),
      corpus.changedAt(0),
    ]);
  commit(box, 1, "Feed the walrus", "a.js");
  expect(await history("a.js")).toEqual([[0, 1], [0], ["a.js"]]);
  box.sh(
    "git mv a.js c.js; git commit -qm Rename; mkdir lib; git mv c.js lib; echo 3 >> lib/c.js; git commit -qam Move",
  );
  expect(await history("lib/c.js")).toEqual([[0, 2, 3], [2], ["lib/c.js"]]);
  box.git("reset", "-q", "--hard", "HEAD~3");
  expect(await history("a.js")).toEqual([[0], [], ["a.js", "b.js"]]);
  commit(box, 1, "Feed the otter", "b.js");
  expect(await history("a.js")).toEqual([[1], [], ["b.js"]]);
});
