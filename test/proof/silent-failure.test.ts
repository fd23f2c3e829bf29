import { expect, test } from "vitest";
import { isSilentFailure } from "../../src/proof/checks/silent-failure.ts";

const BANNERS = [
  "",
  "> shop@1.0.0 test\n> node check.js",
  "> shop@1.0.0 test /shop\n> node check.js\n\n\u2009ELIFECYCLE\u2009 Test failed. See above for more details.",
  "npm error Lifecycle script `test` failed with error:\nnpm error code 1\nnpm error command sh -c node check.js",
  "yarn run v1.22.22\n$ node check.js\nerror Command failed with exit code 1.\ninfo Visit https://yarnpkg.com/en/docs/cli/run",
  '$ node check.js\nerror: script "test" exited with code 1',
  "./check.sh\nmake: *** [Makefile:2: test] Error 1",
  "./check.sh\nerror: Recipe `test` failed on line 2 with exit code 1",
  "Checking the links...",
];

test.each(BANNERS)("%j says nothing of the cause, until an error is added", (banner) => {
  expect(isSilentFailure(banner)).toBe(true);
  expect(isSilentFailure(`Error: the kettle is cold\n${banner}`)).toBe(false);
});

test("a check's own words count, also when they are in no known form", () => {
  expect(isSilentFailure("> shop@1.0.0 test\n> node check.js\n\nthe kettle is cold")).toBe(false);
});
